import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import skysieve


@pytest.fixture
def files(run, fornax, blend):
    skysieve.write(fornax, "t.csv")
    blend.save("m.sieve")
    lines = Path("t.csv").read_text().splitlines()
    cells = lines[3].split(",")
    cells[fornax.colnames.index("g")] = "faint"
    Path("text.csv").write_text("\n".join([*lines[:3], ",".join(cells), *lines[4:]]))
    Path("cut.sieve").write_bytes(Path("m.sieve").read_bytes()[:5000])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train t.csv --label lable -o out", "Did you mean 'label'"),
        ("train t.csv --features FWHM_gg -o out", "FWHM_g"),
        ("train t.csv --classes star -o out", "only one class"),
        ("train text.csv -o out", "column 'g' should hold numbers, but row 3 is 'faint'"),
        ("train t.csv --method forrest -o out", "Did you mean 'forest'"),
        ("train t.csv --method lgmlvq --set rnak=2 -o out", "Did you mean 'rank'"),
        ("train t.csv --method lgmlvq --set rank=big -o out", "rank"),
        ("train t.csv --method tml -o out", "three or more galaxies"),
        ("train t.csv -o t.csv", "would overwrite the input"),
        ("train t.csv -o out --report nowhere/r.html", "does not exist"),
        ("train absent.csv -o out", "no such file"),
        ("evaluate t.csv --folds 1", "2 or more"),
        ("predict cut.sieve t.csv -o out.csv", "damaged"),
        ("predict m.sieve text.csv -o out.csv --list l.csv", "'faint'"),
        ("predict m.sieve t.csv -o t.csv", "would overwrite the input"),
        ("predict m.sieve t.csv -o out.csv --purity 90", "between 0 and 1"),
        ("predict m.sieve t.csv -o out.csv --without w", "no such band"),
        ("predict m.sieve t.csv -o out.csv --shares gc=lots", "--shares gc"),
        ("explain m.sieve t.csv --id nobody", "has no id 'nobody'"),
        ("match t.csv t.csv -o out.csv --radius wide", "not an angle"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_writes_nothing(run, files, command, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run(*command.split(), status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_predict_keeps_every_row_and_column_and_equals_python(run, files, fornax, blend):
    said = run("predict", "m.sieve", "t.csv", "-o", "o.parquet", "--purity", 0.8, "--list", "l.reg")
    scored, table = skysieve.read("o.parquet"), skysieve.read("t.csv")
    added = ["sieve_class", "p_galaxy", "p_star", "p_ucd_gc", "sieve_flags", "sieve_selected"]
    assert scored.colnames == fornax.colnames + added
    assert np.array_equal(scored["p_ucd_gc"], blend.predict(table.to_pandas())["p_ucd_gc"])
    assert Path("l.reg").read_text().count("circle") == scored["sieve_selected"].sum() > 20
    assert "assume class shares" in said and "mock" in said


def test_inspect_and_explain(run, files, fornax):
    found = json.loads(run("inspect", "t.csv", "--json"))
    assert (found["rows"], [c["name"] for c in found["columns"]]) == (900, fornax.colnames)
    assert "Nearest prototypes" in run("explain", "m.sieve", "t.csv", "--id", fornax["id"][5])


def test_match_attaches_the_label_and_nothing_else(run, fornax):
    skysieve.write(fornax["id", "ra", "dec", "g"], "survey.csv")
    spectra = fornax["ra", "dec", "label", "r"][:100]
    spectra["dec"] += 0.3 / 3600
    skysieve.write(spectra, "spectra.fits")
    skysieve.write(fornax[["id"]][100:110], "ids.csv")
    assert "Labelled 110 of 900" in run(
        "match", "survey.csv", "spectra.fits", "ids.csv=qso", "-o", "o.csv"
    )
    matched = skysieve.read("o.csv")
    assert matched.colnames == ["id", "ra", "dec", "g", "label"]
    assert matched["label"][:110].tolist() == [*fornax["label"][:100], *["qso"] * 10]


def test_help_imports_no_heavy_library():
    script = "import sys, skysieve.cli; print({'numpy', 'astropy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"set()"


def test_a_network_with_two_jobs_finishes_and_prints_nothing_to_standard_error(run, files):
    command = [sys.executable, "-m", "skysieve", "train", "t.csv", "-o", "n", "--method", "mlp"]
    done = subprocess.run([*command, "--jobs", "2"], capture_output=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, b"")
