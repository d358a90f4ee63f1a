"""The audit, which every report carries."""

from typing import TYPE_CHECKING

import numpy as np

from skysieve.model.trained import Trained
from skysieve.report.figures.style import BLUE, TARGET
from skysieve.report.page import Bar, Grid, Items, Section, Text
from skysieve.report.wording import number, short, without_folders

if TYPE_CHECKING:
    from skysieve.model.auditing import Audit, SurveyComparison


def findings_of(model: Trained, audit: "Audit | None" = None) -> list[str]:
    texts = [finding.text for finding in audit.findings] if audit else model.findings
    return [without_folders(text) for text in texts]


def audit_sentence(findings: list[str]) -> str:
    if not findings:
        return "The audit of the labelled sample found no bias or leak."
    count = "one warning" if len(findings) == 1 else f"{len(findings)} warnings"
    lead = findings[0].replace(": ", ". ").split(". ")[0].rstrip(".")
    return f"The audit has {count}{', the first' * (len(findings) > 1)}: {lead}."


def audit_section(model: Trained, audit: "Audit | None" = None) -> Section:
    """Without `audit`, from what the model file keeps."""
    findings = findings_of(model, audit)
    blocks: list[object] = [
        Text(
            "The labelled sample is searched for features that stand in for brightness or copy the "
            "label, for magnitude ranges and tables that hold one class alone, and for duplicates. "
            + ("" if findings else "None was found.")
        )
    ]
    blocks += [Items(findings, warning=True)] if findings else []
    if bins := audit.by_magnitude if audit else _stored_bins(model):
        blocks.append(_magnitudes(model, bins))
    elif not model.recipe.is_origin:
        lack = "no target class" if model.target is None else "no magnitudes"
        blocks.append(Text(f"With {lack}, purity cannot be set against magnitude."))
    if audit and audit.survey:
        blocks += _survey(audit.survey)
    return Section("Audit", blocks)


def _stored_bins(model: Trained) -> list[dict[str, float]]:
    from skysieve.model.auditing import reference_by_magnitude

    return reference_by_magnitude(model.reference, model.target)


def _magnitudes(model: Trained, bins: list[dict[str, float]]) -> Grid:
    def bar(value: float, colour: str) -> Bar:
        return Bar(number(value, ".2f"), float(np.nan_to_num(value)), colour)

    rows = [
        [
            f"{each['bright']:.1f} to {each['faint']:.1f}",
            f"{each['rows']:,}",
            f"{each['targets']:,}",
            bar(each["purity"], TARGET),
            bar(each["completeness"], BLUE),
        ]
        for each in bins
    ]
    name = short(model.classes[model.target or 0])
    return Grid(
        [f"{model.recipe.brightness} (mag)", "Labelled rows", name, "Purity", "Completeness"],
        rows,
        f"Held-out purity and completeness of {name} against magnitude, where each row takes its "
        "most probable class. Judge a candidate by the range in which it lies.",
    )


def _survey(survey: "SurveyComparison") -> list[object]:
    from skysieve.validation.metrics import LABELS

    medians = [
        [
            short(each["name"]),
            *(number(each[side], ".3g") for side in ("sample", "survey")),
            number((each["survey"] - each["sample"]) / (each["spread"] or np.nan), "+.2f"),
            *(number(each[side], ".0%") for side in ("sample_blank", "survey_blank")),
        ]
        for each in survey.features
    ]
    header = ["Feature", "Labelled median", "Survey median", "Shift (σ)"]
    return [
        Grid(
            [*header, "Labelled, blank", "Survey, blank"],
            medians,
            f"The labelled sample beside {without_folders(survey.name)} ({survey.rows:,} rows). "
            "The shift is in standard deviations of the labelled rows.",
        ),
        Grid(
            ["Reweighted to the survey", "Held-out score"],
            [[label, number(survey.scores[name])] for name, label in LABELS.items()],
            "Each labelled row counts as often as the survey has sources like it. That leaves the "
            f"equivalent of {survey.effective_rows:,.0f} labelled rows.",
        ),
    ]
