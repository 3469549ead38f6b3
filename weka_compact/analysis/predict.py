"""Labelling a table as it streams."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from weka_compact.analysis.coverage import known_words, mostly_unknown
from weka_compact.analysis.source import Progress, Reading, Say, has_text, quiet
from weka_compact.files.cells import unique_names
from weka_compact.files.columns import choose_columns, texts_of
from weka_compact.files.table import Table
from weka_compact.models.model import Model
from weka_compact.parallel import in_order
from weka_compact.text.arrays import strings, to_arrow

_CHECK_EVERY = 8  # chunks; a share of unknown words needs only a sample


def predict(
    model: Model,
    table: Table,
    reading: Reading,
    say: Say = quiet,
    warn: Say = quiet,
    threads: int | None = None,
    progress: Progress = quiet,
) -> Iterator[pa.RecordBatch]:
    """The table's rows, in order, with `prediction` and `p_<class>` columns added.

    Those are empty in a row that has no text.
    """
    trained_on = tuple(name for name in model.about.get("text_columns", ()) if not name.isdigit())
    text = reading.text or dataclasses.replace(reading, text=trained_on).within(table).text
    columns = choose_columns(table, text, need_label=False)
    say(f"{table.name}: text from {' + '.join(map(repr, columns.text))}.")
    if len(columns.text) < len(trained_on):
        warn(f"The model was trained on {' + '.join(map(repr, trained_on))} joined.")
    added = ["prediction", *(f"p_{name}" for name in model.classes)]
    names, classes = unique_names([*table.columns, *added]), strings(model.classes)
    if names[len(table.columns) :] != added:
        warn(f"The input has such columns already, so ours start at {names[len(table.columns)]!r}.")

    def label(item: tuple[int, pa.RecordBatch]) -> tuple[pa.RecordBatch, np.ndarray | int]:
        place, batch = item
        texts = texts_of(batch, columns)
        counts, written = model.analyser.count_chunk(texts), has_text(texts)
        predicted, probabilities = model.predict(counts)
        new = [classes.take(to_arrow(predicted, written))]
        new += [to_arrow(column, written) for column in probabilities.T]
        known = 0 if place % _CHECK_EVERY else known_words(model.encoder, counts)
        return pa.RecordBatch.from_arrays([*batch.columns, *new], names), known

    rows = empty = 0
    words = np.zeros(2, int)
    for batch, known in in_order(label, enumerate(table.batches()), threads):
        rows, empty = rows + len(batch), empty + batch.column(len(table.columns)).null_count
        words += known
        progress("Predicting", rows, 0)
        yield batch
    for note in table.notes:
        say(note)
    say(f"Labelled {rows - empty:,} of {rows:,} rows.")
    if empty:
        say(f"{empty:,} with no text {'have' if empty > 1 else 'has'} an empty prediction.")
    if warning := mostly_unknown(*words):
        warn(warning)
