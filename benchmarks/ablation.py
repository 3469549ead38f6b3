"""The plus preset with each of its ideas taken out, on the three corpora that it was chosen on."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.common import run, show_table
from weka_compact.bridge.learners import Learner
from weka_compact.cli.console import progress, warn
from weka_compact.features.base import Encoder, Matrix
from weka_compact.features.plus import Plus
from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Supervised
from weka_compact.models.recipes import METHODS, Recipe
from weka_compact.studies.corpora import CorpusDataset, Library
from weka_compact.studies.designs import CrossValidation
from weka_compact.studies.runner import Runner
from weka_compact.studies.store import FoldStore
from weka_compact.studies.study import Study, grid, run_study
from weka_compact.text.documents import Documents

TASKS = (
    *((name, "accuracy") for name in ("amazon-electronics", "snippets", "scale-rhodes")),
    ("scale-rhodes", "mse"),
)
PLUS = METHODS["plus"]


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


def _recipe(terms: dict, changes: dict) -> Recipe:
    def build(*given: Any) -> Ablated:
        return Ablated(**vars(PLUS.build(*given)) | changes)

    recipe = dataclasses.replace(PLUS, build=build, terms=dataclasses.replace(PLUS.terms, **terms))
    return recipe.changed(tokeniser=recipe.terms.tokeniser)


def main(out: Path = Path("results"), seed: int = 1) -> None:
    """Finished folds are kept in OUT."""
    library, recipes = Library(warn), {name: _recipe(*each) for name, each in VARIANTS.items()}
    tasks = {(n, "ordinal" if metric == "mse" else "binary"): metric for n, metric in TASKS}
    datasets = {task: CorpusDataset(library, *task) for task in tasks}
    experiments = grid("ablation", datasets, recipes, CrossValidation(seed=seed))
    rows = {variant: [variant] for variant in VARIANTS}
    with progress() as report:
        runner = Runner(store=FoldStore.within(out), progress=report)
        for result, _ in run_study(Study("ablation", "Ablation", experiments), runner):
            found = result.get(tasks[result.key.dataset, result.key.task])
            rows[result.key.method].append(f"{found.value:.3f}" if found else result.state)
    show_table(["variant", *map(" ".join, TASKS)], rows.values())


if __name__ == "__main__":
    run(main)
