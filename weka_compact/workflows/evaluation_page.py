"""An evaluation as a page and as JSON."""

import dataclasses
from typing import Any

import numpy as np
import pyarrow as pa

from weka_compact.formatting import number, without_nan
from weka_compact.measures.quality import confusion
from weka_compact.report.document import Page, Paragraph, Section, Table
from weka_compact.studies.comparison import compare
from weka_compact.studies.estimates import Estimate
from weka_compact.studies.pages.tables import comparison_table
from weka_compact.studies.result import Result
from weka_compact.studies.run import Run
from weka_compact.text.arrays import to_arrow, to_numpy
from weka_compact.workflows.evaluate import Evaluation, positions

_MISTAKES = 20
_EXCERPT = 400
_REPORTED = {"accuracy": "accuracy", "auc": "fair-auc", "mse": "mse", "mae": "mae"}


def _reported(result: Result) -> dict[str, Estimate]:
    """`evaluate` has one AUC for each method, which is the fair one."""
    return {name: found for name, measure in _REPORTED.items() if (found := result.get(measure))}


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    """A value or interval that is undefined is null."""
    results = [
        {"method": method, "metric": metric, "value": e.value, "ci95": e.ci95}
        for method, result in evaluation.results.items()
        for metric, e in _reported(result).items()
    ]
    return without_nan({"documents": len(evaluation.dataset.training.labels), "results": results})


def tables(evaluation: Evaluation) -> list[Table]:
    return [_measures(evaluation), _differences(evaluation), *_classes(evaluation)]


def page(evaluation: Evaluation) -> Page:
    task = evaluation.dataset.training.task
    facts = [
        line for part in evaluation.dataset.training.parts for line in part.file.describe(task)
    ]
    notes = [*evaluation.dataset.training.notes, *evaluation.notes]
    notes += [
        f"The data's digest is {evaluation.dataset.digest}.",
        Run({}, evaluation.signature).provenance(),
    ]
    wrong = [
        [str(row["row"]), row["label"], row["prediction"], _excerpt(row["text"])]
        for row in _first_round(evaluation).slice(0, _MISTAKES).to_pylist()
        if row["label"] != row["prediction"]
    ]
    columns = "row", "label", "prediction", "text"
    mistakes = Table(f"The worst mistakes of {_subject(evaluation)}", columns, wrong, 4, prose=True)
    return Page(
        evaluation.study.title,
        [
            *(Paragraph(warning, lead="Warning.") for warning in evaluation.warnings),
            Section("Results", [*tables(evaluation), *([mistakes] if wrong else [])]),
            Section("Data", [Paragraph(line) for line in (*facts, *notes)]),
        ],
        task.describe(),
    )


def _first_round(evaluation: Evaluation) -> pa.Table:
    """Predictions in which each document stands once."""
    table = evaluation.predictions
    if "round" not in table.column_names:
        return table
    return table.take(to_arrow(np.flatnonzero(to_numpy(table["round"].combine_chunks()) == 1)))


def _subject(evaluation: Evaluation) -> str:
    rounds = "round" in evaluation.predictions.column_names
    return f"{evaluation.study.baseline}{', in the first round' * rounds}"


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"


def _measures(evaluation: Evaluation) -> Table:
    main, test = (
        evaluation.results[str(evaluation.study.baseline)],
        evaluation.dataset.training.test,
    )
    metrics = list(_reported(main))
    rows = [
        [method, *map(str, _reported(result).values())]
        for method, result in evaluation.results.items()
    ]
    size = len(evaluation.dataset.training.labels)
    how = f"{main.folds} folds of {size:,} documents"
    if test:
        how = f"Trained on {size:,} documents and tested on {len(test):,}"
    notes = [
        "; ".join(f"{e.recipe.name}: {e.recipe.summary}" for e in evaluation.study.experiments)
        + "."
    ]
    if "mse" in metrics:
        notes.append("mse and mae are errors in steps of the scale, so lower is better.")
    if "mse" in metrics and "plus" in evaluation.results:
        notes.append("On ratings, plus aims at the least mse, which can cost exact accuracy.")
    return Table(f"{how}, with 95% intervals", ["method", *metrics], rows, notes=notes)


def _differences(evaluation: Evaluation) -> Table:
    main = evaluation.results[str(evaluation.study.baseline)]
    found = [
        dataclasses.replace(compare(main, other, _REPORTED[name]), measure=name)
        for other in evaluation.results.values()
        if other is not main
        for name in (_reported(main) if main.folds > 1 else ["accuracy"])
    ]
    return comparison_table("Significance", found)


def _classes(evaluation: Evaluation) -> list[Table]:
    classes = evaluation.dataset.training.task.classes
    truth, predicted = positions(_first_round(evaluation), classes)
    matrix = confusion(truth, predicted, len(classes), len(classes))
    used = np.flatnonzero(matrix.sum(axis=0) + matrix.sum(axis=1))
    names = [classes[position] for position in used]
    matrix = matrix[np.ix_(used, used)]
    with np.errstate(invalid="ignore"):
        precision, recall = (matrix.diagonal() / matrix.sum(axis=axis) for axis in (0, 1))
    return [
        Table(
            f"Confusion matrix of {_subject(evaluation)}: labels down, predictions across",
            ["label", *names],
            [[name, *map(str, row)] for name, row in zip(names, matrix, strict=True)],
        ),
        Table(
            f"Per class, for {_subject(evaluation)}",
            ["class", "precision", "recall", "tested"],
            [
                [name, number(p) or "-", number(r) or "-", str(size)]
                for name, p, r, size in zip(
                    names, precision, recall, matrix.sum(axis=1), strict=True
                )
            ],
        ),
    ]
