"""Snapshot readers and the two mocks."""
