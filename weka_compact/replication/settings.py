"""The settings of a replication: those that the thesis states, and those that we must assume."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from weka_compact.bridge.learners import Learner
from weka_compact.bridge.releases import BUNDLED, WekaMissing, find_release
from weka_compact.errors import InputError
from weka_compact.features.base import RareWords
from weka_compact.features.compact import Compact
from weka_compact.text.tokenisers import tokeniser


@dataclass(frozen=True)
class Settings:
    """None means "as the corpus or the task requires". `docs/replication.md` has the evidence."""

    seed: int = 1
    weka: str = BUNDLED
    score: str = "precision"
    bins: int = 25
    learner: str | None = None
    min_count: int = 5
    min_documents: int = 3
    tokeniser: str | None = None
    stratified: bool = False
    scoring_share: float | None = None
    positive_from: int | None = None
    close_gaps: bool = False
    bow_learner: str = "smo-plain"
    bow_counts: bool = False
    stand_in: str | None = None

    def check(self) -> None:
        """Refuse a wrong name or number before any work is done."""
        self.compact()
        if self.tokeniser:
            tokeniser(self.tokeniser)
        if self.scoring_share is not None and not 0 < self.scoring_share < 1:
            raise InputError("--scoring-share must be between 0 and 1, such as 0.5.")
        for name in filter(None, (self.learner, self.bow_learner)):
            Learner.named(name)

    def rare(self) -> RareWords:
        return RareWords(self.min_count, self.min_documents)

    def compact(self) -> Compact:
        return Compact(self.score, self.bins, self.rare())

    def named_learner(self, name: str) -> Learner:
        """The learner on this run's WEKA, or on 3.6 if only that has it."""
        learner = Learner.named(name, self.weka)
        if find_release(self.weka).generation != "3.6" and learner.needs_old_weka:
            learner = Learner(learner.command, "3.6")
            find_release(learner.weka)
        return learner

    def overlaid(self, options: dict[str, str]) -> "Settings":
        """These settings under an experiment's own, such as `bins=50`."""
        readers = {"bins": int, "min-count": int, "min-documents": int, "stratified": "yes".__eq__}
        names = {field.name.replace("_", "-"): field.name for field in dataclasses.fields(self)}
        changes: dict[str, Any] = {
            names[name]: readers.get(name, str)(value)  # type: ignore[operator]
            for name, value in options.items()
            if name in names
        }
        return dataclasses.replace(self, **changes)

    def described(self) -> dict[str, Any]:
        """The settings as JSON types, with WEKA named by its version."""
        try:
            version = find_release(self.weka).version
        except WekaMissing:
            version = self.weka
        return {**dataclasses.asdict(self), "weka": version}

    def overrides(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        defaults = dataclasses.asdict(Settings())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}
