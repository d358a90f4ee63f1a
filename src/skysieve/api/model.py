"""`Model` and `load`."""

from typing import TYPE_CHECKING, Any

from skysieve.api.scoring import Summary, explain_one, score_table
from skysieve.core.files import PathLike, check_outputs
from skysieve.model import file
from skysieve.model.display import Displayed
from skysieve.model.explanation import Explanation
from skysieve.model.options import ScoringOptions
from skysieve.model.trained import Trained
from skysieve.tables.wording import called, class_counts

if TYPE_CHECKING:
    from skysieve.evaluation.results import Evaluation


class Model(Displayed):
    """A trained model, from `skysieve.train` or `skysieve.load`."""

    def __init__(self, trained: Trained, evaluation: "Evaluation | None" = None) -> None:
        self._trained, self._evaluation = trained, evaluation

    @property
    def method(self) -> str:
        return self._trained.method

    @property
    def classes(self) -> tuple[str, ...]:
        return self._trained.classes

    @property
    def target(self) -> str | None:
        return None if self._trained.target is None else self.classes[self._trained.target]

    @property
    def features(self) -> tuple[str, ...]:
        return self._trained.recipe.names

    @property
    def scores(self) -> dict[str, float]:
        """The held-out scores that training measured."""
        return {name: score["value"] for name, score in self._trained.scores.items()}

    def predict(
        self,
        table: Any,
        *,
        list: PathLike | None = None,
        report: PathLike | None = None,
        **options: Any,
    ) -> Any:
        """`table` with `sieve_class`, a `p_<class>` for each class and `sieve_flags` added.

        The keywords are the options of `skysieve predict`, such as `purity`, `top`, `where`,
        `without`, `shares` and `intervals`. What the command would print is in
        `meta["skysieve"]`. The result is an astropy Table, except that a Dask DataFrame or an
        LSDB catalogue gives a lazy one of its own kind.
        """
        chosen = ScoringOptions.of(**options)
        if hasattr(table, "map_partitions"):
            from skysieve.api.distributed import score_frame

            return score_frame(self._trained, table, chosen, list, report)
        return score_table(self._trained, table, chosen, None, list, report)[0]

    def predict_file(
        self,
        table: Any,
        output: PathLike,
        *,
        list: PathLike | None = None,
        report: PathLike | None = None,
        scheduler: Any = None,
        **options: Any,
    ) -> Summary:
        """As `predict`, but streamed into `output`, so that the table may be of any size.

        `scheduler` shares the work out: "local", or a Dask scheduler's address, cluster or client.
        """
        chosen = ScoringOptions.of(**options)
        if scheduler is not None:
            from skysieve.api.distributed import score_on_cluster

            return score_on_cluster(self._trained, table, chosen, output, list, report, scheduler)
        return score_table(self._trained, table, chosen, output, list, report)[1]

    def explain(
        self, table: Any, id: object = None, *, report: PathLike | None = None, **options: Any
    ) -> Explanation:
        """Why the source with this `id`, or in `row` (from 1), has its probabilities."""
        row = options.pop("row", None)
        return explain_one(self._trained, table, id, row, ScoringOptions.of(**options), report)

    def save(self, path: PathLike) -> None:
        check_outputs([path], self._inputs)
        file.save(self._trained, path)

    def report(self, path: PathLike) -> None:
        """Write the HTML report. That of a loaded model has no labelled sources to show."""
        from skysieve.report.pages import write_training_report

        check_outputs([path], self._inputs)
        write_training_report(path, self._trained, self._evaluation)

    @property
    def _inputs(self) -> tuple[str, ...]:
        return self._evaluation.training.labelled.input_names if self._evaluation else ()

    def lines(self) -> list[str]:
        if self._evaluation:
            return self._evaluation.lines()
        model = self._trained
        counts = ", ".join(class_counts(self.classes, model.counts))
        return [
            f"A {self.method} model, trained on {counts}.",
            *([f"MOCK DATA: {model.mock}"] if model.mock else []),
            f"Features: {', '.join(self.features)}.",
            f"Average precision for {called(self.target or 'all classes')}, by {model.protocol}: "
            f"{self.scores['average_precision']:.3f}.",
            *(f"Audit: {finding}" for finding in model.findings),
        ]


def load(path: PathLike) -> Model:
    """Open a model file. No code in the file is ever run."""
    return Model(file.load(path))
