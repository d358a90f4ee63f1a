"""GLVQ, GRLVQ, GMLVQ and LGMLVQ (Mohammadi et al. 2022, section 3.1), for scikit-learn."""

from collections.abc import Sequence
from typing import Any

from skysieve.core.arrays import Floats, Ints
from skysieve.learners.lvq.base import LVQ
from skysieve.learners.lvq.span import Span, distinct_rows
from skysieve.scorers.prototypes import Prototypes


class GLVQ(LVQ):
    """Generalized LVQ: labelled prototypes, and the Euclidean distance. Scale the features first.

    `predict_proba` is Eq. 2 of Mohammadi et al., on each class's nearest prototype.

    Parameters
    ----------
    prototypes : how many each class has; one number, or one for each class in sorted order.
    activation : Φ of Eq. 1: "identity" (the paper's), "sigmoid" or "softplus".
    steepness : what the last two multiply μ by.
    class_weight : "balanced", or a weight by label. It multiplies the sample weights.
    max_iter, tol : L-BFGS stops after `max_iter` steps, or one that gains less than `tol`.
    random_state : seeds where the prototypes start.

    Attributes
    ----------
    prototypes_ : (prototypes, features)
    prototype_labels_ : (prototypes,)
    omegas_ : (prototypes, rank_, features), Ω of Eq. 4; the traces of ΩᵀΩ average 1.
    relevances_ : (prototypes, features), on the span of the data; each row sums to 1.
    """

    _form = "identity"

    def __init__(
        self,
        *,
        prototypes: int | Sequence[int] = 1,
        activation: str = "sigmoid",
        steepness: float = 6.0,
        class_weight: dict[Any, float] | str | None = None,
        max_iter: int = 200,
        tol: float = 5e-5,
        random_state: Any = 0,
    ) -> None:
        self.prototypes = prototypes
        self.activation = activation
        self.steepness = steepness
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _fit(self, X: Floats, y: Ints, weight: Floats, seed: int) -> Prototypes:
        X, y, weight = distinct_rows(X, y, weight)
        span = Span.of(X, weight, rotate=self._form == "dense")
        descent, fit = self._fit_once(span, span.coordinates(X), y, weight, seed)
        scorer = self._assemble(span, descent, [fit])
        self.prototypes_, self.omegas_ = scorer.positions[0], scorer.omegas[0]
        self.relevances_ = scorer.relevances[0]
        return scorer


class GRLVQ(GLVQ):
    """Generalized relevance LVQ: `GLVQ` that learns a weight for each feature (Eq. 3)."""

    _form = "diagonal"


class GMLVQ(GLVQ):
    """Generalized matrix LVQ: `GLVQ` that learns one matrix Ω for all prototypes.

    Parameters
    ----------
    rank : the rows of Ω, at most the dimensions that the data span. None is all of them; "auto"
        counts the significant eigenvalues of a full-rank fit (section 4.1), and fits again.
    regularization : the strength of -ln det(ΩΩᵀ)/2, which keeps Ω from losing dimensions.
    """

    _form = "dense"

    def __init__(
        self,
        *,
        prototypes: int | Sequence[int] = 1,
        rank: int | str | None = None,
        regularization: float = 1e-5,
        activation: str = "sigmoid",
        steepness: float = 6.0,
        class_weight: dict[Any, float] | str | None = None,
        max_iter: int = 200,
        tol: float = 5e-5,
        random_state: Any = 0,
    ) -> None:
        self.prototypes = prototypes
        self.rank = rank
        self.regularization = regularization
        self.activation = activation
        self.steepness = steepness
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state


class LGMLVQ(GMLVQ):
    """Localized `GMLVQ` (Eq. 4 and 5): `matrices` gives each "prototype" or "class" its own Ω."""

    def __init__(
        self,
        *,
        prototypes: int | Sequence[int] = 1,
        rank: int | str | None = None,
        matrices: str = "prototype",
        regularization: float = 1e-5,
        activation: str = "sigmoid",
        steepness: float = 6.0,
        class_weight: dict[Any, float] | str | None = None,
        max_iter: int = 200,
        tol: float = 5e-5,
        random_state: Any = 0,
    ) -> None:
        self.prototypes = prototypes
        self.rank = rank
        self.matrices = matrices
        self.regularization = regularization
        self.activation = activation
        self.steepness = steepness
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
