"""Where training's time goes. The stages run one after another here; `train` overlaps them."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.common import run, show_table
from weka_compact.bridge.instances import make_header, make_instances
from weka_compact.bridge.jvm import start
from weka_compact.bridge.training import create
from weka_compact.defaults import LEARNER_ROWS
from weka_compact.features.totals import Tallied, add_up
from weka_compact.files.labelled import Examples, LabelledFile, find_task
from weka_compact.files.options import Labelling, Reading
from weka_compact.measures.splits import learner_sample, shuffled
from weka_compact.models.recipes import METHODS


def main(path: Path) -> None:
    seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[name] += time.perf_counter() - started

    analyser, method = METHODS["compact"].analyser(), METHODS["compact"].method()
    with stage("reading"):
        file = LabelledFile(path, Reading())
        examples = Examples.of(file, find_task([file], Labelling()))
        chunks = list(file.chunks(examples.rows))
    with stage("tokenising"):
        parts = [examples.labelled(analyser.count_chunk(texts), part) for texts, part in chunks]
    with stage("scoring"):
        tallied = add_up(Tallied(part.counts, method.features.tally(part)) for part in parts)
        encoder = method.features.encoder(tallied.sample.terms, tallied.tally)
    chosen = learner_sample(shuffled(len(examples), 1), examples.labels, LEARNER_ROWS)
    sample = tallied.sample.rows(chosen)
    with stage("binning"):
        rows = encoder.transform(sample)
    with stage("JVM start"):
        start(brief=True)
        classifier = create(method.learner)
    with stage("transfer"):
        header = make_header(rows.shape[1], examples.task.classes)
        instances = make_instances(header, rows, examples.labels[chosen])
    with stage("learning"):
        classifier.buildClassifier(instances)
    total = sum(seconds.values())
    show_table(
        ["stage", "seconds", "share"],
        ([name, f"{spent:.2f}", f"{spent / total:.0%}"] for name, spent in seconds.items()),
    )


if __name__ == "__main__":
    run(main)
