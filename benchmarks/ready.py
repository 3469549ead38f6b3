"""Reviews labelled in a CPU second by the ready model, VADER and DistilBERT, once loaded."""

import time
from collections.abc import Callable, Sequence
from typing import Annotated

from typer import Option

import data_prep
from benchmarks.common import run, show_table
from studies.ready_peers import Vader, distilbert_margin
from weka_compact.measures.splits import shuffled
from weka_compact.models.general import shipped
from weka_compact.text.counts import chunks


def rate(label: Callable[[Sequence[str]], object], texts: Sequence[str]) -> float:
    label(texts[:2])  # loads the model
    started = time.process_time()
    label(texts)
    return len(texts) / (time.process_time() - started)


def ready(texts: Sequence[str]) -> list[object]:
    """A chunk at a time, as `predict` does."""
    model = shipped().model
    return [model.predict(model.analyser.count_chunk(chunk)) for chunk in chunks(texts)]


def main(
    corpus: str = "amazon-all",
    slow: Annotated[int, Option(min=2, help="DistilBERT gets a sample of so many.")] = 200,
) -> None:
    import torch

    torch.set_num_threads(1)  # more threads only add to its CPU seconds
    every = data_prep.load(corpus, progress=True).texts
    texts = [every[row] for row in shuffled(len(every), seed=1)]
    rates = {
        "ready model": rate(ready, texts),
        "VADER": rate(Vader().predict, texts[: 10 * slow]),
        "DistilBERT": rate(lambda some: [*map(distilbert_margin, some)], texts[:slow]),
    }
    rows = ([name, f"{r:,.1f}", f"{r / rates['DistilBERT']:,.0f}"] for name, r in rates.items())
    show_table(["method", "reviews a CPU second", "times DistilBERT's"], rows)


if __name__ == "__main__":
    run(main)
