"""An evaluation as a page and as JSON."""

from typing import Any

import numpy as np

from weka_compact.formatting import interval, number, p_value, without_nan
from weka_compact.report.document import Page, Paragraph, Section, Table
from weka_compact.workflows.evaluate import Evaluation

SIGNIFICANT = 0.05
_MISTAKES = 20
_EXCERPT = 400
_METHODS = {
    "compact": "compact: the thesis's features",
    "plus": "plus: --preset plus",
    "bow": "bow: word presence under SMO",
    "majority": "majority: always the commonest class",
}


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    """A value or interval that is undefined is null."""
    results = [
        {"method": method, "metric": metric, "value": e.value, "ci95": e.ci95}
        for method, measures in evaluation.estimates.items()
        for metric, e in measures.items()
    ]
    return without_nan({"documents": len(evaluation.study.labels), "results": results})


def tables(evaluation: Evaluation) -> list[Table]:
    return [_measures(evaluation), _differences(evaluation), *_classes(evaluation)]


def page(evaluation: Evaluation) -> Page:
    study = evaluation.study
    read = [*study.examples, *filter(None, [evaluation.test])]
    facts = [line for examples in read for line in examples.file.describe(study.task)]
    wrong = [
        [str(row["row"]), row["label"], row["prediction"], _excerpt(row["text"])]
        for row in evaluation.predictions().slice(0, _MISTAKES).to_pylist()
        if row["label"] != row["prediction"]
    ]
    columns = "row", "label", "prediction", "text"
    mistakes = Table(f"The worst mistakes of {evaluation.main}", columns, wrong, 4, prose=True)
    return Page(
        f"Evaluation of {', '.join(examples.file.path.name for examples in study.examples)}",
        [
            *(Paragraph(warning, lead="Warning.") for warning in evaluation.warnings),
            Section("Results", [*tables(evaluation), *([mistakes] if wrong else [])]),
            Section("Data", [Paragraph(line) for line in (*facts, *evaluation.notes)]),
        ],
        study.task.describe(),
    )


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"


def _measures(evaluation: Evaluation) -> Table:
    metrics = list(evaluation.estimates[evaluation.main])
    rows = [
        [method, *(interval(found[m].value, found[m].ci95) for m in metrics)]
        for method, found in evaluation.estimates.items()
    ]
    size = len(evaluation.study.labels)
    how = f"{len(evaluation.folds)} folds of {size:,} documents"
    if evaluation.test:
        how = f"Trained on {size:,} documents and tested on {len(evaluation.test):,}"
    notes = ["; ".join(_METHODS[method] for method in evaluation.estimates) + "."]
    if "mse" in metrics:
        notes.append("mse and mae are errors in steps of the scale, so lower is better.")
    if "mse" in metrics and "plus" in evaluation.estimates:
        notes.append("On ratings, plus aims at the least mse, which can cost exact accuracy.")
    return Table(f"{how}, with 95% intervals", ["method", *metrics], rows, notes=notes)


def _differences(evaluation: Evaluation) -> Table:
    paired = len(evaluation.folds) > 1
    rows = []
    for d in evaluation.differences():
        better = (d.difference < 0) == (d.metric in ("mse", "mae"))
        clear = (d.p_corrected if paired else d.p) < SIGNIFICANT
        verdict = "no clear difference" if not clear else "better" if better else "worse"
        p_values = [d.p, d.p_corrected] if paired else [d.p]
        rows.append(
            [d.against, d.metric, verdict, number(d.difference, sign=True), *map(p_value, p_values)]
        )
    columns = ["against", "metric", f"{evaluation.main} is", "by", "p", *["corrected p"] * paired]
    test = "paired t-tests, judged by the corrected one" if paired else "McNemar's test"
    return Table(f"Significance: {test}", columns, rows, left=3)


def _classes(evaluation: Evaluation) -> list[Table]:
    matrix = evaluation.confusion()
    used = np.flatnonzero(matrix.sum(axis=0) + matrix.sum(axis=1))
    names = [evaluation.study.task.classes[position] for position in used]
    matrix = matrix[np.ix_(used, used)]
    with np.errstate(invalid="ignore"):
        precision, recall = (matrix.diagonal() / matrix.sum(axis=axis) for axis in (0, 1))
    return [
        Table(
            f"Confusion matrix of {evaluation.main}: labels down, predictions across",
            ["label", *names],
            [[name, *map(str, row)] for name, row in zip(names, matrix, strict=True)],
        ),
        Table(
            f"Per class, for {evaluation.main}",
            ["class", "precision", "recall", "tested"],
            [
                [name, number(p) or "-", number(r) or "-", str(size)]
                for name, p, r, size in zip(
                    names, precision, recall, matrix.sum(axis=1), strict=True
                )
            ],
        ),
    ]
