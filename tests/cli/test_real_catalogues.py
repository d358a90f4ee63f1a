"""The main jobs, on the real catalogues, as a user runs them."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import skysieve


def test_andromeda_from_the_tidy_and_the_raw_catalogue(run, data):
    m31 = data / "clusters" / "m31_peacock2010"
    run("train", m31 / "labelled.csv", "--label", "label", "--target", "old_gc", "-o", "m31.sieve")
    run("predict", "m31.sieve", m31 / "candidates.csv", "-o", "scored.fits")
    scored = skysieve.read("scored.fits")
    assert len(scored) == 373 and np.isfinite(scored["p_old_gc"]).all()
    assert 0.93 < skysieve.load("m31.sieve").scores["average_precision"] < 0.97
    classes = "1=old_gc,4=galaxy,6=star"
    run("train", m31 / "peacock2010_m31_gc.fits", "--label", "f", "--classes", classes, "-o", "raw")
    raw = skysieve.load("raw")
    assert not {"f1", "f2", "c", "rh", "rt", "log_rho0_"} & set(raw.features)
    assert 0.93 < raw.scores["average_precision"] < 0.97


def test_virgo_from_three_raw_tables_to_a_list(run, data):
    virgo = data / "clusters" / "virgo_ko2017"
    tables = virgo / "table2.dat", f"{virgo}/table3.dat=gc", f"{virgo}/table4.dat=gc"
    said = run("train", *tables, "--label", "S/G", "-o", "virgo.sieve")
    assert "Only gc goes fainter than i = 21 " in said and "One class alone comes from" in said
    run(
        "predict",
        "virgo.sieve",
        virgo / "table3.dat",
        "-o",
        "o.csv",
        "--top",
        30,
        "--list",
        "l.reg",
    )
    assert Path("l.reg").read_text().count("circle") == 30
    run("predict", "virgo.sieve", virgo / "table3.dat", "-o", "o.csv", "--purity", 0.9)
    scored = skysieve.read("o.csv")
    assert not (np.array(scored["sieve_selected"], bool) & (scored["imag"] > 21.15)).any()


def test_from_simulated_clusters_to_the_milky_way(run, data):
    origin = data / "origin"
    hosts = origin / "chen_gnedin_gc" / "labelled.csv"
    scores = json.loads(run("evaluate", hosts, "--json"))["methods"]
    assert scores["blend"]["average_precision"]["value"] >= 0.865
    model = skysieve.train(hosts, exclude="age")
    clusters = model.predict(origin / "mw_gc" / "clusters.csv", intervals=True)
    accreted = clusters["label_callingham2022"] == "accreted"
    assert average_precision_score(accreted, clusters["p_accreted"]) >= 0.95
    tested = ("--test", origin / "mw_gc" / "clusters.csv", "--test-label", "label_callingham2022")
    said = json.loads(run("evaluate", hosts, "--exclude", "age", *tested, "--json"))["methods"]
    assert said["blend"]["average_precision"]["value"] == pytest.approx(
        average_precision_score(accreted, clusters["p_accreted"])
    )
    stars = model.predict(origin / "apogee_inner_galaxy" / "stars.csv")
    assert np.mean(stars["sieve_class"] == "accreted") < 0.05


@pytest.mark.parametrize("name", ["Apogee_data_filtered_1612", "Galah_data_filtered_1061"])
def test_the_chemical_route_uses_no_abundance(run, data, name):
    giants = data / "origin" / "eccentric_giants" / f"{name}.fits"
    said = run("train", giants, "--chemical-labels", "al-fe", "--method", "lvq", "-o", "m")
    assert "proxy" in said and "whose share is" in said
    assert not [each for each in skysieve.load("m").features if "fe" in each.lower()]
