import csv

import pytest

from skysieve.core.errors import SkysieveError
from skysieve.papers.folder import check_folder, write_folder
from skysieve.report.figures import new_figure
from skysieve.report.page import Grid, Picture, Section


def write(folder, *blocks, section="Part", banner=""):
    write_folder(folder, title="T", verdict=[], sections=[Section(section, blocks)], banner=banner)


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def visible(folder):
    return {name for name in contents(folder) if not name.startswith(".")}


GRID = Grid(["name", "value"], [["=1+1", "-0.5 (0.1)"], ["-cmd|x", "-"], ["@a", "+3"]])


def test_each_figure_and_table_gets_its_own_file(tmp_path):
    plain, labelled = new_figure()[0], new_figure()[0]
    labelled.set_label("../Fig 1")
    write(tmp_path / "out", Picture(plain), Picture(labelled), GRID, GRID, section="A/B")
    assert visible(tmp_path / "out") == {
        "index.html",
        "a-b.pdf",
        "fig-1.pdf",
        "a-b.csv",
        "a-b_2.csv",
    }
    assert contents(tmp_path / "out")["fig-1.pdf"].startswith(b"%PDF")


def test_tables_carry_the_banner_and_no_formula(tmp_path):
    write(tmp_path, GRID, banner="Mock")
    assert list(csv.reader((tmp_path / "part.csv").read_text().splitlines())) == [
        ["name", "value", "Note"],
        ["'=1+1", "-0.5 (0.1)", "Mock"],
        ["'-cmd|x", "-", "Mock"],
        ["'@a", "+3", "Mock"],
    ]


def test_a_second_run_replaces_the_first_and_spares_the_users_files(tmp_path):
    write(tmp_path, GRID, section="old")
    (tmp_path / "mine.csv").write_text("mine")
    write(tmp_path, GRID, section="new")
    assert visible(tmp_path) == {"index.html", "new.csv", "mine.csv"}
    with pytest.raises(SkysieveError, match=r"mine\.csv is not from an earlier run"):
        write(tmp_path, GRID, section="mine")
    assert (tmp_path / "mine.csv").read_text() == "mine"


def test_a_folder_in_other_use_is_refused(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(SkysieveError, match="holds other files"):
        write(tmp_path, GRID)
    with pytest.raises(SkysieveError, match="is a file"):
        check_folder(tmp_path / "index.html")
    with pytest.raises(SkysieveError, match="would overwrite the input"):
        check_folder(tmp_path, [tmp_path / "index.html"])


def test_a_failure_leaves_things_as_they_were(tmp_path, monkeypatch):
    write(tmp_path / "earlier", GRID)
    before = contents(tmp_path / "earlier")

    def full_disk(file):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(csv, "writer", full_disk)
    for name in ("earlier", "new"):
        with pytest.raises(SkysieveError, match="No space left"):
            write(tmp_path / name, Picture(new_figure()[0]), GRID)
    assert contents(tmp_path / "earlier") == before
    assert not (tmp_path / "new").exists()
