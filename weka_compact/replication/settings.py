"""The settings of a replication: those that the thesis states, and those that we must assume."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from weka_compact import defaults
from weka_compact.bridge.learners import Learner
from weka_compact.bridge.releases import BUNDLED, find_release
from weka_compact.errors import InputError
from weka_compact.models.recipes import Options

_READERS: dict[str, Any] = {
    **dict.fromkeys(("bins", "min-count", "min-documents"), int),
    **dict.fromkeys(("score", "learner", "tokeniser"), str),
    "stratified": {"yes": True, "no": False}.__getitem__,
}


@dataclass(frozen=True)
class Settings:
    """None means "as the corpus or the task requires". `docs/replication.md` has the evidence."""

    seed: int = 1
    weka: str = BUNDLED
    score: str = defaults.SCORE
    bins: int = defaults.BINS
    learner: str | None = None
    min_count: int = defaults.MIN_COUNT
    min_documents: int = defaults.MIN_DOCUMENTS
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
        for learner in (self.learner, self.bow_learner):
            Options(
                self.score, self.bins, self.min_count, self.min_documents, self.tokeniser, learner
            )
        if self.scoring_share is not None and not 0 < self.scoring_share < 1:
            raise InputError("--scoring-share must be between 0 and 1, such as 0.5.")

    def weka_for(self, learner: str | None) -> str:
        """This run's WEKA, or 3.6 if only that has the learner."""
        old = learner and Learner.named(learner).needs_old_weka
        return "3.6" if old and find_release(self.weka).generation != "3.6" else self.weka

    def overlaid(self, options: dict[str, str]) -> "Settings":
        """These settings under an experiment's own, such as `bins=50`."""
        own = {name: text for name, text in options.items() if name not in ("top", "train")}
        changes = {name.replace("-", "_"): _READERS[name](text) for name, text in own.items()}
        return dataclasses.replace(self, **changes)

    def described(self) -> dict[str, Any]:
        """The settings as JSON types, with WEKA named by its version."""
        return {**dataclasses.asdict(self), "weka": find_release(self.weka).version}

    def overrides(self) -> dict[str, Any]:
        """The settings that are not at their defaults."""
        usual = dataclasses.asdict(Settings())
        return {name: value for name, value in vars(self).items() if value != usual[name]}
