"""Table 1, and what the run was made from."""

from skysieve.papers.sante2024.layout import Parts, cell
from skysieve.papers.sante2024.models import Skipped
from skysieve.papers.sante2024.suite import Suite
from skysieve.report.page import Grid, Items, Section

# Each host column's heading, the unit that it has when computed, and its format.
PROPERTIES = {
    "host_kappa_co": ("κ_co", "", ".2f"),
    "host_mass": ("Stellar mass", "", ".3g"),
    "host_r_half": ("Half-mass radius", "kpc", ".2f"),
    "host_v_max": ("v_max", "", ".0f"),
    "host_feh": ("Mean [Fe/H]", "", ".2f"),
    "host_alpha_fe": ("Mean [α/Fe]", "", ".2f"),
    "host_r_disc": ("Disc length", "kpc", ".2f"),
}


def galaxy_table(suite: Suite, title: str, min_kappa: float) -> Parts:
    keys = [key for key in PROPERTIES if any(key in galaxy.host for galaxy in suite.galaxies)]
    header = ["Galaxy", "Use", "Stars", "Accreted share"]
    for key in keys:
        name, unit, _ = PROPERTIES[key]
        header.append(f"{name} ({unit})" if (unit := suite.host_units.get(key) or unit) else name)
    rows = [
        [
            *(galaxy.name, galaxy.use, galaxy.stars, cell(galaxy.accreted_share)),
            *(cell(galaxy.host.get(key, float("nan")), PROPERTIES[key][2]) for key in keys),
        ]
        for galaxy in sorted(suite.galaxies, key=lambda galaxy: galaxy.use, reverse=True)
    ]
    computed = ["Accreted share", *(PROPERTIES[k][0] for k in keys if k not in suite.host_units)]
    caption = f"The galaxies of {suite.name}. Computed from its rows, weighted by "
    caption += f"{suite.weighting}: {', '.join(computed)}."
    if "host_kappa_co" in keys:
        caption += f" A galaxy is left out unless it has κ_co ≥ {min_kappa:g}."
    else:
        yield Skipped(f"the selection of discs in {suite.name}", "it needs host_kappa_co")
    counts = (
        f"{len(suite.training):,} stars are for training, {len(suite.validation):,} for "
        f"validation and {len(suite.test):,} for the test."
    )
    yield Section(title, [Grid(header, rows, caption), Items([counts, *suite.notes])])
