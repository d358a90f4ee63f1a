"""The roles of a table's columns, from their UCDs, their units and the whole set of names."""

import re
from collections.abc import Mapping
from dataclasses import replace

from astropy.table import Table

from skysieve.core.errors import SkysieveError
from skysieve.tables.columns import origin
from skysieve.tables.roles import bands, companions, naming
from skysieve.tables.roles import vocabulary as known
from skysieve.tables.roles.naming import Heading
from skysieve.tables.roles.role import Role, Roles
from skysieve.tables.roles.stated import stated_roles
from skysieve.tables.roles.units import factor, is_unit

Headings = Mapping[str, Heading]


def recognise(table: Table, columns: Mapping[str, str] | None = None) -> Roles:
    """The role of each column. `columns` maps a role to `NAME[:UNIT]` and overrules any guess."""
    heads = {name: naming.heading(name, table[name]) for name in table.colnames}
    stated = stated_roles(table, columns or {})
    roles = {name: naming.guess(head) for name, head in heads.items()} | stated
    roles |= _out_of_company(heads, roles)
    roles |= _left_by_programs(table, roles)
    roles |= _photometry(heads, roles)
    roles |= companions.attach(heads, roles)
    roles |= _sizes_in_bands(heads, roles)
    for name, role in roles.items():
        if role.kind in ("error", "flag") and not role.stated:
            roles[name] = companions.keyed(role, heads[name], roles)
    place = origin(table)
    roles = {name: _with_unit(role, heads[name]) for name, role in roles.items()}
    if doubt := next((roles[name].doubt for name in stated if roles[name].doubt), None):
        raise SkysieveError(f"{place}: {doubt}")
    return Roles(place, roles)


def _is_magnitude(head: Heading) -> bool:
    return head.unit.startswith("mag") or head.ucd.startswith(("phot.mag", "phot.color"))


def _out_of_company(heads: Headings, roles: Mapping[str, Role]) -> dict[str, Role]:
    """Undo the guesses at short names that lack the neighbours, or the unit, to bear them out."""
    kinds = {r.kind for name, r in roles.items() if r.stated or not _is_magnitude(heads[name])}
    names = {known.plain(head.bare) for head in heads.values()}
    needs = {"l": {"b"}, "b": {"l"}, "ra": {"dec"}, "dec": {"ra"}}
    needs |= {axis: set(known.CARTESIAN) for axis in known.CARTESIAN}
    x_is_capital = any(heads[n].bare.isupper() for n, role in roles.items() if role.kind == "x")
    changed = {}
    for name, role in roles.items():
        head, plain = heads[name], known.plain(heads[name].bare)
        alone = not needs.get(role.kind, set()) <= kinds
        if role.kind == "M_G":  # m_g beside m_r is an apparent magnitude
            alone = head.bare == "m_g" and bool(names & {"m_r", "m_i", "m_z"})
        elif plain in ("e", "en", "ep", "d"):
            unit = role.quantity.unit or ""
            alone = not (factor(head.unit, unit) or (plain != "d" and "L_z" in kinds))
        elif plain in ("jr", "jz", "j_r", "j_z"):
            alone = not kinds & {"L_z", "energy", "vx"}
        elif role.kind == "distance":  # a cone search's separation
            alone = bool(factor(head.unit, "deg"))
        elif len(plain) <= 3 and head.unit.startswith("mag") and role.kind != "ebv":
            alone = role.kind not in ("error", "flag", "id")
        if alone and not role.stated:
            on_image = role.kind in ("x", "y") and "x" in kinds and not _is_magnitude(head)
            on_image &= head.bare.isupper() == x_is_capital  # the band Y beside x and y
            kind = "pixel" if on_image else "other"
            changed[name] = Role(name, kind, kind)
    return changed


def _left_by_programs(table: Table, roles: Mapping[str, Role]) -> dict[str, Role]:
    """A saved row index, and the probabilities of an earlier scoring. Either gives labels away."""
    found = {}
    for name in (name for name, role in roles.items() if role.kind == "other" and not role.stated):
        nameless = name == "col1" and "col2" not in roles and table[name].dtype.kind in "iu"
        if nameless or known.ROW_INDEX.fullmatch(known.plain(name)):
            found[name] = Role(name, "id", "id", 100)
        elif name.startswith("p_") and "sieve_class" in roles:
            found[name] = Role(name, "flag", "flag")
    return found


def _photometry(heads: Headings, roles: Mapping[str, Role]) -> dict[str, Role]:
    names = {head.bare.casefold() for head in heads.values()}
    certain = {name for name, head in heads.items() if _is_magnitude(head)}
    in_space = any(role.kind == "vx" for role in roles.values())
    found = {}
    for name, head in heads.items():
        if roles[name].kind != "other" or roles[name].stated:
            continue
        parsed = bands.parse(head.bare)
        if (
            not parsed
            and head.ucd.startswith("phot.mag")
            and not re.search("stat|\\.(sb|bc|bol|dist)", head.ucd)
        ):
            parsed = bands.Photometry((head.bare,), spelt=True)
        # Beside x, y, z, `r` is a radius; U, V, W are velocities; SDSS's rpmag is r, not RP.
        bare = head.bare.casefold()
        misleading = (in_space and bare == "r") or (bare in ("u", "v") and {"u", "v", "w"} <= names)
        misleading |= len(bare) == 1 and {"a", "c", "d"} <= names  # columns lettered a, b, c...
        other_unit = head.unit == "pix" or is_unit(head.unit) or "/ arcsec" in head.unit
        if parsed and not other_unit and (name in certain or not misleading):
            found[name] = parsed
        if bare == "rpmag" and "ipmag" in names:
            found[name] = bands.Photometry(("rp",), spelt=True)
    given = {n: bands.Photometry(r.bands, spelt=True) for n, r in roles.items() if r.bands}
    if given:  # a band that the user has named vouches for the bare letters beside it
        certain |= {name for name in found if heads[name].bare in tuple("ugri")}
    settled = {}
    for name, each in bands.settle(found | given, certain).items():
        kind = "mag" if len(each.bands) == 1 else "color"
        rank = bands.method_rank(each.method) + (0 if each.sure else 0.5)
        rank += 0.1 * (each.bands == ("Ks",) and "ks" not in name.casefold())
        rank += 0.2 * name.endswith("Mag")  # in VizieR, VMag is absolute and Vmag apparent
        key = f"{kind}_{'-'.join(each.bands)}"
        settled[name] = Role(name, kind, key, rank, bands=each.bands, method=each.method)
    return {name: role for name, role in settled.items() if name not in given}


def _sizes_in_bands(heads: Headings, roles: Mapping[str, Role]) -> dict[str, Role]:
    """Tie each size to its band, and find the radii that are named R and a band."""
    present = sorted({band for role in roles.values() for band in role.bands})
    by_token = {band.casefold(): band for band in present} | {band: band for band in present}
    by_token |= {"k": "Ks"} if "Ks" in present else {}
    changed = {}
    for name, role in roles.items():
        head = heads[name]
        radius = re.fullmatch(rf"r_?({bands.BAND})", head.bare, re.IGNORECASE)
        if radius and role.kind in ("other", "size") and radius[1].casefold() in by_token:
            # rh is a half-light radius, whatever bands there are.
            if head.bare.casefold() != "rh" and "_" not in head.bare:
                role = role if role.kind == "size" else naming.size(head)
                tokens = [radius[1]]
            else:
                tokens = []
        else:
            words = role.key.removeprefix("size_") if role.stated else head.bare
            words = re.sub("(?i)fwhm|kronrad|^[abr]_(?=eff|half|image|world)", "_", words)
            tokens = re.split(r"[\W_]+", words)[::-1]
        if role.kind in ("size", "profile"):
            matches = (by_token.get(token) or by_token.get(token.casefold()) for token in tokens)
            band = next(filter(None, matches), None)
            changed[name] = replace(role, bands=(band,) if band else ())
    return changed


def _with_unit(role: Role, head: Heading) -> Role:
    """`role`, with the factor from the column's unit to the role's own."""
    name, wanted = known.plain(head.bare), role.quantity.unit
    unit = role.unit or head.unit
    if not unit and known.IN_PARSECS.fullmatch(name):
        unit = "pc"
    elif not unit and role.kind == "size":
        unit = "pix" if re.search("_image|flux_radius", name) else "deg" if "_world" in name else ""
    if wanted is None:
        return replace(role, unit=unit)
    if role.kind == "ra" and unit in ("h", "hourangle"):
        unit = "hourangle"
    elif role.kind == "energy" and unit == "1 / (km2 s2)":  # a slip in published GALAH tables
        unit = wanted
    scale = factor(unit, wanted) if unit else 1.0
    if scale is None and wanted in ("", "mag", "dex") and not is_unit(unit):
        scale = 1.0
    if scale is None and role.kind in ("ra", "dec") and head.form == "text":
        scale = 1.0
    if scale is None:
        doubt = (
            f"column {role.column!r} is in {unit}, which is no unit of {role.text}; give its unit "
            f"with --column {role.key}={role.column}:{wanted.replace(' ', '') or 'UNIT'}, or name "
            "another column."
        )
        return replace(role, unit=unit, rank=role.rank + 50 * (not role.stated), doubt=doubt)
    if role.kind in ("x", "vx") and known.RIGHT_HANDED.search(name) and role.scale > 0:
        scale = -scale
    return replace(role, unit=wanted, scale=role.scale * scale)
