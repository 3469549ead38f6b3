"""Finished folds on disk, filed by what produced them, so a changed setting finds none."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Outcome
from weka_compact.storage import atomic
from weka_compact.studies.jobs import Job, short_digest


@dataclass(frozen=True)
class FoldStore:
    folder: Path

    @classmethod
    def within(cls, out: Path) -> "FoldStore":
        """Where a result folder keeps finished folds, whatever their study and settings."""
        return cls(out / "folds")

    def path(self, job: Job, fold: Fold) -> Path:
        return self.folder / short_digest(job.signature) / f"{fold.digest}.npz"

    def load(self, job: Job, fold: Fold) -> Outcome | None:
        """The kept outcome, or None if there is none or it is damaged and must be run again."""
        try:
            with self.path(job, fold).open("rb") as file, np.load(file) as kept:
                facts = json.loads(str(kept["facts"]))
                return Outcome(kept["predicted"], kept["probabilities"], kept.get("margins"), facts)
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
            return None

    def save(self, job: Job, fold: Fold, outcome: Outcome) -> None:
        arrays: dict = {**vars(outcome), "facts": json.dumps(outcome.facts)}
        with atomic(self.path(job, fold)) as scratch, scratch.open("wb") as file:
            np.savez(file, **{name: a for name, a in arrays.items() if a is not None})
