"""Held-out comparisons of methods, as plain data."""
