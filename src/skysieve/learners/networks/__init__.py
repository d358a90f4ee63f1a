"""The networks of Sante et al. (2024), trained with JAX."""
