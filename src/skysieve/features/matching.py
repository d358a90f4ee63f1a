"""Match a recipe to a table: by name, role and unit, never by position."""

from collections.abc import Collection

from astropy.table import Table

from skysieve.core.errors import SkysieveError, suggest
from skysieve.features import chemistry, photometry
from skysieve.features.binding import UNOBSERVED, Binding, Step
from skysieve.features.kinematics import MOTION, Motion
from skysieve.features.planning import Planner
from skysieve.features.plausibility import check_plausible
from skysieve.features.reading import Reading, Sun
from skysieve.features.recipe import Feature, Recipe
from skysieve.features.source import SKY_AXES, Absent, Source
from skysieve.features.uncertainty import Uncertainty
from skysieve.tables.roles import Roles, recognise
from skysieve.tables.roles.stated import parse_role, split_statement
from skysieve.tables.roles.vocabulary import ABUNDANCES, look_up, plain

SETS = ("colors", "sizes", "kinematics", "chemistry", "age", "photometry", "host")
_SPOKEN = {"colours": "colors", "proper_motion": "pm", "mg_fe": "alpha_fe"}
_PART_OF = {"pmra": "pm", "pmdec": "pm", "pml": "pm", "pmb": "pm", "parallax": "distance"}
_LARGEST_RELATIVE_MODULUS = 10


def bind(recipe: Recipe, table: Table, reading: Reading) -> Binding:
    """`Recipe.bind`."""
    source = Source(table, _roles(recipe, table, reading), reading)
    _check_corrections(recipe, source)
    binding = assemble(recipe, source)
    check_plausible(binding, recipe, source)
    return binding


def _roles(recipe: Recipe, table: Table, reading: Reading) -> Roles:
    """The table's roles. Those stated in training hold again for columns of the same name."""
    roles = recognise(table, reading.columns)
    again = {}
    for key, text in recipe.stated.items():
        name, unit, _ = split_statement(table.colnames, text)
        role = roles.by_column.get(name)
        if role and not role.stated and not any(each.stated for each in roles.all(key)):
            # The table's own unit outranks one that was stated for another table.
            own_unit = unit and getattr(table[name], "unit", None)
            again[key] = text.rpartition(":")[0] if own_unit else text
    roles = recognise(table, again | dict(reading.columns)) if again else roles
    learnt = {name.casefold() for name in recipe.learnt_from.values()}
    return roles.preferring([name for name in table.colnames if name.casefold() in learnt])


def _check_corrections(recipe: Recipe, source: Source) -> None:
    learnt, given = recipe.distance_modulus or 0, source.reading.distance_modulus
    absolute, now_absolute = (
        abs(each or 0) > _LARGEST_RELATIVE_MODULUS for each in (learnt, given)
    )
    if recipe.brightness and absolute and given is None:
        raise SkysieveError(
            f"The model learnt absolute magnitudes, at a distance modulus of {learnt:g}. Give that "
            f"of {source.roles.place} with --distance-modulus (0 if its magnitudes are absolute)."
        )
    if recipe.brightness and now_absolute and not absolute:
        raise SkysieveError(
            f"The model learnt apparent magnitudes, so --distance-modulus {given:g} would put every "
            "row far outside them. Train with the training field's --distance-modulus, or give "
            "here only the difference between the two fields."
        )
    if recipe.dereddened and source.reading.ebv is None:
        source.note(
            "The model learnt magnitudes that were corrected for extinction; with no --ebv, those "
            f"of {source.roles.place} are taken to be corrected already."
        )


def assemble(recipe: Recipe, source: Source) -> Binding:
    """The binding, before any look at the table's values."""
    reading = source.reading
    without = resolve("--without", reading.without, recipe.features, source.roles, recipe)
    planner = Planner(recipe, source, without, _offsets(recipe, source))
    steps = tuple(planner.plan(feature) for feature in recipe.features)
    if all(step is UNOBSERVED for step in steps):
        raise SkysieveError(f"--without {','.join(reading.without)} leaves no feature to go by.")
    needed = dict(planner.needed)
    brightness = _brightness(recipe, planner)
    motion = _motion(recipe, planner)
    uncertainty = Uncertainty.of(planner.inputs, source.roles)
    if motion and (parallax := motion.columns.get("parallax")):
        for error in uncertainty.errors.get(parallax, ()):
            planner.use(error, None)
        _note_parallaxes(source, motion, parallax in uncertainty.errors)
    screen = _screen(recipe, planner, motion)
    return Binding(
        source.roles, tuple(source.notes), steps, brightness, planner.inputs, needed, motion,
        screen, uncertainty,
    )  # fmt: skip


def resolve(
    option: str,
    words: Collection[str],
    features: Collection[Feature],
    roles: Roles,
    recipe: Recipe | None = None,
) -> set[str]:
    """The features, sets, bands and quantities that `words` name. An unknown word is an error."""
    sources = {source for feature in features for source in feature.sources}
    bands = {key for f in features if f.kind == "bands" for key in f.keys}
    bands |= {*photometry.bands_of(roles), *filter(None, [recipe and recipe.brightness])}
    known = {*SETS, *sources, *bands, *(feature.name for feature in features)}
    by_column = {name: key for key, name in (recipe.learnt_from if recipe else {}).items()}
    by_column |= {
        name: role.key
        for name, role in roles.by_column.items()
        if role.key != role.kind or role.quantity.names
    }
    by_column |= {name: name for name in roles.by_column if name not in by_column}
    by_folded = {name.casefold(): key for name, key in by_column.items()}
    resolved = set()
    for word in words:
        key = by_column.get(word) or by_folded.get(word.casefold())
        key = key or next(iter(look_up(plain(word)) or ()), None)
        names = {word} & known or {name for name in known if name.casefold() == word.casefold()}
        if not names and (band := photometry.find_band(word, bands)):
            names = {band}
        if not names and (key or word.casefold() in _SPOKEN):
            key = _SPOKEN.get(key or word.casefold(), key) or word
            names = {key.removeprefix("mag_").removeprefix("color_")}
            names |= {f.name for f in features if key in f.keys}
            names = names if names & known or word in by_column or key in sources else set()
            names = names or ({_PART_OF[key]} & sources if key in _PART_OF else set())
        if not names:
            raise SkysieveError(
                f"{option} {word}: there is no such band, column, feature or set. "
                f"{suggest(word, sorted(known))}"
            )
        resolved |= names | {_PART_OF[name] for name in names if name in _PART_OF}
    return resolved


def _offsets(recipe: Recipe, source: Source) -> dict[str, float]:
    """`--offset`, by band or by the role of an abundance."""
    roles = source.roles
    bands = {
        *photometry.bands_of(roles),
        *(k for f in recipe.features if f.kind == "bands" for k in f.keys),
    }
    abundances = {role.column: role.key for role in roles.of_kind(*ABUNDANCES)}
    keys = {*abundances.values(), *(f.keys[0] for f in recipe.features if f.family == "chemistry")}
    offsets = {}
    for word, value in source.reading.offsets.items():
        role = roles.by_column.get(word)
        key = role.bands[0] if role and role.kind == "mag" else photometry.find_band(word, bands)
        if key is None:
            try:
                key = abundances.get(word) or parse_role(word)[1]
            except SkysieveError:
                key = word
        if key not in bands | keys:
            raise SkysieveError(
                f"--offset {word}: {roles.place} has no such band or abundance. "
                f"{suggest(word, sorted(bands | keys))}"
            )
        offsets[key] = value
    return offsets


def _brightness(recipe: Recipe, planner: Planner) -> Step | None:
    if not (band := recipe.brightness):
        return None
    try:
        step = planner.plan(Feature(f"mag_{band}", "mag", "bands", (band,), (band,), ""))
    except Absent:
        planner.source.note(f"There is no {band} magnitude, so brightness is not allowed for.")
        return None
    return None if step is UNOBSERVED else step


def _motion(recipe: Recipe, planner: Planner) -> Motion | None:
    source = planner.source
    if not planner.parts:
        return None
    if source.axes not in SKY_AXES:
        return Motion(planner.parts)
    from skysieve.physics.frames import galactocentric

    sun = source.reading.sun
    assert isinstance(sun, Sun)
    source.note(
        f"The Sun is {sun.distance:g} kpc from the Galactic centre and {1000 * sun.height:g} pc "
        f"above the plane, moving at ({sun.vx:g}, {sun.vy:g}, {sun.vz:g}) km/s."
    )
    moves = any(feature.sources == MOTION for feature in recipe.features)
    frame = galactocentric(*sun, source.axes)
    return Motion(planner.parts, frame, source.reading.parallax_zero_point, moves)


def _note_parallaxes(source: Source, motion: Motion, has_errors: bool) -> None:
    parallax = motion.columns["parallax"]
    if distance := motion.columns.get("distance"):
        source.note(
            f"Distances are those of {distance}; {parallax} is inverted only where that is blank "
            f"(--column parallax={parallax} uses it throughout)."
        )
    if not has_errors:
        source.note(
            f"{parallax} has no error column, so its signal-to-noise ratio is not known: every "
            "parallax above 0.1 mas is inverted. Name the errors with --column parallax_error=NAME."
        )


def _screen(recipe: Recipe, planner: Planner, motion: Motion | None) -> chemistry.Screen:
    roles = planner.roles
    abundances = {
        name: flag.column if (flag := chemistry.own_flag(role, roles)) else None
        for name, role in planner.inputs.items()
        if role.kind in ABUNDANCES
    }
    wanted = ["flag_sp", "aspcapflag", "snr"] if abundances or recipe.is_origin else []
    wanted += ["ruwe"] if motion or recipe.is_origin else []
    marks = {key: roles.all(key)[0].column for key in wanted if key in roles}
    scales = roles.all("solar_scale")[0].column if planner.pairs else None
    return chemistry.Screen(marks, abundances, scales, recipe.solar_scale, planner.pairs)
