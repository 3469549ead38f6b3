"""A result folder. `docs/replication.md` describes its files.

Runs with the same settings add up in one folder. Each result is written as soon as it is known, so
a folder whose run was killed still holds all that finished.
"""

import csv
import io
import json
import math
import platform
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from weka_compact import __version__
from weka_compact.errors import InputError
from weka_compact.parallel import cores
from weka_compact.replication.gaudette.derived import with_derived
from weka_compact.replication.published import Key
from weka_compact.replication.settings import Settings
from weka_compact.storage import atomic, write_text
from weka_compact.studies.comparison import comparisons
from weka_compact.studies.jobs import short_digest
from weka_compact.studies.result import Result
from weka_compact.studies.store import FoldStore
from weka_compact.studies.verdicts import judge_all

FORMAT = 1


@dataclass(frozen=True)
class ResultFolder:
    path: Path
    signature: dict[str, Any]

    @classmethod
    def create(cls, path: Path, settings: Settings, java: str) -> "ResultFolder":
        """Make these settings the folder's current ones."""
        if (path / "signature.json").exists():
            cls.open(path)  # refuses a folder of a later format
        libraries = {name: version(name) for name in ("numpy", "scipy", "pyarrow", "jpype1")}
        signature = {
            "format": FORMAT,
            "id": short_digest([__version__, settings.described()]),
            "settings": settings.described(),
            "overrides": settings.overrides(),
            "versions": {
                "weka_compact": __version__,
                "weka": settings.described()["weka"],
                "java": java,
                "python": platform.python_version(),
                **libraries,
            },
            "machine": {"system": f"{platform.system()} {platform.machine()}", "cores": cores()},
        }
        folder = cls(path, signature)
        folder.write_tables()
        return folder

    @classmethod
    def open(cls, path: Path) -> "ResultFolder":
        try:
            signature = json.loads((path / "signature.json").read_text("utf-8"))
            newer = signature["format"] > FORMAT
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{path} is not a result folder: it has no readable signature.json. Make one with "
                "`weka-compact reproduce --out DIR`, in a new or empty folder."
            ) from None
        if newer:
            raise InputError(f"{path} was written by a later weka-compact. Upgrade to open it.")
        return cls(path, signature)

    def _file(self, kind: str, key: Key, suffix: str) -> Path:
        return self.path / kind / self.signature["id"] / f"{key.slug}{suffix}"

    def save(self, result: Result, predictions: pa.Table | None = None) -> None:
        """Keep a result. One that could not run never replaces one that did."""
        file = self._file("experiments", result.key, ".json")
        earlier = _read(file)
        if result.state in ("no-data", "not-run") and earlier and earlier.state == "done":
            return
        if predictions is not None:
            with atomic(self._file("predictions", result.key, ".csv")) as scratch:
                pyarrow.csv.write_csv(predictions, scratch)
        write_text(file, result.to_json())

    def results(self) -> dict[Key, Result]:
        """All results under the current settings, derived ones included."""
        files = sorted((self.path / "experiments" / self.signature["id"]).glob("*.json"))
        return with_derived({result.key: result for result in filter(None, map(_read, files))})

    def write_tables(self) -> None:
        """Bring signature.json and the CSV files up to date with the results."""
        results = self.results()
        corpora = {
            key.dataset: result.signature["corpus"]
            for key, result in results.items()
            if "corpus" in result.signature
        }
        signature = json.dumps({**self.signature, "corpora": corpora}, indent=2)
        write_text(self.path / "signature.json", signature + "\n")
        self._write_csv(
            "results.csv",
            "metric value ci95 measured measured_ci95 folds verdict gap tolerance note",
            (
                [
                    *(*(p := j.published).key, p.metric, p.value, p.ci95),
                    *(j.measured, j.ci95, j.folds or "", j.verdict, j.gap, j.tolerance, j.note),
                ]
                for j in judge_all(results)
            ),
        )
        self._write_csv(
            "measures.csv",
            "metric measured measured_ci95 folds other_data",
            (
                [*key, metric, e.value, e.ci95, result.folds, result.other_data]
                for key, result in results.items()
                for metric, e in result.measures.items()
            ),
        )
        self._write_csv(
            "comparisons.csv",
            "metric compact bow difference folds p p_corrected times_faster",
            (
                [*c.key, c.metric, c.compact, c.bow, *vars(c.test).values(), c.times_faster]
                for c in comparisons(results)
            ),
        )

    def _write_csv(self, name: str, columns: str, rows: Iterable[Sequence[Any]]) -> None:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*Key._fields, *columns.split()])
        writer.writerows([_cell(value) for value in row] for row in rows)
        write_text(self.path / name, text.getvalue())


def fold_store(path: Path) -> FoldStore:
    """Where a result folder keeps finished folds, whatever their settings."""
    return FoldStore(path / "folds")


def _read(file: Path) -> Result | None:
    """A result, or None if it is missing or damaged: its rows are then `not-run`."""
    try:
        return Result.from_json(file.read_text("utf-8"))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.6g}"
    return value
