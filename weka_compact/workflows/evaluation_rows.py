"""An evaluation's predictions beside the user's own rows, worst mistakes first."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from weka_compact.files.cells import unique_names
from weka_compact.files.columns import texts_of
from weka_compact.files.labelled import Examples
from weka_compact.text.arrays import to_arrow
from weka_compact.workflows.evaluation_measures import column, positions
from weka_compact.workflows.training_set import TrainingSet


def first_round(table: pa.Table) -> pa.Table:
    """Predictions in which each document stands once."""
    return table.slice(0, np.count_nonzero(np.bincount(column(table, "document"))))


def worst_first(table: pa.Table, training: TrainingSet, limit: int | None = None) -> pa.Table:
    """The first `limit`, each with its row's number, its other columns, and last its text."""
    classes = training.task.classes
    truth, predicted = positions(table, classes)
    chances = np.array([column(table, f"p_{name}") for name in classes])
    distance = np.abs(truth - predicted) if training.ordered else truth != predicted
    order = np.lexsort((chances[truth, np.arange(len(truth))], -distance.astype(int)))[:limit]
    if (size := len(first_round(table))) < len(table):
        table = table.append_column("round", to_arrow(np.arange(len(table)) // size + 1))
    table = table.take(to_arrow(order))
    documents = column(table, "document")
    rows = np.concatenate([examples.rows + 1 for examples in training.parts])
    table = table.drop_columns("document").add_column(0, "row", to_arrow(rows[documents]))

    distinct, places = np.unique(documents, return_inverse=True)
    own = _own_rows(training.parts, distinct).take(to_arrow(places))
    taken = [*table.column_names, "text"]
    names = unique_names([*taken, *own.column_names[1:]])[len(taken) :]
    columns = [*table.columns, *own.columns[1:], own.column(0)]
    return pa.Table.from_arrays(columns, [*table.column_names, *names, "text"])


def _own_rows(parts: list[Examples], documents: np.ndarray) -> pa.Table:
    """The texts of ascending documents, then every column that holds neither text nor label."""
    starts = np.cumsum([0, *map(len, parts)])
    each = np.split(documents, documents.searchsorted(starts[1:-1]))
    tables = [
        table
        for part, own, start in zip(parts, each, starts, strict=False)
        if len(own)
        for table in _rows_of(part, part.rows[own - start])
    ]
    return pa.concat_tables(tables, promote_options="default")


def _rows_of(part: Examples, rows: np.ndarray) -> Iterator[pa.Table]:
    columns, start = part.file.columns, 0
    for batch in part.file.batches():
        first, last = rows.searchsorted([start, start + len(batch)])
        kept = batch.take(to_arrow(rows[first:last] - start))
        others = [n for n in batch.schema.names if n not in (*columns.text, columns.label)]
        # No column of a file has an empty name, so the text's cannot clash.
        yield pa.Table.from_arrays(
            [texts_of(kept, columns), *map(kept.column, others)], ["", *others]
        )
        start += len(batch)
