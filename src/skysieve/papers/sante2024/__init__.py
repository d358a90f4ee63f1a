"""The protocol of Sante et al. (2024): accreted against in-situ stars, by held-out galaxy."""

from skysieve.papers.sante2024.protocol import run

__all__ = ["run"]
