import numpy as np
import pytest
from astropy.table import Table

from skysieve.core.errors import SkysieveError
from skysieve.simulations.extraction import extract


def labels_of(table, name="label"):
    return np.ma.filled(table[name], "").tolist()


def save(path, **columns):
    Table(columns).write(path, overwrite=True)
    return path


@pytest.mark.parametrize("form", ["by row", "in order", "cutout"])
def test_tng_assembly_catalogue(build, tmp_path, form):
    stars, flags = build.disc(), np.arange(600) % 3 - 1
    stars["birth"][:4] = -1  # wind has rows in the catalogue too
    paths = build.write(tmp_path / "snap_099.hdf5", stars)
    values = {"InSitu": flags, "ParticleID": stars["id"].astype(np.uint64)}
    if form == "by row":
        del values["ParticleID"]
    if form == "cutout":
        values = {name: np.append(each, each[:1] * 0)[::-1] for name, each in values.items()}
    path = build.datasets(tmp_path / "StellarAssembly/stars_099.hdf5", values)
    table = extract(paths, labels=path.parent).table
    assert labels_of(table) == np.array(["", "accreted", "in_situ"])[flags[4:] + 1].tolist()


def test_an_assembly_catalogue_without_ids_must_be_the_snapshots_own(build, tmp_path):
    path = build.datasets(tmp_path / "stars_099.hdf5", {"InSitu": np.ones(601)})
    with pytest.raises(SkysieveError, match="no ParticleID"):
        extract(build.write(tmp_path / "s.hdf5", build.disc()), labels=path)


def test_auriga_lists_are_joined_over_all_snapshots(build, tmp_path):
    ids = (stars := build.disc())["id"]
    paths = build.write(tmp_path / "halo_6/snapdir_127/snapshot_127.hdf5", stars, "auriga")
    old = {"Exsitu/ParticleIDs": ids[300:500], "Exsitu/AccretedFlag": np.repeat([0, 1], [150, 50])}
    old |= {"Exsitu/PeakMassIndex": np.full(200, 42), "Insitu/ParticleIDs": ids[:200]}
    name = "lists/{0}/{0}starID_accreted_all_newmtree_{1:03}.hdf5"
    build.datasets(tmp_path / name.format("halo_6", 90), old)
    build.datasets(tmp_path / name.format("halo_7", 90), {"Insitu/ParticleIDs": ids})
    last = tmp_path / name.format("halo_6", 127)
    build.datasets(last, {"Insitu/ParticleIDs": ids[200:300]})
    for given in (last, last.parent, last.parents[1]):
        table = extract(paths, labels=given).table
        assert np.array_equal(table["id"], np.append(ids[:450], ids[500:]))  # no satellite
        assert labels_of(table) == ["in_situ"] * 300 + ["accreted"] * 150 + [""] * 100
        assert labels_of(table, "progenitor") == [""] * 300 + ["42"] * 150 + [""] * 100


@pytest.mark.parametrize(
    ("suffix", "name", "values"),
    [
        ("csv", "label", ["accreted", "in_situ"]),
        ("fits", "Origin", ["Ex situ ", "IN-SITU"]),
        ("csv", "InSitu", [0, 1]),
        ("ecsv", "is_accreted", [True, False]),
    ],
)
def test_any_table_may_label_a_sample(build, tmp_path, suffix, name, values):
    stars = build.disc()
    columns = {"ParticleIDs": stars["id"][99::-1], name: values[::-1] * 50}
    path = save(tmp_path / f"labels.{suffix}", **columns)
    table = extract(build.write(tmp_path / "s.hdf5", stars), labels=path).table
    assert labels_of(table) == ["accreted", "in_situ"] * 50 + [""] * 500


def test_runs_that_share_ids_need_labels_of_their_own(build, tmp_path):
    ids = (stars := build.disc())["id"]
    paths = [build.write(tmp_path / f"{name}.hdf5", stars)[0] for name in "ab"]
    files = [save(tmp_path / f"{x}.csv", id=ids, label=[x] * 600) for x in ("accreted", "in_situ")]
    with pytest.raises(SkysieveError, match="used by several stars"):
        extract(paths, labels=files[0])
    table = extract(paths, labels=files).table
    assert labels_of(table) == ["accreted"] * 600 + ["in_situ"] * 600
    assert labels_of(extract(paths, labels=save(tmp_path / "t.fits", **table)).table) == labels_of(
        table
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda ids: {"id": ids + 590}, "do not match s: 10 of its 600"),
        (lambda ids: {"id": ids.astype(float)}, "lost digits"),
        (lambda ids: {"id": np.repeat(ids[:300], 2)}, "two origins"),
        (lambda ids: {"label": [0, 1] * 300}, "whichever 1 means"),
        (lambda ids: {"label": ["halo"] * 600}, "row 1 of column 'label' is 'halo'"),
    ],
)
def test_labels_that_cannot_be_joined_are_refused(build, tmp_path, change, message):
    stars = build.disc()
    columns = {"id": stars["id"], "label": ["accreted", "in_situ"] * 300} | change(stars["id"])
    with pytest.raises(SkysieveError, match=message):
        extract(
            build.write(tmp_path / "s.hdf5", stars), labels=save(tmp_path / "l.fits", **columns)
        )


def test_a_snapshots_spoilt_ids_are_not_joined(build, tmp_path):
    stars = build.disc()
    path = save(tmp_path / "l.csv", id=stars["id"], label=["accreted"] * 600)
    paths = build.write(tmp_path / "s.hdf5", stars | {"id": stars["id"].astype(float)})
    assert any("lost digits" in note for note in extract(paths).notes)
    with pytest.raises(SkysieveError, match=r"s\.hdf5.*lost digits"):
        extract(paths, labels=path)
