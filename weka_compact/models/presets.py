"""The presets, and a user's changes to them."""

from dataclasses import dataclass
from typing import Any

from weka_compact.bridge.learners import Learner
from weka_compact.errors import InputError, unknown_name
from weka_compact.features.base import RareWords
from weka_compact.features.compact import Compact
from weka_compact.features.plus import Plus
from weka_compact.models.methods import Supervised, thesis_learner
from weka_compact.text.counts import Analyser
from weka_compact.text.tokenisers import tokeniser

# Accuracy has stopped improving by this many rows; `docs/speed.md` has the measurement.
LEARNER_ROWS = 10_000
PRESETS = ("thesis", "plus")
PLUS_LEARNER = "weka.classifiers.functions.Logistic -R 25"
UNORDERED = "If they are ratings, list them from worst to best with --order."


def _plus_learner(classes: int) -> str:
    """Logistic's default optimiser needs the square of its weights in memory, so many classes get
    conjugate gradients."""
    return PLUS_LEARNER if classes <= 6 else f"{PLUS_LEARNER} -C -M 100"


@dataclass(frozen=True)
class Recipe:
    """None means the preset's own choice. Score, bins and the rare-word rule are the thesis's."""

    preset: str = "thesis"
    score: str | None = None
    bins: int | None = None
    min_count: int | None = None
    min_documents: int | None = None
    tokeniser: str | None = None
    learner: str | None = None

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise unknown_name("preset", self.preset, PRESETS)
        self.compact()
        tokeniser(self.analyser().tokeniser)
        if self.learner:
            Learner.named(self.learner)

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def rare(self) -> RareWords:
        return RareWords(**self._given("min_count", "min_documents"))

    def compact(self) -> Compact:
        return Compact(**self._given("score", "bins"), rare=self.rare())

    def analyser(self) -> Analyser:
        if self.preset == "plus":
            return Analyser(self.tokeniser or "punctuation", (1, 2, 3), negation=True)
        return Analyser(self.tokeniser or "unicode")

    def method(self, classes: int, ordered: bool) -> Supervised:
        if self.preset == "plus":
            for name in self._given("score", "bins", "min_count", "min_documents"):
                option = name.replace("_", "-")
                raise InputError(f"--{option} belongs to the thesis preset. Plus sets its own.")
            learner = Learner.named(self.learner or _plus_learner(classes))
            return Supervised(Plus(), learner, least_squares=ordered and classes > 2)
        if classes > 2 and not ordered:
            raise InputError(
                f"The thesis preset cannot score words for {classes} unordered labels: it needs "
                f"two, or ratings. {UNORDERED} Otherwise use --preset plus."
            )
        return Supervised(self.compact(), Learner.named(self.learner or thesis_learner(classes)))
