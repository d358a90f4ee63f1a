"""Learning vector quantization (Mohammadi et al. 2022, section 3)."""
