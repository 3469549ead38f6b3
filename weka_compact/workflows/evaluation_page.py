"""An evaluation as a page and as JSON."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from weka_compact.formatting import number, without_nan
from weka_compact.measures.detection import Curve
from weka_compact.measures.quality import confusion
from weka_compact.report.document import Figure, Page, Paragraph, Section, Table
from weka_compact.studies.comparison import compare
from weka_compact.studies.estimates import Estimate
from weka_compact.studies.pages.tables import comparison_table
from weka_compact.studies.result import Result
from weka_compact.studies.run import Run
from weka_compact.workflows.evaluate import Evaluation
from weka_compact.workflows.evaluation_measures import BALANCED, OWN_UNITS, PRECISION, positions
from weka_compact.workflows.evaluation_rows import first_round, worst_first

_MISTAKES = 20
_EXCERPT = 400
_RECALLS = 0.5, 0.8, 0.9, 0.95
_REPORTED = {
    name: "fair-auc" if name == "auc" else name
    for name in ("accuracy", BALANCED, "auc", PRECISION, "mse", "mae", *OWN_UNITS)
}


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
    training = evaluation.dataset.training
    found = {"documents": len(training.labels), "results": results, "judged_by": evaluation.measure}
    if evaluation.rankings:
        found["rarer_class"] = _rare(evaluation)
    return without_nan(found)


def tables(evaluation: Evaluation) -> list[Table]:
    found = [_measures(evaluation), _differences(evaluation), *_classes(evaluation)]
    trades = evaluation.dataset.training.imbalanced and _has_curves(evaluation)
    return [*found, _trades(evaluation)] if trades else found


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
    worst = worst_first(first_round(evaluation.predictions), evaluation.dataset.training, _MISTAKES)
    wrong = [
        [str(row["row"]), row["label"], row["prediction"], _excerpt(row["text"])]
        for row in worst.to_pylist()
        if row["label"] != row["prediction"]
    ]
    columns = "row", "label", "prediction", "text"
    mistakes = Table(f"The worst mistakes of {_subject(evaluation)}", columns, wrong, 4, prose=True)
    return Page(
        evaluation.study.title,
        [
            *(Paragraph(warning, lead="Warning.") for warning in evaluation.warnings),
            Section(
                "Results",
                [*tables(evaluation), *_figures(evaluation), *([mistakes] if wrong else [])],
            ),
            Section("Data", [Paragraph(line) for line in (*facts, *notes)]),
        ],
        task.describe(),
    )


def _rare(evaluation: Evaluation) -> str:
    training = evaluation.dataset.training
    return training.task.classes[training.rarest]


def _has_curves(evaluation: Evaluation) -> bool:
    """A test file may have nothing of the rarer class."""
    return any(ranking.wanted.any() for ranking in evaluation.rankings.values())


def _figures(evaluation: Evaluation) -> list[Figure]:
    if not _has_curves(evaluation):
        return []
    from weka_compact.workflows.evaluation_plots import rare_class_figure

    return [rare_class_figure(evaluation.rankings, _rare(evaluation))]


def _trades(evaluation: Evaluation) -> Table:
    rows = []
    for method, ranking in evaluation.rankings.items():
        curve = Curve.of(ranking.wanted, ranking.scores)
        rows.append([method, *map(number, curve.precision[curve.recall.searchsorted(_RECALLS)])])
    caption = f"Precision for {_rare(evaluation)!r}, under the threshold that gives each recall"
    return Table(caption, ["method", *(f"recall {recall}" for recall in _RECALLS)], rows)


def _subject(evaluation: Evaluation) -> str:
    rounds = len(first_round(evaluation.predictions)) < len(evaluation.predictions)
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
    if PRECISION in metrics:
        notes.append(f"{PRECISION} is for the rarer class, {_rare(evaluation)!r}.")
    if evaluation.measure in (PRECISION, BALANCED):
        notes.append(f"The classes are imbalanced, so judge by {evaluation.measure}.")
    if "mse" in metrics:
        notes += _rating_notes(evaluation, own_units=bool(OWN_UNITS.keys() & metrics))
    return Table(f"{how}, with 95% intervals", ["method", *metrics], rows, notes=notes)


def _rating_notes(evaluation: Evaluation, own_units: bool) -> Iterator[str]:
    yield "mse and mae are errors in steps of the scale, so lower is better."
    classes = evaluation.dataset.training.task.classes
    if own_units:
        yield f"The own-units errors are in the file's ratings, from {classes[0]} to {classes[-1]}."
    recipes = (experiment.recipe for experiment in evaluation.study.experiments)
    if expecting := [r.name for r in recipes if r.method(len(classes)).least_squares]:
        yield (
            f"The expected rating is predicted by {' and '.join(expecting)}. It aims at the least "
            "mse; --rating likeliest aims at accuracy."
        )


def _differences(evaluation: Evaluation) -> Table:
    main, leading = evaluation.results[str(evaluation.study.baseline)], evaluation.measure
    names = [n for n in _reported(main) if n not in OWN_UNITS] if main.folds > 1 else ["accuracy"]
    if leading in (PRECISION, BALANCED):
        names = [*dict.fromkeys([leading, *names])]
    found = [
        dataclasses.replace(compare(main, other, _REPORTED[name]), measure=name)
        for other in evaluation.results.values()
        if other is not main
        for name in names
    ]
    other = f"For {leading}, it is a z-test of the two bootstrap intervals, which is cautious."
    return comparison_table("Significance", found, [other] * (main.folds == 1 < len(names)))


def _classes(evaluation: Evaluation) -> list[Table]:
    classes = evaluation.dataset.training.task.classes
    truth, predicted = positions(first_round(evaluation.predictions), classes)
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
