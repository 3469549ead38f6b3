"""Both presets against NBSVM, TF-IDF and fastText, from raw text, on the same ten folds."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from benchmarks.common import run, show_table
from benchmarks.peers import FastText, Nbsvm, TfIdf
from weka_compact import CompactClassifier
from weka_compact.cli.console import progress, say, warn
from weka_compact.formatting import p_value
from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Outcome
from weka_compact.models.recipes import Recipe
from weka_compact.replication.gaudette.experiments import CORE_TASKS
from weka_compact.report import plots
from weka_compact.studies.comparison import compare
from weka_compact.studies.corpora import CorpusDataset, Library
from weka_compact.studies.designs import CrossValidation
from weka_compact.studies.result import Result
from weka_compact.studies.runner import Runner
from weka_compact.studies.store import FoldStore
from weka_compact.studies.study import Study, grid, run_study
from weka_compact.text.documents import Documents

WANG_AND_MANNING = {"snippets": 0.794, "polarity": 0.8945, "subjectivity": 0.9318}
PRESETS = ("thesis", "plus")
# The defaults of these two peers suit large corpora, so they get the usual settings for small ones.
PEERS: dict[str, Callable[[], Any]] = {
    "nbsvm": Nbsvm,
    "tfidf": partial(TfIdf, ngram_range=(1, 2), sublinear_tf=True),
    "fasttext": partial(FastText, epoch=50, lr=1.0, wordNgrams=2, dim=10, thread=1),
}

Results = dict[str, dict[str, Result]]
LIBRARY = Library(warn)


@dataclass(frozen=True)
class FromText:
    """A preset or peer on a corpus's raw texts. Its seconds are the process's, so run it alone."""

    name: str
    corpus: str

    def run(self, data: Documents, fold: Fold) -> Outcome:
        corpus = LIBRARY.corpus(self.corpus)
        tokeniser = corpus.tokeniser if self.name == "thesis" else None  # as in the replication
        ours = partial(CompactClassifier, preset=self.name, tokeniser=tokeniser)
        model, texts = PEERS.get(self.name, ours)(), np.array(corpus.texts, object)
        started = time.process_time()
        model.fit(texts[fold.train], data.labels[fold.train])
        facts = {"seconds": time.process_time() - started}
        with tempfile.TemporaryDirectory() as folder:
            model.save(path := Path(folder) / "model")
            facts["megabytes"] = path.stat().st_size / 1e6
        predicted = model.predict(texts[fold.test])
        return Outcome(predicted, np.eye(len(data.classes))[predicted], facts=facts)


def _study(seed: int) -> Study:
    experiments = []
    for name, task in CORE_TASKS:
        recipes = {
            method: Recipe(method, "", partial(lambda built, *_: built, FromText(method, name)))
            for method in (*PRESETS, *(PEERS if task == "binary" else ()))
        }
        dataset = {(name, task): CorpusDataset(LIBRARY, name, task)}
        experiments += grid("compare", dataset, recipes, CrossValidation(seed=seed), ("mse",))
    return Study("compare", "The presets against peers", experiments)


def _mean(results: Results, method: str, metric: str) -> float:
    middle = np.median if metric == "seconds" else np.mean  # the first fit also starts Java
    return float(np.mean([middle(r[method].measures[metric].per_fold) for r in results.values()]))


def _print(results: Results, metric: str, against: str) -> None:
    methods = list(next(iter(results.values())))
    rows = []
    for name, found in results.items():
        test = compare(found["plus"], found[against], metric)
        values = [f"{found[method].measures[metric].value:.4f}" for method in methods]
        rows.append([name, *values, f"{test.difference:+.4f}", p_value(test.p_corrected)])
    for name, key in (("mean", metric), ("CPU seconds", "seconds"), ("model, MB", "megabytes")):
        rows.append([name, *(f"{_mean(results, m, key):.4f}" for m in methods), "", ""])
    print()
    show_table([metric, *methods, f"plus - {against}", "corrected p"], rows)


def _draw(results: Results, key: str, label: str, axes: Axes) -> None:
    for method in (*PRESETS, *PEERS):
        point = _mean(results, method, key), _mean(results, method, "accuracy")
        axes.plot(*point, "o", color=plots.BLUE if method in PRESETS else plots.GREY, markersize=7)
        axes.annotate(method, point, xytext=(7, -3), textcoords="offset points")
    axes.set(xscale="log", xlabel=label, ylabel=f"mean accuracy, {len(results)} corpora")
    axes.margins(0.25, 0.15)


def main(out: Path = Path("results/compare"), seed: int = 1) -> None:
    """Finished folds are kept in OUT."""
    tasks: dict[str, Results] = {"binary": {}, "ordinal": {}}
    with progress() as report:
        for result, _ in run_study(_study(seed), Runner(1, FoldStore.within(out), progress=report)):
            if result.state == "done":
                tasks[result.key.task].setdefault(result.key.dataset, {})[result.key.method] = (
                    result
                )
    if binary := tasks["binary"]:
        _print(binary, "accuracy", "nbsvm")
        for name in WANG_AND_MANNING.keys() & binary.keys():
            ours = binary[name]["nbsvm"].measures["accuracy"].value
            print(f"NBSVM on {name}: {ours:.4f} here, {WANG_AND_MANNING[name]} published")
        panels = [
            partial(_draw, binary, "seconds", "CPU seconds to train"),
            partial(_draw, binary, "megabytes", "model size, MB"),
        ]
        (out / "compare.png").write_bytes(plots.png(panels, (4.4, 3.3)))
        say(f"Wrote {out / 'compare.png'}.")
    if tasks["ordinal"]:
        _print(tasks["ordinal"], "mse", "thesis")
    print("Plus was designed on the two-class corpora, so none of them is held out.")


if __name__ == "__main__":
    run(main)
