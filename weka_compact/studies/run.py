"""A study's results beside what they are held to, as its pages see them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from weka_compact.studies.result import Key, Result, Results, done
from weka_compact.studies.verdicts import Judged, Published, judge


@dataclass(frozen=True)
class Run:
    results: Results
    signature: Mapping[str, Any] = field(default_factory=dict)
    published: Sequence[Published] = ()

    @cached_property
    def judged(self) -> list[Judged]:
        return [judge(row, self.results.get(row.key)) for row in self.published]

    def done(self, key: Key) -> Result | None:
        return done(self.results, key)

    def finished(self, keys: Iterable[Key]) -> list[Result]:
        return [result for key in keys if (result := self.done(key))]

    def of_tables(self, source: str, *tables: str) -> list[Result]:
        """Whatever there is for those tables, finished or not."""
        return [r for k, r in self.results.items() if k.source == source and k.table in tables]

    def command(self, *tables: str) -> str:
        """What makes those tables again, where that is known."""
        return ""

    def provenance(self) -> str:
        signature = self.signature
        versions = "weka-compact {weka_compact}, WEKA {weka}, Java {java}".format(
            **signature["versions"]
        )
        machine = "{system}, {cores} cores".format(**signature["machine"])
        changed = ", ".join(f"{name}={value}" for name, value in signature["overrides"].items())
        settings = f"Changed settings: {changed}" if changed else "Default settings"
        if "study" in signature:
            settings = f"Seed {signature['study']['seed']}"
        made = [r.signature for r in self.results.values() if "method" in r.signature]
        stale = sum(each.get("code") != signature.get("code") for each in made)
        older = f" Other code made {stale} of the results; run them again to be current." * bool(
            stale
        )
        return f"Signature {signature['id']}: {versions}. {machine}. {settings}.{older}"
