import numpy as np
import pytest
from astropy import units
from astropy.io import fits, votable
from astropy.table import Table

from skysieve.tables.lists import write_list


def test_regions_are_in_degrees_and_an_id_stays_text(tmp_path):
    table = Table({"n": ["a}\nbox(1,2);", "b"], "x": [np.pi, np.nan] * units.rad, "y": [-1.5, 0]})
    write_list(table, tmp_path / "a.reg", ra="x", dec="y", label="n")
    assert (tmp_path / "a.reg").read_text().splitlines()[1:] == [
        "icrs",
        'circle(180.0000000,-1.5000000,5") # text={a) box(1,2),}',
        "# no position: b",
    ]


@pytest.mark.parametrize("name", ["a.vot", "a.fits"])
def test_tables_mark_their_positions(tmp_path, name):
    table = Table({"x": [1.0], "y": [2.0], "n": ["a"]})
    write_list(table, tmp_path / name, ra="x", dec="y", label="n")
    if name == "a.vot":
        ucds = [field.ucd for field in votable.parse_single_table(tmp_path / name).fields]
    else:
        ucds = list(fits.getheader(tmp_path / name, 1)["TUCD*"].values())
    assert ucds == ["pos.eq.ra;meta.main", "pos.eq.dec;meta.main", "meta.id;meta.main"]
    assert not table["x"].meta
