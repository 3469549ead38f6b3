"""Parquet."""

from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from weka_compact.files.cells import BATCH_BYTES, Batches, as_text, unique_names
from weka_compact.text.arrays import strings

_MAX_BATCH_ROWS = 20_000  # repeated texts are stored once, so a file's size can understate them


def read_parquet(path: Path) -> Batches:
    with (
        path.open("rb") as stream,
        ParquetFile(stream, buffer_size=BATCH_BYTES, pre_buffer=False) as file,
    ):
        about = file.metadata
        size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        rows = min(BATCH_BYTES * about.num_rows // max(size, 1) + 1, _MAX_BATCH_ROWS)
        names = unique_names(file.schema_arrow.names)
        for batch in file.iter_batches(rows, use_threads=False):
            yield pa.RecordBatch.from_arrays([_as_strings(cells) for cells in batch.columns], names)


def _as_strings(cells: pa.Array) -> pa.StringArray:
    try:
        return cells.cast(pa.string()).fill_null(strings([""])[0])
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, structures and images
        return strings([as_text(value) for value in cells.to_pylist()])
