"""Match a recipe to a table: by name, role and unit, never by position."""

from collections.abc import Sequence
from dataclasses import replace

from astropy.table import Table

from skysieve.core.arrays import Floats
from skysieve.core.errors import SkysieveError
from skysieve.features import chemistry, options
from skysieve.features.binding import UNOBSERVED, Binding, Step
from skysieve.features.kinematics import Motion
from skysieve.features.plans import Planner, plan
from skysieve.features.plausibility import check_plausible
from skysieve.features.reading import Reading, Sun
from skysieve.features.recipe import Feature, Recipe
from skysieve.features.source import SKY_AXES, Absent, Source
from skysieve.features.uncertainty import Uncertainty
from skysieve.tables.columns import find_column
from skysieve.tables.roles import Roles, recognise
from skysieve.tables.roles.stated import split_statement
from skysieve.tables.roles.vocabulary import ABUNDANCES

_LARGEST_RELATIVE_MODULUS = 10


def bind(recipe: Recipe, table: Table, reading: Reading) -> Binding:
    """`Recipe.bind`."""
    source = Source(table, _roles(recipe, table, reading), reading)
    for role in source.roles.by_column.values():
        if role.stated and not source.was_stated(role):
            source.note(f"--column {role.key}={recipe.stated[role.key]} holds, as in training.")
    _check_corrections(recipe, source)
    return checked_binding(recipe, source)


def checked_binding(recipe: Recipe, source: Source) -> Binding:
    binding = assemble(recipe, source)
    check_plausible(binding, recipe, source)
    return binding


def own_recipe(features: Sequence[Feature], source: Source) -> Recipe:
    """A recipe for `features` in the table's own terms: its solar scale and its α element."""
    table, roles, reading = source.table, source.roles, source.reading
    element = chemistry.recorded(table, roles, "alpha_element")
    general = roles.all("alpha_fe")
    if "mg_fe" in roles and not (general and (element or general[0].stated)):
        element = "Mg"
    scale = chemistry.scale_of(table, roles, reading)
    return Recipe(
        tuple(features), None, False, {}, {}, scale, element, reading.distance_modulus,
        bool(reading.ebv),
    )  # fmt: skip


def measure_features(features: Sequence[Feature], source: Source, checked: bool = False) -> Floats:
    """The matrix of `features` for the whole table, whatever `--without` says."""
    source = replace(source, reading=replace(source.reading, without=()), notes=[])
    binding = (checked_binding if checked else assemble)(own_recipe(features, source), source)
    return binding.measure(source.table).X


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
    absolute = abs(learnt) > _LARGEST_RELATIVE_MODULUS
    now_absolute = abs(given or 0) > _LARGEST_RELATIVE_MODULUS
    if recipe.brightness and absolute and given is None:
        raise SkysieveError(
            f"The model learnt absolute magnitudes, at a distance modulus of {learnt:g}. Give that "
            f"of {source.roles.place} with --distance-modulus (0 if they are absolute already)."
        )
    if recipe.brightness and now_absolute and not absolute:
        raise SkysieveError(
            f"The model learnt apparent magnitudes, so --distance-modulus {given:g} would put "
            "every row far outside them. Train with the training field's --distance-modulus, or "
            "give here only the difference between the two fields."
        )
    if recipe.dereddened and source.reading.ebv is None:
        source.note(
            "The model learnt magnitudes that were corrected for extinction; with no --ebv, those "
            f"of {source.roles.place} are taken to be corrected already."
        )


def assemble(recipe: Recipe, source: Source) -> Binding:
    """The binding, before any look at the table's values."""
    reading = source.reading
    if isinstance(reading.ebv, str):
        find_column(source.table, reading.ebv)
    band = recipe.brightness
    magnitude = [Feature(f"mag_{band}", "mag", "bands", (band,), (band,), "")] if band else []
    every = [*recipe.features, *magnitude]
    without = options.resolve("--without", reading.without, every, source.roles, recipe.learnt_from)
    planner = Planner(recipe, source, without, options.offsets(every, source))
    # Particle photometry goes first: on real stars, no other fault is worth mending before it.
    order = sorted(recipe.features, key=lambda feature: feature.kind != "particle")
    planned = {feature: plan(planner, feature) for feature in order}
    steps = tuple(planned[feature] for feature in recipe.features)
    if all(step is UNOBSERVED for step in steps):
        raise SkysieveError(f"--without {','.join(reading.without)} leaves no feature to go by.")
    needed = dict(planner.needed)
    brightness = _brightness(planner, magnitude[0]) if magnitude else None
    bridges = tuple(_bridge(planner, bridge.feature) for bridge in recipe.bridges)
    motion = _motion(recipe, planner)
    uncertainty = Uncertainty.of(planner.inputs, source.roles)
    if motion and (parallax := motion.columns.get("parallax")):
        for error in uncertainty.errors.get(parallax, ()):
            planner.use(error, None)
        _note_parallaxes(source, motion, parallax in uncertainty.errors)
    screen = _screen(recipe, planner, motion)
    return Binding(
        source.roles, tuple(source.notes), steps, brightness, planner.inputs, needed, motion,
        screen, uncertainty, bridges,
    )  # fmt: skip


def _brightness(planner: Planner, magnitude: Feature) -> Step | None:
    try:
        step = plan(planner, magnitude)
    except Absent:
        band = magnitude.keys[0]
        planner.source.note(f"There is no {band} magnitude, so brightness is not allowed for.")
        return None
    return None if step is UNOBSERVED else step


def _bridge(planner: Planner, feature: Feature) -> Step:
    try:
        return plan(planner, feature)
    except Absent:
        return UNOBSERVED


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
    moves = any("pm" in feature.sources for feature in recipe.features)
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
