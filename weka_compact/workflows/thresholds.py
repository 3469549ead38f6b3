"""`train --recall` and `--precision`: held-out predictions for files that stream by."""

import dataclasses
from collections.abc import Callable

import numpy as np

from weka_compact.measures.splits import Fold
from weka_compact.models.model import Model
from weka_compact.models.threshold import Goal, held_out, with_threshold
from weka_compact.parallel import Progress, in_order
from weka_compact.workflows.duplicates import copies_in, only
from weka_compact.workflows.training_set import TrainingSet


def train_for(
    goal: Goal,
    training: TrainingSet,
    train: Callable[[TrainingSet], Model],
    seed: int,
    threads: int | None,
    progress: Progress,
) -> Model:
    """The model that `train` gives, under the threshold that meets the goal."""
    place = goal.place(training.task, training.labels)

    def run(fold: Fold) -> np.ndarray:
        model = train(dataclasses.replace(training, examples=only(training.examples, fold.train)))
        progress("Testing thresholds", 0, 0)
        parts = only(training.examples, fold.test)
        chunks = (texts for part in parts for texts, _ in part.file.chunks(part.rows))
        each = in_order(lambda t: model.predict(model.analyser.count_chunk(t))[1], chunks, threads)
        return np.concatenate(list(each))

    found = held_out(place, training.labels, copies_in(training.examples), seed, run)
    return with_threshold(train(training), goal, place, *found)
