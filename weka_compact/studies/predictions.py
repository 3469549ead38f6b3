"""A job's predictions as a table, one row per test document and fold."""

import numpy as np
import pyarrow as pa

from weka_compact.models.methods import Outcome
from weka_compact.studies.jobs import Job
from weka_compact.text.arrays import strings, take, to_arrow


def prediction_table(job: Job, outcomes: list[Outcome]) -> pa.Table:
    """Columns: fold, document, label, prediction, `p_<class>` for each class, and any margin."""
    documents = np.concatenate([fold.test for fold in job.folds])
    sizes = [len(fold.test) for fold in job.folds]
    classes = strings(job.data.classes)
    probabilities = np.concatenate([outcome.probabilities for outcome in outcomes])
    columns = {
        "fold": to_arrow(np.repeat(np.arange(len(sizes)), sizes)),
        "document": to_arrow(documents),
        "label": take(classes, job.data.labels[documents]),
        "prediction": take(classes, np.concatenate([outcome.predicted for outcome in outcomes])),
    }
    for name, column in zip(job.data.classes, probabilities.T, strict=True):
        columns[f"p_{name}"] = to_arrow(column)
    margins = [outcome.margins for outcome in outcomes if outcome.margins is not None]
    if len(margins) == len(outcomes):
        columns["margin"] = to_arrow(np.concatenate(margins))
    return pa.Table.from_arrays(list(columns.values()), list(columns))
