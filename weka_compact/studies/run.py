"""A result folder as the report sees it, and the commands that fill it."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from weka_compact.replication.gaudette.experiments import thesis_experiments
from weka_compact.replication.published import ADAPTATION_PAPER, Key
from weka_compact.studies.experiment import Cell
from weka_compact.studies.result import Result
from weka_compact.studies.verdicts import Judged, judge_all


@dataclass(frozen=True)
class Run:
    results: Mapping[Key, Result]
    signature: Mapping[str, Any]

    @cached_property
    def judged(self) -> list[Judged]:
        return judge_all(self.results)

    def done(self, key: Key) -> Result | None:
        result = self.results.get(key)
        return result if result and result.state == "done" else None

    def of_tables(self, source: str, *tables: str) -> list[Result]:
        """Whatever the folder holds for those tables, finished or not."""
        return [r for k, r in self.results.items() if k.source == source and k.table in tables]

    def command(self, *tables: str) -> str:
        """What makes those tables again, with this run's settings and as many folds."""
        words = ["weka-compact", "reproduce", *tables, *self._effort(tables)]
        for name, value in self.signature["overrides"].items():
            jar = name == "weka" and value not in ("3.6", "3.9")
            words.append("--weka-jar" if jar else f"--{name.replace('_', '-')}")
            if value is not True:
                words.append(str(value))
        return shlex.join(words)

    def _effort(self, tables: tuple[str, ...]) -> list[str]:
        """--full and --repeats are not settings, so they are read from the fold counts."""
        ran = [
            (cell, result.folds // cell.design.folds)
            for cell in thesis_experiments()
            if isinstance(cell, Cell) and cell.key.table in tables
            if (result := self.done(cell.key))
        ]
        unusual = [
            (cell, rounds)
            for cell, rounds in ran
            if rounds
            != (cell.design.repeats if cell.default_repeats is None else cell.default_repeats)
        ]
        asked = [rounds for cell, rounds in unusual if rounds != cell.design.repeats]
        asked += [
            result.folds
            for result in self.of_tables(ADAPTATION_PAPER, *tables)
            if 0 < result.folds != result.paper_folds
        ]
        if not asked:
            return ["--full"] if unusual else []
        waited = any(cell.default_repeats == 0 for cell, _ in unusual)
        return [*(["--full"] if waited else []), "--repeats", str(max(asked))]


def method_name(key: Key) -> str:
    return f"{key.method} {key.setting}".strip()


def caveats(results: Iterable[Result]) -> list[str]:
    """Each stand-in, failure and reason for not running among those results, once."""
    notes = []
    for result in results:
        if result.state == "failed":
            notes.append(f"failed ({result.key.name}): {result.note}")
        elif result.state != "done":
            notes.append(f"{result.state}: {result.note}")
        elif result.other_data:
            notes.append(f"Stand-in: {result.note}")
    return list(dict.fromkeys(notes))
