import csv
import os
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
from astropy.io import fits
from astropy.table import MaskedColumn, Table

from skysieve.core import limits
from skysieve.core.errors import SkysieveError
from skysieve.tables.columns import set_origin
from skysieve.tables.reading import read
from skysieve.tables.writing import check_writable, write

DESCRIBED = ["fits", "fits.gz", "ecsv", "vot", "parquet", "hdf5"]
EVERY = ["csv", "tsv", *DESCRIBED]
WORDS = ["007", "a b", 'say "x"', "a,b;c|d", "#1", "=1+1", "'=x", "-12 30", "<b>&amp;", "it's"]


def random_table(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(2, 40))
    columns = {
        "name": random.choice(WORDS, rows),
        "id": random.integers(2**62, 2**63 - 1, rows),
        "[Fe/H]": random.normal(size=rows) * 10.0 ** random.integers(-30, 30, rows),
        "u-g": (random.integers(-99, 99, rows) / 8).astype(">f4"),
        "is good": random.random(rows) < 0.5,
        "g": random.choice([0, 255], rows).astype("u1"),
        "G": random.integers(-128, 127, rows).astype("i1"),
        "count": random.integers(0, 65535, rows).astype("u2"),
        "big": random.integers(0, 2**63, rows).astype("u8"),
    }
    table = Table({"row": [f"#{n}" if n % 3 else f"r{n}" for n in range(rows)]})
    for name in random.permutation(list(columns)).tolist():
        gaps = (random.random(rows) < random.choice([0, 0.4])) & (np.arange(rows) > 0)
        table[name] = MaskedColumn(columns[name], mask=gaps)
    table["name"][0] = "a b"
    table["u-g"].unit, table["u-g"].description = "mag", "colour, 'dereddened'"
    table["[Fe/H]"].unit, table["id"].meta["ucd"] = "dex", "meta.id;meta.main"
    table.meta["skysieve"] = {"model": "m'é\nEND / & <x>" + "y" * 99, "class shares": "0.5"}
    return table


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("extension", EVERY)
def test_write_then_read_gives_the_same_table(tmp_path, extension, seed):
    table, path = random_table(seed), tmp_path / f"t.{extension}"
    write(set_origin(table, "private-name"), path)
    back = read(path)
    assert b"private-name" not in path.read_bytes()
    assert back.colnames == table.colnames
    for name, column in table.columns.items():
        assert back[name].tolist() == column.tolist(), name
        if extension in DESCRIBED:
            assert back[name].unit == column.unit
            assert back[name].description == column.description
            assert dict(back[name].meta) == dict(column.meta)
    if extension in DESCRIBED:
        assert back.meta["skysieve"]["model"].split() == table.meta["skysieve"]["model"].split()
        assert back.meta["skysieve"]["class shares"] == "0.5"


@pytest.mark.parametrize("extension", EVERY)
def test_an_empty_table(tmp_path, extension):
    table = random_table(0)[:0]
    write(table, tmp_path / f"t.{extension}")
    back = read(tmp_path / f"t.{extension}")
    assert (len(back), back.colnames) == (0, table.colnames)


@pytest.mark.parametrize("extension", DESCRIBED)
def test_arrays_pass_through(tmp_path, extension):
    fluxes = MaskedColumn(np.arange(10.0).reshape(2, 5), mask=np.eye(2, 5))
    write(
        Table({"flux": fluxes, "cube": np.arange(12).reshape(2, 3, 2)}), tmp_path / f"t.{extension}"
    )
    back = read(tmp_path / f"t.{extension}")
    assert back["flux"].tolist() == fluxes.tolist()
    assert back["cube"].tolist() == np.arange(12).reshape(2, 3, 2).tolist()


@pytest.mark.parametrize("extension", [each for each in EVERY if "fits" not in each])
def test_text_in_any_script(tmp_path, extension):
    write(Table({"név": ["ω Cen", "球状星团"], "n": [1, 2]}), tmp_path / f"t.{extension}")
    assert read(tmp_path / f"t.{extension}")["név"].tolist() == ["ω Cen", "球状星团"]


def test_fits_refuses_other_scripts_and_leaves_the_earlier_file(tmp_path):
    (tmp_path / "t.fits").write_text("earlier")
    with pytest.raises(SkysieveError, match="only ASCII text, and column 'name'"):
        write(Table({"name": ["ω Cen"]}), tmp_path / "t.fits")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("extension", ["fits", "ecsv", "vot", "parquet", "hdf5"])
def test_astropy_reads_what_is_written(tmp_path, extension):
    speeds = MaskedColumn([1.5, 2], mask=[False, True], unit="km/s")
    write(Table({"id": [2**62 + 1, 3], "v": speeds}), tmp_path / f"t.{extension}")
    back = Table.read(tmp_path / f"t.{extension}")
    assert (back["id"].tolist(), back["v"].unit) == ([2**62 + 1, 3], speeds.unit)
    np.testing.assert_array_equal(np.ma.filled(back["v"].data, np.nan), [1.5, np.nan])


def test_gaps_are_stored_as_each_standard_says(tmp_path):
    table = Table({"ok": MaskedColumn([True, True], mask=[False, True])})
    write(table, tmp_path / "t.fits")
    write(table, tmp_path / "t.parquet")
    with fits.open(tmp_path / "t.fits") as hdus:
        hdus.verify("exception")
    assert (tmp_path / "t.fits").read_bytes()[-2880:][:2] == b"T\0"
    assert pq.read_table(tmp_path / "t.parquet")["ok"].to_pylist() == [True, None]


def test_text_of_varying_length_from_a_votable_reaches_fits_whole(tmp_path):
    Table({"name": np.array(["a", "a long name"], object)}).write(
        tmp_path / "t.vot", format="votable"
    )
    write(read(tmp_path / "t.vot"), tmp_path / "t.fits")
    assert fits.getdata(tmp_path / "t.fits")["name"].tolist() == ["a", "a long name"]


def test_no_csv_cell_is_a_formula(tmp_path):
    table = Table({"=x": ["=1+1", "@a", "-cmd|x", "-12:30:01"], "v": [-1.5, -2, 3, 4]})
    write(table, tmp_path / "t.csv")
    first, second = zip(*csv.reader((tmp_path / "t.csv").read_text().splitlines()), strict=True)
    assert first == ("'=x", "'=1+1", "'@a", "'-cmd|x", "-12:30:01")
    assert second[:2] == ("v", "-1.5")
    assert read(tmp_path / "t.csv")["=x"].tolist() == table["=x"].tolist()


def test_refusals(tmp_path, monkeypatch):
    with pytest.raises(SkysieveError, match="extension names no table format"):
        check_writable(tmp_path / "t.xlsx")
    monkeypatch.setattr(limits, "GATHERED_CELLS", 2)
    with pytest.raises(SkysieveError, match="Write Parquet"):
        write(Table({"x": [1, 2, 3]}), tmp_path / "t.ecsv")
    assert not list(tmp_path.iterdir())


def test_a_votable_row_of_any_length_is_written_within_its_buffer(tmp_path):
    notes, path = ["x" * length for length in range(1, 300)] + ["é 星 🌟"], tmp_path / "t.vot"
    write(Table({"note": notes}), tmp_path / "t.parquet")
    code = "import sys, skysieve; skysieve.write(skysieve.read(sys.argv[1]), sys.argv[2])"
    guarded = os.environ | {"PYTHONMALLOC": "debug"}  # aborts on a write past the end
    subprocess.run(
        [sys.executable, "-c", code, tmp_path / "t.parquet", path], env=guarded, check=True
    )
    assert read(path)["note"].tolist() == notes
