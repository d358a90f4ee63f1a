"""The YAML in which astropy keeps units and descriptions in HDF5 and Parquet files."""

from collections.abc import Iterable, Mapping

from astropy.table import Table
from astropy.table import meta as yaml_meta

from skysieve.tables.tidying import Notes, provenance

MASK = ".mask"  # astropy keeps the gaps of column x in a boolean column x.mask


def parse(lines: Iterable[str]) -> tuple[dict[str, Notes], dict[str, str]]:
    """Each column's notes, and the table's provenance."""
    header = yaml_meta.get_header_from_yaml(lines)
    notes = {}
    for column in header["datatype"]:
        found: Mapping[str, object] = {**column, **(column.get("meta") or {})}
        keys = ("unit", "description", "ucd")
        notes[column["name"]] = {key: str(found[key]) for key in keys if found.get(key)}
    return notes, provenance(Table(meta=header.get("meta")))


def without_masks(names: Iterable[str]) -> list[str]:
    known = dict.fromkeys(names)
    return [name for name in known if not (name.endswith(MASK) and name[: -len(MASK)] in known)]
