"""`train --recall` and `--precision`: held-out predictions for files that stream by."""

import dataclasses
import itertools
from collections.abc import Callable

import numpy as np

from weka_compact.files.labelled import quiet
from weka_compact.measures.splits import Fold
from weka_compact.models.model import Model
from weka_compact.models.threshold import FOLDS, Goal, held_out, with_threshold
from weka_compact.parallel import Progress, in_order
from weka_compact.workflows.duplicates import copies_in, only
from weka_compact.workflows.training_set import TrainingSet


def train_for(
    goal: Goal,
    training: TrainingSet,
    train: Callable[[TrainingSet, Progress], Model],
    seed: int,
    threads: int | None,
    progress: Progress,
) -> Model:
    """The model that `train` gives, under the threshold that meets the goal."""
    place, numbers = goal.place(training.task, training.labels), itertools.count(1)

    def run(fold: Fold) -> tuple[Model, np.ndarray]:
        progress("Choosing a threshold, fold", next(numbers), FOLDS)
        kept = only(training.examples, fold.train)
        model = train(dataclasses.replace(training, examples=kept), quiet)
        parts = only(training.examples, fold.test)
        chunks = (texts for part in parts for texts, _ in part.file.chunks(part.rows))
        each = in_order(lambda t: model.predict(model.analyser.count_chunk(t))[1], chunks, threads)
        return model, np.concatenate(list(each))

    found = held_out(goal, place, training.labels, copies_in(training.examples), seed, run)
    return with_threshold(train(training, progress), goal, place, found)
