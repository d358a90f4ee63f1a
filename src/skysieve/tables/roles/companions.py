"""Columns that belong to another column: its error, or its flag."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from skysieve.tables.roles.naming import Heading
from skysieve.tables.roles.role import Role

_ERROR = r"(?:error|err|uncertainty)"
# Each rewrites an error's name as the name of what it is the error of, and gives its form.
_SURE = [
    (r"(.*)_flux_over_error", r"\1_mag", "flux_ratio"),
    (r"(.*)_over_error", r"\1", "ratio"),
    (r"rplx", "plx", "ratio"),
    (r"verr", "vhelio_avg", ""),
    (r"(.*r)_lo(_.*)?", r"\1_med\2", "lower"),
    (r"(.*r)_hi(_.*)?", r"\1_med\2", "upper"),
    (r"(.*)_lower", r"\1", "lower"),
    (r"(.*)_upper", r"\1", "upper"),
    (r"(.*_m)sigcom", r"\1", ""),
    (r"(w\d)sigmpro", r"\1mpro", ""),
    (rf"(?:e|{_ERROR})[_ ](.+)", r"\1", ""),
    (rf"(.+?)[_ ]?{_ERROR}", r"\1", ""),
    (rf"(.+?)_?{_ERROR}(_.+)", r"\1\2", ""),
    (rf"{_ERROR}(.+)", r"\1", ""),
]
# These are errors only beside the column that they would belong to.
_POSSIBLE = [(r"(?:e|d|sig|sigma_|sig_)(.+)", r"\1", ""), (r"(.+)_(?:e|unc|sigma|std)", r"\1", "")]
_FLAGS = [(r"(?:flag|f)_(.+)", r"\1", ""), (r"(.+)_flag", r"\1", "")]


def _owners(name: str, rules: list[tuple[str, str, str]]) -> Iterator[tuple[str, str]]:
    for pattern, owner, form in rules:
        if match := re.fullmatch(pattern, name, re.IGNORECASE):
            yield match.expand(owner), form


def attach(heads: Mapping[str, Heading], roles: dict[str, Role]) -> dict[str, Role]:
    """The errors and flags among the columns, each tied to its owner where that is present."""
    exact = {head.bare: name for name, head in heads.items()}
    folded = {bare.casefold(): name for bare, name in exact.items()}
    found = {}
    for name, head in heads.items():
        role = roles[name]
        if role.stated or role.kind not in (
            "other",
            "error",
            "flag",
            "size",
            "profile",
            "length",
            "sky",
        ):
            continue
        sure = list(_owners(head.bare, _SURE))
        claims = [("error", *each) for each in (*sure, *_owners(head.bare, _POSSIBLE))]
        claims += [("flag", *each) for each in _owners(head.bare, _FLAGS)]
        for kind, bare, form in claims:
            if owner := exact.get(bare) or folded.get(bare.casefold()):
                # VizieR gives the upper error as E_x, beside the lower as e_x.
                rank = float(head.bare.startswith("E_"))
                found[name] = Role(name, kind, kind, rank, method=form, of=owner)
                break
        else:
            if sure:
                found[name] = Role(name, "error", "error", method=sure[0][1])
    return found


def keyed(role: Role, head: Heading, roles: Mapping[str, Role]) -> Role:
    """An error or flag with its full key, once every owner's role is settled."""
    if role.of and roles[role.of].kind not in ("other", "error", "flag", "text", "array"):
        return replace(role, key=f"{roles[role.of].key}_{role.kind}")
    if role.kind == "error" and not role.of:
        # The error of a band that is present only inside a colour, as e_Ks beside g-Ks.
        bands = {band.casefold(): band for each in roles.values() for band in each.bands}
        for bare, _ in _owners(head.bare, _SURE):
            if band := bands.get(bare.casefold().removesuffix("mag")):
                return replace(role, key=f"mag_{band}_error")
    return role
