import html
import re
import subprocess
import sys

import numpy as np
import pytest
from astropy.table import Table

import skysieve
from skysieve.simulations.fornax import mock_fornax
from skysieve.simulations.suite import mock_suite
from skysieve.tables.writing import write

pytestmark = pytest.mark.filterwarnings("error")


def words(path):
    """What a reader sees before any click."""
    page = re.sub(r"<(style|script|template)>.*?</\1>", "", path.read_text("utf-8"), flags=re.S)
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())
    assert not re.search(r"\b(nan|inf|None\b(?! was))\b", text)
    return text


def clouds(rows, classes, features):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    X = rng.normal(size=(rows, features))
    X[:, -1] += 3 * y
    table = Table(X, names=[f"feature{j}" for j in range(features)])
    table["label"] = [f"kind{code:02}" for code in y]
    return table, table.colnames[:-1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    table = mock_fornax(600)
    write(table[table["label"] != "star"], folder / "extended.fits")
    write(table[table["label"] == "star"], folder / "stars.fits")
    write(mock_fornax(500, 1, survey=True), folder / "survey.fits")
    return folder


@pytest.fixture(scope="module")
def model(folder):
    tables = [folder / "extended.fits", folder / "stars.fits"]
    model = skysieve.train(tables, "label", method="gmlvq", survey=folder / "survey.fits")
    model.save(folder / "model.sieve")
    return model


def test_training_report_gives_scores_audit_and_mock_but_no_folder(model, folder, tmp_path):
    model.report(tmp_path / "report.html")
    text = words(tmp_path / "report.html")
    assert text.count("Mock data") == 2
    assert f"finds {model.scores['completeness']:.0%} of the ucd_gc" in text
    assert f"Average precision {model.scores['average_precision']:.3f} ±" in text
    assert "One class alone comes from stars.fits (star)" in text
    for part in ("Relevance for ucd_gc", "against magnitude", "Reweighted to the survey"):
        assert part in text
    assert folder.name not in (tmp_path / "report.html").read_text("utf-8")


def test_a_loaded_model_reports_what_it_keeps(model, folder, tmp_path):
    skysieve.load(folder / "model.sieve").report(tmp_path / "report.html")
    text = words(tmp_path / "report.html")
    assert f"Purity {model.scores['purity']:.3f} ±" in text
    assert "comes from stars.fits" in text and folder.name not in text
    bins = np.array(re.findall(r"to \d+\.\d (\d+) (\d+) \S+ (\d\.\d\d)", text), dtype=float)
    rows, targets, completeness = bins.T
    assert len(bins) > 1 and targets.sum() == (mock_fornax(600)["label"] == "ucd_gc").sum()
    assert (rows >= targets).all()
    overall = np.average(completeness, weights=targets)
    assert overall == pytest.approx(model.scores["completeness"], abs=0.01)


def test_prediction_report_agrees_with_the_scored_table(model, folder, tmp_path):
    path = tmp_path / "report.html"
    scored = model.predict(folder / "survey.fits", top=7, intervals=True, report=path)
    text, best = words(path), scored[np.argmax(scored["p_ucd_gc"] * scored["sieve_selected"])]
    for line in scored.meta["skysieve"]["summary"].splitlines():
        assert line in text or "mock" in line
    numbers = " ".join(f"{best[f'p_ucd_gc{end}']:.3f}" for end in ("", "_low", "_high"))
    assert f"Flags {best['id']} {numbers} {best['sieve_class']} selected" in text
    assert "the 7 selected candidates" in text and "comes from stars.fits" in text
    assert folder.name not in text


def test_prediction_report_needs_no_scikit_learn(model, folder):
    code = (
        "import skysieve, sys;"
        "skysieve.load('model.sieve').predict('survey.fits', top=5, report='report.html');"
        "sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)


@pytest.mark.parametrize("rows", [0, 1, 4])
def test_tables_too_short_to_chart(model, tmp_path, rows):
    model.predict(mock_fornax(50)[:rows], report=tmp_path / "report.html")
    assert f"Scored {rows} row" in words(tmp_path / "report.html")


def test_a_large_table_is_sampled_and_says_so(model, tmp_path):
    model.predict(mock_fornax(100_000, 2, survey=True), report=tmp_path / "report.html")
    assert "a random 4,000 of the 100,000 rows" in words(tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < 3e6


def test_explanation_report(model, folder, tmp_path):
    explanation = model.explain(folder / "survey.fits", row=3, report=tmp_path / "report.html")
    text = words(tmp_path / "report.html")
    assert explanation.lines()[0] in text and "comes from stars.fits" in text
    assert all(f"{each:+.3f}" in text for each in explanation.contributions)


@pytest.mark.parametrize(
    ("classes", "features", "method", "expected"),
    [
        (20, 2, "grlvq", "kind19 feature1 ("),
        (2, 1, "forest", "Random offset"),
        (2, 30, "grlvq", "Grey rows have no explanation"),
    ],
)
def test_any_shape_with_no_target_ids_or_magnitudes(tmp_path, classes, features, method, expected):
    table, names = clouds(200, classes, features)
    model = skysieve.train(table, "label", method=method, features=names)
    model.report(tmp_path / "training.html")
    model.predict(table, report=tmp_path / "scored.html")
    assert expected in words(tmp_path / "training.html")
    assert features < 4 or f"leans most on {names[-1]}" in words(tmp_path / "training.html")
    assert "rank 200" in words(tmp_path / "scored.html")


def test_comparison_on_a_test_table(tmp_path):
    table, names = clouds(300, 2, 2)
    table["label"][250] = "kind01"
    table["feature1"][250] = -3
    options = {"method": ["glvq", "forest"], "features": names, "target": "kind01"}
    comparison = skysieve.evaluate(table[:200], "label", test=table[200:], **options)
    comparison.report(tmp_path / "report.html")
    text = words(tmp_path / "report.html")
    assert f"forest {comparison.scores['forest']['average_precision']:.3f}" in text
    assert "never saw these test rows" in text and "F1 at that threshold" in text
    assert "row 51 " in text.split("Doubtful labels")[1]


def test_origin_reports_set_the_cuts_beside_the_model(tmp_path):
    stars = mock_suite(1200, 3)
    model = skysieve.train(stars, "label", method="glvq")
    model.report(tmp_path / "training.html")
    text = words(tmp_path / "training.html")
    assert "AP of radius" in text and "Toomre diagram, E–L_z plane, [α/Fe]–[Fe/H] plane" in text
    own = " ".join(f"{model.scores[name]:.3f}" for name in ("purity", "completeness", "f1"))
    assert own in text.split("This model")[-1].split("Helmi")[0]

    scored = model.predict(stars, report=tmp_path / "scored.html")
    count = (scored["sieve_class"] == "accreted").sum()
    text = words(tmp_path / "scored.html")
    assert f"most probable class {count:,} 0" in text
    assert all(name in text for name in ("Helmi", "Myeong", "Massari"))


def test_proxy_labels_get_a_banner(data, tmp_path):
    path = data / "origin" / "eccentric_giants" / "Apogee_data_filtered_1612.fits"
    skysieve.train(path, chemical_labels="al-fe", method="glvq").report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert re.search('class="banner"[^<]*proxy[^<]*Al/Fe', page)
