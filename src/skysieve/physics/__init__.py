"""Frames, orbits, abundances and extinction, on plain arrays."""
