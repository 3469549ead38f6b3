"""Results go to standard output; messages and progress go to standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from weka_compact.report.document import Table

_SECONDS_BETWEEN_LINES = 10


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"Warning: {message}")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """Aligned plain text, never wrapped or cut. The first `left` columns are left-aligned."""
    lines = [list(columns), *map(list, rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = (
            cell.ljust(width) if i < left else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(line, widths, strict=True))
        )
        print("  ".join(cells).rstrip())


def print_captioned(table: Table) -> None:
    """A report's table, with its caption and notes."""
    print(f"\n{table.caption}")
    print_table(table.columns, (list(map(str, row)) for row in table.rows), table.left)
    for note in table.notes:
        print(note)


@contextmanager
def progress(shown: bool = True) -> Iterator[Callable[[str, int, int], None]]:
    """Yield `report(name, done, total)`: a bar on a terminal, else a line now and then.

    A total of 0 means that it is unknown.
    """
    if not shown:
        yield lambda name, done, total: None
        return
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("starting", total=None)
            yield lambda name, done, total: bar.update(
                task, description=_line(name, done, total), completed=done, total=total or None
            )
        return
    last = time.monotonic()

    def report(name: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(_line(name, done, total))

    yield report


def _line(name: str, done: int, total: int) -> str:
    return f"{name}: {done:,}" + (f" of {total:,}" if total else "")
