"""Magnitudes and colours as one graph, so that any colour is formed from whatever a table has."""

import itertools
from collections import deque
from collections.abc import Callable, Collection, Iterable

from skysieve.tables.roles import Role, Roles
from skysieve.tables.roles.bands import spelling, wavelength

ZERO = ""  # a magnitude is its band less this
_BEST_REFERENCES = ("G", "g", "r", "i", "V")
# A colour that skips a band must be filled in this much more of the rows to be preferred.
_COST_OF_SKIPPING = 0.005


def ends(role: Role) -> tuple[str, str]:
    return role.bands[0], (*role.bands, ZERO)[1]


def in_order(bands: Iterable[str]) -> list[str]:
    return sorted(set(bands), key=lambda band: (wavelength(band), band))


def bands_of(roles: Roles) -> list[str]:
    """The bands in a table's magnitudes and colours, from blue to red."""
    return in_order(band for role in roles.of_kind("mag", "color") for band in role.bands)


def find_band(word: str, bands: Collection[str]) -> str | None:
    """The band that the user means by `word`; case matters only where two bands need it."""
    word = spelling(word.removeprefix("mag_"))
    for name in (word, spelling(word.removesuffix("mag"))):
        alike = [band for band in bands if band.casefold() == name.casefold()]
        if name in alike or len(alike) == 1:
            return name if name in alike else alike[0]
    return None


def route(roles: Roles, a: str, b: str, avoiding: Collection[str] = ()) -> list[tuple[Role, int]]:
    """The fewest columns whose signed sum is band `a` less band `b`; empty if there are none."""
    links = [role for role in roles.of_kind("mag", "color") if not set(role.bands) & set(avoiding)]
    links.sort(key=lambda role: role.kind != "mag")
    paths: dict[str, list[tuple[Role, int]]] = {a: []}
    queue = deque([a])
    while queue and b not in paths:
        here = queue.popleft()
        for role in links:
            for (start, end), sign in ((ends(role), 1), (ends(role)[::-1], -1)):
                if start == here and end not in paths:
                    paths[end] = [*paths[here], (role, sign)]
                    queue.append(end)
    return paths.get(b, [])


def independent_colors(
    bands: list[str], roles: Roles, blank_share: Callable[[str, str], float | None]
) -> list[tuple[str, str]]:
    """The fewest colours that hold all of a table's: neighbouring bands, unless gaps forbid.

    They are a minimum spanning tree, in which a colour costs the share of rows that lack it,
    and a little more if it skips a band or sums the errors of many columns.
    """
    costs = {}
    for (i, a), (j, b) in itertools.combinations(enumerate(bands), 2):
        if (share := blank_share(a, b)) is not None:
            # G spans BP and RP, and is measured in another way, so BP-RP is the true colour.
            skipped = -1 if (a, b) == ("BP", "RP") else j - i - 1 + 0.5 * ((a, b) == ("BP", "G"))
            detour = max(0, len(route(roles, a, b)) - 2)
            costs[a, b] = share + _COST_OF_SKIPPING * (min(skipped, 2) + 4 * detour)
    group = {band: band for band in bands}
    chosen = []
    for a, b in sorted(costs, key=costs.__getitem__):
        if (old := group[b]) != (new := group[a]):
            group = {band: new if each == old else each for band, each in group.items()}
            chosen.append((a, b))
    return sorted(chosen, key=lambda pair: (bands.index(pair[0]), bands.index(pair[1])))


def reference_band(
    bands: list[str], roles: Roles, blank_share: Callable[[str, str], float | None]
) -> str | None:
    """The band whose magnitude stands for brightness: a well-filled one with its own column."""
    shares = {
        b: s for b in bands if f"mag_{b}" in roles and (s := blank_share(b, ZERO)) is not None
    }
    filled = [band for band, share in shares.items() if share <= min(shares.values()) + 0.02]
    return next((band for band in (*_BEST_REFERENCES, *filled) if band in filled), None)
