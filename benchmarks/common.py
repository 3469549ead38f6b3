"""What the benchmarks share."""

import sys
from collections.abc import Callable, Iterable, Sequence

from weka_compact.cli.console import show
from weka_compact.errors import WekaCompactError
from weka_compact.report.document import Table


def show_table(columns: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    show(Table("", columns, list(rows), left))


def run(main: Callable[..., None]) -> None:
    """Run a benchmark as a command, with errors as one line."""
    import typer

    import data_prep

    try:
        typer.run(main)
    except (WekaCompactError, data_prep.CorpusUnavailable) as error:
        sys.exit(f"Error: {error}")
