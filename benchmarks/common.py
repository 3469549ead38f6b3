"""What the benchmarks share."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from weka_compact.errors import WekaCompactError
from weka_compact.storage import write_text


def kept(path: Path, measure: Callable[[], Any]) -> Any:
    """Measure once and keep the answer, so that a stopped benchmark resumes."""
    if not path.exists():
        write_text(path, json.dumps(measure()))
    return json.loads(path.read_text("utf-8"))


def run(main: Callable[..., None]) -> None:
    """Run a benchmark as a command, with errors as one line."""
    import typer

    import data_prep

    try:
        typer.run(main)
    except (WekaCompactError, data_prep.CorpusUnavailable) as error:
        sys.exit(f"Error: {error}")
