"""Labelling a table as it streams."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import pyarrow as pa

from weka_compact.files.cells import unique_names
from weka_compact.files.columns import Columns, choose_columns, texts_of
from weka_compact.files.labelled import Say, has_text, quiet
from weka_compact.files.options import Reading
from weka_compact.files.pipes import read_ahead
from weka_compact.files.table import TableFile
from weka_compact.models.coverage import known_words, mostly_unknown, short_advice, too_short
from weka_compact.models.model import Model
from weka_compact.parallel import Progress, cores, in_order
from weka_compact.text.arrays import strings, to_arrow

T = TypeVar("T")
R = TypeVar("R")

_CHECK_EVERY = 8  # chunks; a share of unknown words needs only a sample
_SMALL_BYTES = 100_000  # so a chunk this small is too little to stand for the others


def columns_for(model: Model, table: TableFile, reading: Reading, say: Say, warn: Say) -> Columns:
    """Those that the user names, else those that the model was trained on, else the likeliest."""
    trained_on = tuple(name for name in model.about.get("text_columns", ()) if not name.isdigit())
    text = reading.text or dataclasses.replace(reading, text=trained_on).within(table).text
    columns = choose_columns(table, text, reading.label, need_label=False)
    say(f"{table.name}: text from {' + '.join(map(repr, columns.text))}.")
    if len(columns.text) < len(trained_on):
        warn(f"The model was trained on {' + '.join(map(repr, trained_on))} joined.")
    return columns


def _as_they_come(work: Callable[[T], R], items: Iterable[T], threads: int | None) -> Iterator[R]:
    """As `in_order`, but no result is held back while the next item is waited for."""
    threads = threads or cores()
    pool = ThreadPoolExecutor(threads)
    try:
        begun = (pool.submit(work, item) for item in items)
        for future in chain.from_iterable(read_ahead(begun, threads)):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def predict(
    model: Model,
    table: TableFile,
    reading: Reading,
    say: Say = quiet,
    warn: Say = quiet,
    threads: int | None = None,
    progress: Progress = quiet,
) -> Iterator[pa.RecordBatch]:
    """The table's rows, in order, with `prediction` and `p_<class>` columns added.

    Those are empty in a row that has no text.
    """
    columns = columns_for(model, table, reading, say, warn)
    added = ["prediction", *(f"p_{name}" for name in model.classes)]
    names, classes = unique_names([*table.columns, *added]), strings(model.classes)
    if names[len(table.columns) :] != added:
        warn(f"The input has such columns already, so ours start at {names[len(table.columns)]!r}.")

    single = dataclasses.replace(model.analyser, orders=(1,))

    def label(item: tuple[int, pa.RecordBatch]) -> tuple[pa.RecordBatch, Counter[str]]:
        place, batch = item
        texts = texts_of(batch, columns)
        counts, written = model.count_chunk(texts), has_text(texts)
        features = model.encoder.transform(counts)
        predicted, probabilities = model.classify(features)
        new = [classes.take(to_arrow(predicted, written))]
        new += [to_arrow(column, written) for column in probabilities.T]
        checked = place % _CHECK_EVERY == 0 or texts.nbytes < _SMALL_BYTES
        known, words = known_words(model.encoder, single.count_chunk(texts)) if checked else (0, 0)
        seen = Counter(rows=len(batch), known=known, words=words)
        seen["empty"] = int((~written).sum())
        seen["blind"] = int((written & (abs(features).sum(axis=1) == 0)).sum())
        seen["short"] = int((written & too_short(model, counts)).sum())
        return pa.RecordBatch.from_arrays([*batch.columns, *new], names), seen

    total = Counter[str]()
    each = _as_they_come if table.live else in_order
    for batch, seen in each(label, enumerate(table.batches()), threads):
        total.update(seen)
        progress("Predicting", total["rows"], 0)
        yield batch
    for note in table.notes:
        say(note)
    say(f"Labelled {total['rows'] - total['empty']:,} of {total['rows']:,} rows.")
    if total["empty"]:
        say(f"Left the prediction empty in {total['empty']:,} with no text.")
    if total["blind"]:
        warn(f"In {total['blind']:,} of them no word is known, so the label is only a default.")
    if total["short"]:
        warn(f"In {total['short']:,} of them the text is {short_advice(model)}")
    if warning := mostly_unknown(total["known"], total["words"]):
        warn(warning)
