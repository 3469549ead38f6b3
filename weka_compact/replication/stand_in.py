"""A user's own rated file in the place of the large Amazon sets."""

from pathlib import Path

import numpy as np

import data_prep
from weka_compact.errors import InputError
from weka_compact.files.labelled import Examples, LabelledFile, find_task
from weka_compact.files.options import Labelling, Reading
from weka_compact.studies.jobs import short_digest

STAND_IN = "hotel-reviews"


def own_stand_in(path: str) -> data_prep.Corpus:
    """The file without its middle rating, as the Amazon sets have no three-star reviews."""
    file = LabelledFile(path, Reading())
    task = find_task([file], Labelling())
    if task.kind != "ordinal":
        raise InputError(f"--stand-in needs ratings, such as 1 to 5. {path} has: {task.describe()}")
    examples = Examples.of(file, task)
    kept = np.flatnonzero(2 * examples.labels != len(task.classes) - 1)
    every_text = examples.texts()
    texts, labels = [every_text[i] for i in kept], examples.labels[kept]
    return data_prep.Corpus(
        name=Path(path).name,
        texts=texts,
        classes=task.classes,
        labels=labels,
        positive=examples.positive[kept],
        test=None,
        tokeniser="unicode",
        digest=short_digest([texts, labels.tolist()]),
        intact=True,
        stand_in=f"Stand-in: {len(texts):,} of the {len(file):,} rows of {Path(path).name}.",
    )
