"""The plus preset with each of its ideas taken out, on the three corpora that it was chosen on."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import data_prep
from benchmarks.common import run
from weka_compact.bridge.learners import Learner
from weka_compact.cli.console import print_table, progress
from weka_compact.features.base import Encoder, Matrix
from weka_compact.features.plus import Plus
from weka_compact.measures.splits import Fold, cross_validation
from weka_compact.models.methods import Supervised
from weka_compact.models.presets import PLUS_LEARNER, Recipe
from weka_compact.studies.estimates import estimate
from weka_compact.studies.folder import fold_store
from weka_compact.studies.jobs import Job
from weka_compact.studies.runner import Runner
from weka_compact.text.documents import Documents

TASKS = (
    *((name, "accuracy") for name in ("amazon-electronics", "snippets", "scale-rhodes")),
    ("scale-rhodes", "mse"),
)
PLUS = Recipe("plus").analyser()


@dataclass(frozen=True)
class Ablated(Supervised):
    """Plus without the features whose names start with `without`, or without one of its steps."""

    without: str = ""
    leave_one_out: bool = True
    whole_scale: bool = True

    def encode(self, data: Documents, fold: Fold) -> tuple[Encoder, Matrix, Matrix]:
        if not self.whole_scale:
            data = Documents(data.counts, data.positive.astype(int), ("0", "1"), data.positive)
        encoder, rows, test_rows = super().encode(data, fold)
        if not self.leave_one_out:
            rows = encoder.transform(data.counts.rows(fold.train))
        kept = [not (self.without and n.startswith(self.without)) for n in encoder.names()]
        return encoder, rows[:, kept], test_rows[:, kept]


# Each variant's changes to the analyser, and to the method.
VARIANTS: dict[str, tuple[dict, dict]] = {
    "plus": ({}, {}),
    "no leave-one-out": ({}, {"leave_one_out": False}),
    "next to no smoothing": ({}, {"features": Plus(smoothing=0.1)}),
    "counts not weighted by length": ({}, {"features": Plus(length_power=0)}),
    "no score bins": ({}, {"without": "scores near"}),
    "no strong leans": ({}, {"without": "strong"}),
    "no ridge": ({}, {"learner": Learner.named("logistic")}),
    "ratings scored by one split": ({}, {"whole_scale": False}),
    "the likeliest rating": ({}, {"least_squares": False}),
    "words alone": ({"orders": (1,)}, {}),
    "no triples": ({"orders": (1, 2)}, {}),
    "no negation": ({"negation": False}, {}),
    "no punctuation, so no negation": ({"tokeniser": "unicode", "negation": False}, {}),
}


def _jobs(name: str, ordinal: bool, seed: int) -> Iterator[Job]:
    corpus = data_prep.load(name, progress=True)
    labels = corpus.labels if ordinal else corpus.positive.astype(int)
    classes = corpus.classes if ordinal else ("negative", "positive")
    folds = cross_validation(len(labels), 10, 1, seed)
    full = Documents(PLUS.count(corpus.texts), labels, classes, corpus.positive)
    for variant, (terms, changes) in VARIANTS.items():
        data = full
        if terms:
            counts = dataclasses.replace(PLUS, **terms).count(corpus.texts)
            data = Documents(counts, labels, classes, corpus.positive)
        if ordinal or not changes.keys() & {"whole_scale", "least_squares"}:
            method = Ablated(Plus(), Learner(PLUS_LEARNER), least_squares=ordinal)
            yield Job(variant, data, dataclasses.replace(method, **changes), folds)


def main(out: Path = Path("results"), seed: int = 1) -> None:
    """Finished folds are kept in OUT."""
    table = {variant: dict.fromkeys(TASKS, np.nan) for variant in VARIANTS}
    with progress() as report:
        runner = Runner(store=fold_store(out), progress=report)
        for name, metric in TASKS:
            for job, outcomes in runner.outcomes(_jobs(name, metric == "mse", seed)):
                table[job.name][name, metric] = estimate(job, outcomes)[metric].value
    rows = [
        [variant, *("" if np.isnan(value) else f"{value:.3f}" for value in values.values())]
        for variant, values in table.items()
    ]
    print_table(["variant", *map(" ".join, TASKS)], rows)


if __name__ == "__main__":
    run(main)
