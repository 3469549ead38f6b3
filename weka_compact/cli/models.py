"""`predict`, `lexicon` and `export-model`: using a saved model."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from weka_compact.cli import data_options, options
from weka_compact.cli.console import STANDARD_OUTPUT, progress, say, warn
from weka_compact.errors import InputError
from weka_compact.storage import Output, OutputKind, atomic, check_outputs, writing

if TYPE_CHECKING:
    import pyarrow as pa

    from weka_compact.files.options import Reading

_NOT_CSV = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".gz", ".xz", ".bz2", ".zip")

CsvOut = Annotated[
    Path | None,
    Option("--out", "-o", metavar="FILE", help="The CSV file to write. Default: standard output."),
]


def csv_output(out: Path | None, kind: OutputKind) -> Output:
    """Refuses a name under which other programs would not open CSV."""
    if out and out.suffix.lower() in _NOT_CSV:
        raise InputError(f"This writes plain CSV, so name the file {out.with_suffix('.csv')}.")
    return None if str(out) == "-" else out, kind


def write_rows(out: Path | None, batches: "Iterable[pa.RecordBatch]") -> None:
    """Write CSV to a file, atomically, or else to standard output as it comes."""
    from weka_compact.files.output import write_csv

    if out is None or str(out) == "-":
        with writing(STANDARD_OUTPUT):
            write_csv(sys.stdout.buffer, batches)
        return
    with atomic(out) as scratch, scratch.open("wb") as sink:
        write_csv(sink, batches)
    say(f"Wrote {out}.")


@options.grouped(reading=data_options.reading_text)
def predict(
    model_file: data_options.ModelFile,
    file: Annotated[
        Path, Argument(metavar="[FILE]", help="The texts to label. Default: standard input.")
    ] = Path("-"),
    out: CsvOut = None,
    jobs: options.Jobs = None,
    heap: options.Heap = None,
    *,
    reading: "Reading",
) -> None:
    """Label each row of a file, keeping its columns and order."""
    from weka_compact.bridge.warm_up import warm_up

    warm_up(brief=True)
    from weka_compact.files.output import PREDICTIONS_FILE
    from weka_compact.models.file import load
    from weka_compact.workflows import predict as prediction

    check_outputs([csv_output(out, PREDICTIONS_FILE)], [model_file, file])
    model, table = load(model_file), reading.open(file)
    with progress(shown=out is not None or not sys.stdout.isatty()) as report:
        write_rows(out, prediction.predict(model, table, reading, say, warn, jobs, report))


def lexicon(model_file: data_options.ModelFile, out: CsvOut = None) -> None:
    """List a model's words with their scores and counts, highest score first, as CSV."""
    from weka_compact.files.output import LEXICON_FILE
    from weka_compact.models.explanation import lexicon_table
    from weka_compact.models.file import load

    check_outputs([csv_output(out, LEXICON_FILE)], [model_file])
    write_rows(out, lexicon_table(load(model_file)).to_batches())


def export_model(
    model_file: data_options.ModelFile,
    out: Annotated[
        Path, Option("--out", "-o", metavar="NAME", help="Write NAME.model and NAME.arff.")
    ],
    heap: options.Heap = None,
) -> None:
    """Export a model's learner and its ARFF header, for WEKA's Explorer."""
    from weka_compact.models.explorer import explorer_files, explorer_outputs, export_for_explorer
    from weka_compact.models.file import load

    files = explorer_files(out)
    check_outputs(explorer_outputs(*files), [model_file])
    export_for_explorer(load(model_file), *files)
    say(f"Wrote {files[0]} and {files[1]}.")
