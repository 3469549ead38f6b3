"""Training in one streaming pass: scores from every document, the learner from a sample."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from weka_compact.bridge import heap
from weka_compact.features.base import Features
from weka_compact.features.totals import Totals
from weka_compact.files.labelled import Each, Examples, quiet
from weka_compact.measures.splits import learner_sample, shuffled
from weka_compact.models.coverage import median_words
from weka_compact.models.model import Model
from weka_compact.models.recipes import Recipe
from weka_compact.parallel import Progress, in_order, interruptibly
from weka_compact.text.counts import Analyser
from weka_compact.text.documents import Documents, join
from weka_compact.workflows.training_set import TrainingSet

_SURELY_FITS = 16 << 20  # bytes of heap; a smaller fit need not wait for Java to say so


@dataclass(frozen=True)
class Counted:
    """The tally of some documents, and the counts of those among them that the learner gets."""

    terms: pa.StringArray
    tally: np.ndarray
    sampled: list[Documents]


def _add_up(parts: Iterable[Counted]) -> Counted:
    totals, sampled = Totals(), []
    for part in parts:
        totals.add(part.terms, part.tally)
        sampled += part.sampled
    return Counted(*totals.result(), sampled)


def count_file(
    file: tuple[Examples, np.ndarray],
    analyser: Analyser,
    features: Features,
    threads: int | None,
    progress: Progress,
) -> Counted:
    """Count one file, given with the mask of its documents that the learner gets."""
    examples, wanted = file

    def count(chunk: tuple[pa.StringArray, slice]) -> Counted:
        texts, part = chunk
        data = examples.labelled(analyser.count_chunk(texts), part)
        sampled = data.rows(np.flatnonzero(wanted[part]))
        sampled = dataclasses.replace(sampled, counts=sampled.counts.trimmed())
        progress(f"Counting {examples.file.name}", part.stop, len(examples))
        return Counted(data.counts.terms, features.tally(data), [sampled] if len(sampled) else [])

    return _add_up(in_order(count, examples.file.chunks(examples.rows), threads))


def train(
    training: TrainingSet,
    recipe: Recipe,
    learner_rows: int,
    seed: int,
    threads: int | None = None,
    progress: Progress = quiet,
    each_file: Each | None = None,
) -> Model:
    """The same model, whatever `threads` is and wherever `each_file` counts."""
    analyser, labels = recipe.analyser(), training.labels
    task = len(training.task.classes), training.ordered
    method = recipe.method(*task)
    chosen = learner_sample(shuffled(len(labels), seed), labels, learner_rows)
    width = method.features.width(*task)
    if (needed := heap.rows_bytes(len(chosen), len(chosen) * width, sparse=False)) > _SURELY_FITS:
        heap.require(needed)

    everything = [*training.examples, *training.extra]
    wanted = np.zeros(sum(map(len, everything)), bool)
    wanted[chosen] = True
    masks = np.split(wanted, np.cumsum([len(examples) for examples in everything])[:-1])
    count = partial(
        count_file,
        analyser=analyser,
        features=method.features,
        threads=1 if each_file else threads,
        progress=quiet if each_file else progress,
    )
    counted = _add_up((each_file or map)(count, zip(everything, masks, strict=True)))

    encoder = method.features.encoder(counted.terms, counted.tally)
    sample = join(counted.sampled).rows(np.searchsorted(np.sort(chosen), chosen))
    about = {
        "settings": recipe.settings(),
        "task": training.task.to_dict(),
        "text_columns": list(training.examples[0].file.columns.text),
        "documents": len(labels),
        "scoring_documents": len(wanted),
        "learner_rows": len(chosen),
        "median_words": median_words(sample.counts),
        "seed": seed,
    }
    progress("Learning", 0, 0)
    return interruptibly(lambda: method.fit(sample, encoder).model(analyser, about))
