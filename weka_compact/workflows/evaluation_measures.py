"""The measures that depend on a user's task: which class is rare, and what its ratings are."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weka_compact.files.labels import Task
from weka_compact.files.words import number
from weka_compact.measures import quality
from weka_compact.measures.detection import average_precision, balanced_accuracy
from weka_compact.studies.estimates import Estimate, Measure, estimate_of
from weka_compact.text.arrays import strings, to_numpy
from weka_compact.workflows.training_set import TrainingSet

PRECISION, BALANCED = "average-precision", "balanced-accuracy"
OWN_UNITS = {"mse-own-units": quality.mse, "mae-own-units": quality.mae}


@dataclass(frozen=True, eq=False)
class RareScores:
    """Whether each document is of the rarer of two classes, and how sure a method was that it is.

    A method that gives no `probabilities` is ranked by its margins.
    """

    wanted: np.ndarray
    scores: np.ndarray
    probabilities: bool

    @classmethod
    def of(cls, table: pa.Table, training: TrainingSet) -> "RareScores":
        rare, classes = training.rarest, training.task.classes
        wanted = positions(table, classes)[0] == rare
        if "margin" in table.column_names:
            return cls(wanted, column(table, "margin") * (1 if rare else -1), False)
        return cls(wanted, column(table, f"p_{classes[rare]}"), True)


def column(table: pa.Table, name: str) -> np.ndarray:
    return to_numpy(table[name].combine_chunks())


def positions(table: pa.Table, classes: tuple[str, ...]) -> list[np.ndarray]:
    """The true and the predicted class of each row of predictions."""
    columns = (table[name].combine_chunks() for name in ("label", "prediction"))
    return [to_numpy(pc.index_in(names, value_set=strings(classes))) for names in columns]


def own_units(task: Task) -> np.ndarray | None:
    """The ratings as numbers, where they are numbers and a step of the scale is not 1."""
    values = np.array([number(name) for name in task.classes], float)
    if task.kind != "ordinal" or np.isnan(values).any() or (np.abs(np.diff(values)) == 1).all():
        return None
    return values


def leading_measure(training: TrainingSet, rating: str | None) -> str:
    """The one to choose a method by. Accuracy would reward ignoring a rare class."""
    if training.task.kind == "ordinal":
        return "accuracy" if rating == "likeliest" else "mse"
    if not training.imbalanced:
        return "accuracy"
    return PRECISION if training.task.kind == "binary" else BALANCED


def task_measures(table: pa.Table, training: TrainingSet) -> dict[str, Estimate]:
    """From one method's predictions, which are in the order of their folds."""
    task = training.task
    truth, predicted = positions(table, task.classes)
    wanted: dict[str, tuple[Measure, np.ndarray, np.ndarray]] = {}
    if task.kind == "binary":
        ranking = RareScores.of(table, training)
        wanted[PRECISION] = average_precision, ranking.wanted, ranking.scores
    if task.kind != "ordinal" and training.imbalanced:
        wanted[BALANCED] = balanced_accuracy, truth, predicted
    if (values := own_units(task)) is not None:
        wanted |= {n: (f, values[truth], values[predicted]) for n, f in OWN_UNITS.items()}
    starts = np.flatnonzero(np.diff(column(table, "fold"))) + 1
    return {
        name: estimate_of(measure, np.split(true, starts), np.split(said, starts))
        for name, (measure, true, said) in wanted.items()
    }
