"""The report as a reader meets it, in the system's headless Chromium."""

import shutil

import numpy as np
import pytest
from astropy.table import Table

import skysieve

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
TARGET = "<b>gc$_{$"
FEATURE = '"><u>size</u>'
MARKUP_ID = "</template><script>document.title='run'</script>"
FIRST_ID = 6_917_529_027_641_081_857  # no float tells it from its neighbours
ROWS = 120


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    real = np.arange(ROWS) % 2
    columns = {"id": FIRST_ID + rng.permutation(ROWS), "label": np.where(real, TARGET, "star")}
    columns |= {FEATURE: rng.normal(2 * real), "other": rng.normal(-real)}
    return Table(columns | {"gmag": np.ma.masked_less(rng.uniform(8, 12, ROWS), 8.3)})


@pytest.fixture(scope="module")
def model(table):
    features = [FEATURE, "other", "gmag"]
    return skysieve.train(table, "label", method="gmlvq", target=TARGET, features=features)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the report that a function writes. Any message or further request fails the test."""
    page, path, events = browser.new_page(), tmp_path / "report.html", []
    page.set_default_timeout(15_000)
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda request: events.append(request.url))

    def visit(write):
        write(path)
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert [each for each in events if not each.startswith("data:")] == [path.as_uri()]


def column(page, number):
    listing = page.locator(".listing").first
    return listing.locator(f"tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_sorts_and_filters(visit, model, table):
    page = visit(lambda path: model.predict(table, report=path))
    ids = [str(FIRST_ID + row) for row in range(ROWS)]
    for expected in (ids, ids[::-1]):
        page.get_by_role("button", name="id").click()
        assert column(page, 1) == expected

    page.get_by_role("button", name="g (mag)").click()
    magnitudes = [f"{value:.2f}" for value in np.sort(table["gmag"].compressed())]
    assert column(page, 4) == magnitudes + ["–"] * (ROWS - len(magnitudes))

    page.get_by_role("searchbox").fill(ids[17])
    assert column(page, 1) == [ids[17]]
    page.get_by_role("searchbox").fill("STAR")
    assert column(page, 3) == ["star"] * sum(model.predict(table)["sieve_class"] == "star")


def test_a_row_a_key_or_a_point_opens_the_models_own_explanation(visit, model, table):
    page = visit(model.report)
    panel, rows = page.locator("#explanation"), page.locator(".listing tbody tr")

    def check(id):
        explanation = model.explain(table, id)
        assert panel.locator("h3").inner_text() == id
        assert f"{explanation.probabilities[TARGET]:.3f}" in panel.inner_text()
        pushes = [f"{each:+.3f}" for each in sorted(explanation.contributions, reverse=True)]
        assert panel.locator(".pushes .number").all_inner_texts() == pushes

    rows.nth(5).click()
    check(column(page, 1)[5])
    rows.nth(9).press("Enter")
    check(column(page, 1)[9])
    point = page.locator(".points path").last  # on top, so no other can take the click
    point.click()
    check(point.text_content())
    rows.last.click()
    check(rows.last.locator("td").first.inner_text())


def test_markup_stays_text(visit, model, table):
    named = table.copy()
    named["id"] = [f"{MARKUP_ID}{row}" for row in range(ROWS)]
    page = visit(lambda path: model.predict(named, report=path))
    page.locator(".listing tbody tr").nth(3).click()
    shown = page.locator("#explanation").inner_text()
    assert all(text in shown for text in (MARKUP_ID, TARGET, FEATURE))
    assert TARGET in page.title()
    assert page.locator("b, u").count() == 0 and page.locator("script").count() == 1


def test_print_shows_every_row_within_the_page(visit, model):
    page = visit(model.report)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    hidden = "boxes => boxes.filter(box => box.scrollHeight > box.clientHeight + 1).length"
    assert page.locator(".scroll").evaluate_all(hidden) == 0
