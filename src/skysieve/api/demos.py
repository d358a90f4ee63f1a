"""`demo`: each job from end to end, on a built-in mock."""

from skysieve.api.display import Written
from skysieve.api.learning import train
from skysieve.core.errors import SkysieveError, suggest
from skysieve.core.files import PathLike, all_or_none, make_folder
from skysieve.simulations.fornax import mock_fornax
from skysieve.simulations.suite import mock_suite
from skysieve.tables.writing import write

JOBS = ("clusters", "origin")
PURITY = 0.9


def demo(
    job: str = "clusters", output: PathLike = "demo", *, seed: int = 0, jobs: int | None = None
) -> Written:
    """Train on a mock, score another, and write the tables, model, list and report to `output`."""
    if job not in JOBS:
        raise SkysieveError(f"There is no demo {job!r}. {suggest(job, JOBS)}")
    folder = make_folder(output)
    if job == "clusters":
        labelled, survey = mock_fornax(seed=seed), mock_fornax(20_000, seed + 1)
        survey = survey[(survey["label"] != "ucd_gc") | (survey["id"] % 3 == 0)]  # rarer
        survey["id"] += len(labelled)
    else:
        stars = mock_suite(14_000, 7, seed)
        unseen = stars["galaxy"] == stars["galaxy"][-1]
        labelled, survey = stars[~unseen], stars[unseen]
    survey.rename_column("label", "true_label")
    names = (
        "labelled.fits",
        "survey.fits",
        "model.sieve",
        "report.html",
        "scored.fits",
        "list.csv",
    )
    paths = {name.split(".")[0]: folder / f"{job}-{name}" for name in names}
    model = train(labelled, "label", seed=seed, jobs=jobs)
    choice = {"purity": PURITY} if job == "clusters" else {"top": 200}
    with all_or_none():
        write(labelled, paths["labelled"])
        write(survey, paths["survey"])
        model.save(paths["model"])
        model.report(paths["report"])
        summary = model.predict_file(
            survey, paths["scored"], list=paths["list"], jobs=jobs, **choice
        )
    written = [f"Wrote {', '.join(path.name for path in paths.values())} in {folder}."]
    return Written(
        folder, (*model.lines(), "", *summary.lines(), "", *written, f"Open {paths['report']}.")
    )
