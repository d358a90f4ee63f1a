"""From a matrix of features to calibrated probabilities, whichever values a row lacks."""

import numpy as np

from skysieve.core.arrays import Bools, Floats, Ints
from skysieve.core.stored import require, stored
from skysieve.features.recipe import Bridge
from skysieve.scorers.base import Scorer
from skysieve.scorers.cuts import Cut
from skysieve.scorers.kernels import in_blocks
from skysieve.trust.calibration import Calibration

FAMILIAR_GAPS = 10


@stored("head")
class Head:
    """A scorer and its calibration."""

    scorer: Scorer
    calibration: Calibration

    def probabilities(self, X: Floats) -> Floats:
        return in_blocks(lambda block: self.calibration.apply(self.scorer.evidence(block)), X)


@stored("gap-habits")
class GapHabits:
    """Which gaps the training rows had. Those are evidence; any other gap is just unobserved."""

    familiar: Ints  # the features that were blank often enough to learn from
    companions: Bools  # (familiar, features): those that were nearly always blank along with it

    def __post_init__(self) -> None:
        require(self.companions.ndim == 2 and len(self.companions) == len(self.familiar), "gaps")

    @classmethod
    def of(cls, X: Floats) -> "GapHabits":
        gaps = np.isnan(X)
        familiar = np.flatnonzero(gaps.sum(axis=0) >= max(FAMILIAR_GAPS, len(X) / 1000))
        together = [gaps[gaps[:, feature]].mean(axis=0) > 0.99 for feature in familiar]
        return cls(familiar, np.array(together, dtype=bool).reshape(-1, X.shape[1]))

    def unobserved(self, X: Floats, declared: Bools | None = None) -> Bools:
        """The gaps of each row that say nothing of its class; `declared` features never do."""
        gaps = np.isnan(X)
        unobserved = gaps.copy()
        for feature, companions in zip(self.familiar, self.companions, strict=True):
            unobserved[:, feature] &= ~gaps[:, companions].all(axis=1)
        return unobserved | declared if declared is not None and declared.any() else unobserved


def with_bridges(X: Floats, width: int, bridges: tuple[Bridge, ...]) -> Floats:
    """The `width` features and the bridges, from `X`, which may end with bridges as measured."""
    whole = np.full((len(X), width + len(bridges)), np.nan)
    whole[:, : X.shape[1]] = X
    for column, bridge in zip(whole.T[width:], bridges, strict=True):
        formed = X[:, bridge.slot] + bridge.sign * X[:, bridge.pivot]
        np.copyto(column, formed, where=~np.isnan(formed))
    return whole


def gap_view(X: Floats, unobserved: Bools, marked: Ints, bridges: tuple[Bridge, ...]) -> Floats:
    """What the gap model sees: the features, the bridges, and which gaps are evidence."""
    telling = np.isnan(X[:, marked]) & ~unobserved[:, marked]
    return np.column_stack([with_bridges(X, unobserved.shape[1], bridges), telling])


@stored("classifier")
class Classifier:
    """The method's own head, and a second one that was trained with values hidden at random."""

    head: Head
    habits: GapHabits
    gap_head: Head | None
    marked: Ints
    bridges: tuple[Bridge, ...]
    shares: Floats  # of each class among the training rows

    def probabilities(self, X: Floats, unobserved: Bools) -> Floats:
        """(rows, classes). Rows with an `unobserved` feature go to the gap model."""
        features = X[:, : unobserved.shape[1]]  # bridges may follow them
        if self.gap_head is None or not unobserved.any():
            return self.head.probabilities(features)
        lacking = unobserved.any(axis=1)
        p = np.empty((len(X), len(self.shares)))
        p[~lacking] = self.head.probabilities(features[~lacking])
        p[lacking] = self.gap_head.probabilities(
            gap_view(X[lacking], unobserved[lacking], self.marked, self.bridges)
        )
        p[lacking & np.isnan(X).all(axis=1)] = self.shares
        return p

    def decide(self, p: Floats, X: Floats) -> Ints:
        """The most probable class; but a published cut keeps its own verdict where it has one."""
        if isinstance(self.head.scorer, Cut):
            return (self.head.scorer.probabilities(X) + p / 4).argmax(axis=1)
        return p.argmax(axis=1)
