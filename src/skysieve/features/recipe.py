"""What a model remembers of its features, so that it can form them from any other table."""

from typing import TYPE_CHECKING

from astropy.table import Table

from skysieve.core.stored import require, stored
from skysieve.features.kinematics import FORMULAS
from skysieve.features.reading import Reading

if TYPE_CHECKING:
    from skysieve.features.binding import Binding

# For each way of forming a feature, how many keys it may take.
_KINDS = {
    "bands": (1, 2),  # a magnitude, or the first band less the second
    "role": (1,),  # the column with this role
    "linear": (1,),  # ten to the power of the abundance with this role
    "columns": (1, 2),  # the column of this name, or the first less the second
    "motion": (1,),  # one of the kinematic formulas
    "particle": (1, 2),  # a simulated particle's M_G, or its colour
}


@stored("feature")
class Feature:
    name: str
    unit: str
    kind: str
    keys: tuple[str, ...]
    sources: tuple[str, ...]  # the bands or quantities behind it, as `--without` names them
    family: str  # the feature set that it belongs to, or "sky", or ""

    def __post_init__(self) -> None:
        texts = (self.name, self.unit, self.family, *self.keys, *self.sources)
        require(all(isinstance(text, str) for text in texts), "feature")
        require(len(self.keys) in _KINDS.get(self.kind, ()), "feature keys")
        require(self.kind != "motion" or self.keys[0] in FORMULAS, "kinematic feature")


@stored("bridge")
class Bridge:
    """A `feature` that equals the recipe's feature `slot` plus `sign` times its feature `pivot`."""

    feature: Feature
    slot: int
    pivot: int
    sign: int


@stored("recipe")
class Recipe:
    features: tuple[Feature, ...]
    brightness: str | None  # the band of the reference magnitude
    is_origin: bool
    learnt_from: dict[str, str]  # role -> its column in training
    stated: dict[str, str]  # the roles that the user had to state in training
    solar_scale: str | None
    alpha_element: str | None
    distance_modulus: float | None
    dereddened: bool
    bridges: tuple[Bridge, ...] = ()

    def __post_init__(self) -> None:
        require(self.features and all(isinstance(f, Feature) for f in self.features), "recipe")
        for names in (self.learnt_from, self.stated):
            require(isinstance(names, dict), "recipe columns")
            require(all(isinstance(name, str) for name in names.values()), "recipe columns")
        for text in (self.brightness, self.solar_scale, self.alpha_element):
            require(isinstance(text, str | None), "recipe")
        require(isinstance(self.distance_modulus, int | float | None), "distance modulus")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def units(self) -> tuple[str, ...]:
        return tuple(feature.unit for feature in self.features)

    @property
    def sources(self) -> tuple[tuple[str, ...], ...]:
        return tuple(feature.sources for feature in self.features)

    @property
    def has_sky_position(self) -> bool:
        return any(feature.family == "sky" for feature in self.features)

    def bind(self, table: Table, reading: Reading | None = None) -> "Binding":
        """Match the features to the columns of `table`, which may be only a file's first rows."""
        from skysieve.features.matching import bind

        return bind(self, table, reading or Reading())
