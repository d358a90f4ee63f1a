"""The models on the test galaxies (sections 4.1 and 4.2; Fig. 3, and Tables 3 and 4)."""

from skysieve.papers.sante2024.galaxies import TEST
from skysieve.papers.sante2024.layout import LIST_SCORES, Parts, cell, cells, curves
from skysieve.papers.sante2024.models import RADIUS, Skipped, Study
from skysieve.papers.sante2024.stars import Rows
from skysieve.report.figures.style import new_figure
from skysieve.report.page import Grid, Picture, Section
from skysieve.validation.metrics import defined_mean

INNER_KPC = 5.0
_SCORES = ["Model", "Stars", "Accreted share", "PR-AUC", *LIST_SCORES]


def overall(study: Study) -> Grid:
    stars, rows = study.suite.test, []
    for name, p in study.p.items():
        each = [stars.pr_auc(p, stars.galaxy == code) for code in study.suite.used_for(TEST)]
        listed = cells(stars.list_scores(study.chosen(name)))
        rows.append([name, cell(study.pr_auc[name]), cell(defined_mean(each)), *listed])
    caption = (
        "All the test stars pooled, and the mean of each test galaxy's own PR-AUC. Purity, "
        "completeness and F1 are at the thresholds of Table 3."
    )
    return Grid(["Model", "PR-AUC", "Mean by galaxy", *LIST_SCORES], rows, caption)


def comparison(study: Study) -> Parts:
    figure, ax = new_figure(size=(5.6, 4.6))
    curves(ax, study.suite.test, study.p)
    caption = "Every model on the test galaxies. AP, the average precision, is the paper's PR-AUC."
    yield Section("Figure 3: Precision and recall", [Picture(figure, caption), overall(study)])


def thresholds(study: Study) -> Parts:
    stars, rows = study.suite.validation, []
    for name, fit in study.fits.items():
        f1 = stars.list_scores(fit.on_validation >= fit.threshold)["f1"]
        scores = map(cell, (fit.threshold, f1, stars.pr_auc(fit.on_validation)))
        rows.append([name, *scores, ", ".join(fit.features)])
    header = ["Model", "Threshold", "Validation F1", "Validation PR-AUC", "Features"]
    caption = (
        "Each threshold gives the highest F1 on the validation stars of the training galaxies."
    )
    yield Section("Table 3: Thresholds", [Grid(header, rows, caption)])


def each_galaxy(study: Study) -> Parts:
    rows = [
        [galaxy.name, *row]
        for code, galaxy in study.suite.used_for(TEST).items()
        for row in _rows(study, study.suite.test.galaxy == code)
    ]
    caption = "At the thresholds of Table 3. Chance gives a PR-AUC equal to the accreted share."
    yield Section("Table 4: Each test galaxy", [Grid(["Galaxy", *_SCORES], rows, caption)])


def by_radius(study: Study) -> Parts:
    title, stars = f"Inside and outside {INNER_KPC:g} kpc", study.suite.test
    if RADIUS not in study.fits:
        yield Skipped(f"the scores {title.lower()}", "they need x, y and z")
        return
    r, rows = stars.columns["r"], []
    for zone, inside in {"Inside": r < INNER_KPC, "Outside": r >= INNER_KPC}.items():
        for name, row in zip(study.fits, _rows(study, inside), strict=True):
            missed = stars.real & ~study.chosen(name)
            rows.append([zone, *row, cell(stars.share(inside, missed))])
    caption = "The last column is the share of a model's missed accreted stars that lie there."
    yield Section(title, [Grid(["Zone", *_SCORES, "Share of misses"], rows, caption)])


def _rows(study: Study, rows: Rows) -> list[list[object]]:
    stars = study.suite.test
    common = [len(stars.real[rows]), cell(stars.share(stars.real, rows))]
    return [
        [
            *(name, *common),
            cell(stars.pr_auc(p, rows)),
            *cells(stars.list_scores(study.chosen(name), rows)),
        ]
        for name, p in study.p.items()
    ]
