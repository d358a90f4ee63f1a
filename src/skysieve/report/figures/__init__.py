"""Figures. Each function draws plain data on the Matplotlib axis that it takes first."""
