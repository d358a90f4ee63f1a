"""Figures from the text of Sante et al. (2024), shown only as a labelled reference."""

from skysieve.report.page import Grid

_HEADER = [
    "Published for", "Model", "PR-AUC", "Threshold", "Validation F1", "Purity beyond 5 kpc",
    "Completeness beyond 5 kpc",
]  # fmt: skip
_ROWS = [
    ["ARTEMIS", "MLP", "0.59", "0.33", "0.67", "0.57", "0.93"],
    ["ARTEMIS", "MLP + host", "0.57", "0.31", "0.63", "–", "–"],
    ["ARTEMIS", "TML", "0.57", "0.24", "0.62", "0.56", "0.94"],
    ["ARTEMIS", "XGBoost", "0.59", "0.33", "0.68", "0.59", "0.91"],
    ["ARTEMIS", "Benchmark", "0.36", *"––––"],
    ["Auriga", "MLP", "0.59", *"––––"],
    ["Auriga", "MLP + host", "0.60", *"––––"],
    ["Auriga", "TML", "0.62", *"––––"],
    ["Auriga", "XGBoost", "0.53", *"––––"],
    ["Auriga", "Benchmark", "0.45", *"––––"],
]
_CAPTION = (
    "Copied from Sante et al. (2024), sections 4 and 5; none of it was measured in this run. A "
    "PR-AUC rises with the accreted share, so scores on other galaxies are not comparable. "
    "For MLP + host on ARTEMIS, their section 4.1 gives 0.57 and section 5 gives 0.55."
)
PUBLISHED = Grid(_HEADER, _ROWS, _CAPTION)
