"""Both presets against NBSVM, TF-IDF and fastText, from raw text, on the same ten folds."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import data_prep
from benchmarks.common import kept, run
from benchmarks.peers import FastText, Nbsvm, TfIdf
from weka_compact import CompactClassifier
from weka_compact.cli.console import print_table, say
from weka_compact.formatting import p_value
from weka_compact.measures.quality import accuracy, mse
from weka_compact.measures.splits import cross_validation
from weka_compact.measures.statistics import paired_t_test
from weka_compact.replication.gaudette.experiments import CORE_TASKS
from weka_compact.report import plots

FOLDS = 10
DEVELOPMENT = ("amazon-electronics", "snippets", "scale-rhodes")
WANG_AND_MANNING = {"snippets": 0.794, "polarity": 0.8945, "subjectivity": 0.9318}
PRESETS = ("thesis", "plus")
# The defaults of these two peers suit large corpora, so they get the usual settings for small ones.
PEERS: dict[str, Callable[[], Any]] = {
    "nbsvm": Nbsvm,
    "tfidf": partial(TfIdf, ngram_range=(1, 2), sublinear_tf=True),
    "fasttext": partial(FastText, epoch=50, lr=1.0, wordNgrams=2, dim=10, thread=1),
}

Results = dict[str, dict[str, dict[str, list[float]]]]


def measure(method: str, corpus: data_prep.Corpus, task: str, seed: int) -> dict[str, list[float]]:
    say(f"{corpus.name} {task}: {method}")
    texts = np.array(corpus.texts, object)
    labels = corpus.positive.astype(int) if task == "binary" else corpus.labels
    found: dict[str, list[float]] = {"accuracy": [], "mse": [], "seconds": []}
    for fold in cross_validation(len(labels), FOLDS, 1, seed):
        model: Any = PEERS[method]() if method in PEERS else _preset(method, corpus, task)
        started = time.process_time()
        model.fit(texts[fold.train], labels[fold.train])
        found["seconds"].append(time.process_time() - started)
        predicted = model.predict(texts[fold.test])
        found["accuracy"].append(accuracy(labels[fold.test], predicted))
        found["mse"].append(mse(labels[fold.test], predicted))
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder) / "model")
        return found | {"megabytes": [path.stat().st_size / 1e6]}


def _preset(name: str, corpus: data_prep.Corpus, task: str) -> CompactClassifier:
    """The thesis preset gets the corpus's own tokeniser, as in the replication."""
    tokeniser = corpus.tokeniser if name == "thesis" else None
    return CompactClassifier(preset=name, tokeniser=tokeniser)


def _mean(results: Results, method: str, metric: str) -> float:
    middle = np.median if metric == "seconds" else np.mean  # the first fit also starts Java
    return float(np.mean([middle(found[method][metric]) for found in results.values()]))


def _print(results: Results, metric: str, against: str) -> None:
    methods = list(next(iter(results.values())))
    rows = []
    for name, found in results.items():
        test = paired_t_test(found["plus"][metric], found[against][metric], 1 / (FOLDS - 1))
        values = [f"{np.mean(found[method][metric]):.4f}" for method in methods]
        shown = name + " *" * (name in DEVELOPMENT)
        rows.append([shown, *values, f"{test.difference:+.4f}", p_value(test.p_corrected)])
    held_out = {name: found for name, found in results.items() if name not in DEVELOPMENT}
    for name, part in (("mean", results), ("mean without *", held_out)):
        if part:
            gap = _mean(part, "plus", metric) - _mean(part, against, metric)
            rows.append(
                [name, *(f"{_mean(part, m, metric):.4f}" for m in methods), f"{gap:+.4f}", ""]
            )
    for name, key in (("CPU seconds a fit", "seconds"), ("model, MB", "megabytes")):
        rows.append([name, *(f"{_mean(results, m, key):.2f}" for m in methods), "", ""])
    print()
    print_table([metric, *methods, f"plus - {against}", "corrected p"], rows)


def _draw(results: Results, key: str, label: str, axes: Axes) -> None:
    for method in (*PRESETS, *PEERS):
        point = _mean(results, method, key), _mean(results, method, "accuracy")
        axes.plot(*point, "o", color=plots.BLUE if method in PRESETS else plots.GREY, markersize=7)
        axes.annotate(method, point, xytext=(7, -3), textcoords="offset points")
    axes.set(xscale="log", xlabel=label, ylabel=f"mean accuracy, {len(results)} corpora")
    axes.margins(0.25, 0.15)


def main(out: Path = Path("results/compare"), seed: int = 1) -> None:
    """Finished measurements are kept in OUT. Delete it to measure afresh."""
    tasks: dict[str, Results] = {"binary": {}, "ordinal": {}}
    for name, task in CORE_TASKS:
        try:
            corpus = data_prep.load(name, progress=True)
        except data_prep.CorpusUnavailable as reason:
            say(f"Left out {name}: {reason}")
            continue
        tasks[task][name] = {
            method: kept(
                out / f"{name}-{task}-{method}-{seed}-{corpus.digest}.json",
                partial(measure, method, corpus, task, seed),
            )
            for method in (*PRESETS, *(PEERS if task == "binary" else ()))
        }
    if binary := tasks["binary"]:
        _print(binary, "accuracy", "nbsvm")
        for name in WANG_AND_MANNING.keys() & binary.keys():
            ours = np.mean(binary[name]["nbsvm"]["accuracy"])
            print(f"NBSVM on {name}: {ours:.4f} here, {WANG_AND_MANNING[name]} published")
        panels = [
            partial(_draw, binary, "seconds", "CPU seconds to train"),
            partial(_draw, binary, "megabytes", "model size, MB"),
        ]
        (out / "compare.png").write_bytes(plots.png(panels, (4.4, 3.3)))
        say(f"Wrote {out / 'compare.png'}.")
    if tasks["ordinal"]:
        _print(tasks["ordinal"], "mse", "thesis")
    print("* Plus's setting was chosen on this corpus.")


if __name__ == "__main__":
    run(main)
