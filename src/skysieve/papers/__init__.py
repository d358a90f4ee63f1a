"""The two published protocols."""
