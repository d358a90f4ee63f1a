"""`train` and `evaluate`."""

from typing import Any

from skysieve.api.model import Model
from skysieve.core.errors import SkysieveError
from skysieve.core.files import PathLike, check_outputs
from skysieve.evaluation import comparison
from skysieve.evaluation.results import Evaluation
from skysieve.learners.registry import DEFAULT
from skysieve.model import training
from skysieve.model.display import Displayed
from skysieve.model.labelled import load_labelled
from skysieve.model.options import TrainingOptions, as_list
from skysieve.model.sample import make_sample
from skysieve.validation.held_out import HeldOut


def train(tables: Any, label: str | None = None, *, method: Any = None, **options: Any) -> Model:
    """Learn from labelled rows.

    `tables` is a path, an astropy Table or a DataFrame, or a list of them to stack; a table of one
    class is given as "path=class" or as a (table, class) pair. The other keywords are the options
    of `skysieve train`, such as `target`, `classes`, `features`, `exclude`, `group` and `seed`.
    """
    chosen = TrainingOptions.of(label=label, **options)
    name, *others = as_list(method) or [DEFAULT]
    if others:
        raise SkysieveError("A model has one --method; compare several with `evaluate`.")
    (settings,) = training.settings_for([name], chosen.settings)
    result = training.train(make_sample(load_labelled(tables, chosen), name, chosen, settings))
    return Model(result.model, comparison.of_training(result, chosen))


class Comparison(Displayed):
    """The held-out scores of one or more methods."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        """For each method, each score over all held-out rows."""
        return {
            method: {name: score["value"] for name, score in result.held_out.scores.items()}
            for method, result in self._evaluation.results.items()
        }

    @property
    def held_out(self) -> dict[str, HeldOut]:
        """Each method's held-out predictions, as the functions of `report.figures` take them."""
        return {method: result.held_out for method, result in self._evaluation.results.items()}

    def to_dict(self) -> dict[str, Any]:
        """Every figure, with its spread, as `evaluate --json` prints it."""
        return self._evaluation.to_dict()

    def lines(self) -> list[str]:
        return self._evaluation.lines()

    def report(self, path: PathLike) -> None:
        """Write the HTML report. It explains sources by the first method, fitted to every row."""
        from skysieve.report.pages import write_training_report

        check_outputs([path], self._evaluation.training.labelled.input_names)
        model = training.train(self._evaluation.training).model
        write_training_report(path, model, self._evaluation)


def evaluate(
    tables: Any,
    label: str | None = None,
    *,
    method: Any = None,
    folds: int | None = None,
    test: Any = None,
    test_label: str | None = None,
    **options: Any,
) -> Comparison:
    """Score one or more methods on held-out folds, or on a `test` table. Keywords as in `train`."""
    chosen = TrainingOptions.of(label=label, **options)
    labelled, methods = load_labelled(tables, chosen), as_list(method) or [DEFAULT]
    return Comparison(
        comparison.evaluate(
            labelled, methods, chosen, folds=folds, test=test, test_label=test_label
        )
    )
