"""Fitted learners as plain arrays, which score without the libraries that trained them."""
