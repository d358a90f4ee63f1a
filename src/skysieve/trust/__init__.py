"""Calibration, class shares, purity, the training domain and audits."""
