"""From a user's files to the labelled documents that `evaluate` and `train` both work on."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from weka_compact.errors import InputError
from weka_compact.files.labelled import Examples, LabelledFile, Say, read_examples
from weka_compact.files.labels import Task
from weka_compact.files.options import Labelling
from weka_compact.files.words import listing, number
from weka_compact.models.recipes import UNORDERED, Recipe, preset_named

IMBALANCED = 3  # times as many documents in the largest class as in the smallest


@dataclass(frozen=True)
class TrainingSet:
    """`extra` documents only score words."""

    task: Task
    examples: list[Examples]
    extra: list[Examples]

    @property
    def ordered(self) -> bool:
        return self.task.kind != "nominal"

    @property
    def labels(self) -> np.ndarray:
        return np.concatenate([examples.labels for examples in self.examples])

    def recipe(self, preset: str | None, changes: dict[str, Any], say: Say) -> Recipe:
        """The preset with the user's changes, unless it cannot learn this task."""
        if preset is None and not self.ordered:
            say(
                f"More than two unordered labels need the plus preset, so that is used. {UNORDERED}"
            )
        recipe = preset_named(preset or ("thesis" if self.ordered else "plus")).changed(**changes)
        recipe.method(len(self.task.classes), self.ordered)
        return recipe

    def imbalance(self) -> str | None:
        """A warning, if accuracy would flatter a model of these documents."""
        sizes = np.bincount(self.labels)
        largest, smallest = sizes.argmax(), np.where(sizes, sizes, np.inf).argmin()
        if sizes[largest] < IMBALANCED * sizes[smallest]:
            return None
        return (
            f"The classes are imbalanced: {sizes[largest]:,} documents are "
            f"{self.task.classes[largest]!r} and {sizes[smallest]:,} are "
            f"{self.task.classes[smallest]!r}. Judge by recall per class, not accuracy alone."
        )


def sampling_note(rows: int) -> str:
    return (
        f"Words are scored on all training documents, and the learner gets a sample of {rows:,}. "
        "--learner-rows 0 gives it all."
    )


def prepare(
    files: Sequence[LabelledFile],
    labelling: Labelling,
    say: Say,
    score_from: Sequence[Path] = (),
    score_positive: tuple[str, ...] = (),
) -> TrainingSet:
    """Find the task, say what was understood, and refuse what cannot work."""
    task = labelling.task(files)
    examples = read_examples(files, task, say)
    say(task.describe())
    extra = [
        _scoring_only(files[0].sibling(path), task, score_positive, say) for path in score_from
    ]
    training = TrainingSet(task, examples, extra)
    if len(np.unique(training.labels)) < 2:
        raise InputError("Only one class is left, but learning needs two. Check --binary.")
    return training


def _scoring_only(file: LabelledFile, task: Task, positive: tuple[str, ...], say: Say) -> Examples:
    """Documents on a scale of their own (section 3.1), each given the task's nearest class."""
    rated = any(number(label) is not None for label in file.label_counts())
    own = task
    if task.kind != "nominal" and (rated or positive or file.unknown_labels(task)):
        own = Labelling(positive).task([file])
        if own.kind != "binary" and task.kind == "binary":
            own = Labelling(positive, binary=True).task([file])
        if own.kind == "nominal" or own.guessed:
            raise InputError(
                f"It is not clear which of {listing(own.classes)} in {file.name} is positive. "
                "Give it two labels or ratings, and name the positive with --score-positive."
            )
    [examples] = read_examples([file], own, say)
    say(f"They only score words. {own.describe()}")
    stretch = (len(task.classes) - 1) / (len(own.classes) - 1)
    labels = np.rint(examples.labels * stretch).astype(np.int32)
    return dataclasses.replace(examples, task=task, labels=labels)
