"""Training as the text streams by: scores from every document, the learner from a sample."""

import numpy as np

from weka_compact.bridge import heap
from weka_compact.files.labelled import Each, quiet
from weka_compact.measures.splits import learner_sample, shuffled
from weka_compact.models.coverage import median_words
from weka_compact.models.model import Model
from weka_compact.models.recipes import Recipe
from weka_compact.parallel import Progress, cores, interruptibly
from weka_compact.text.documents import Documents
from weka_compact.workflows.counting import Counting
from weka_compact.workflows.training_set import TrainingSet

_SURELY_FITS = 16 << 20  # bytes of heap; a smaller fit need not wait for Java to say so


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
    counting = Counting(everything, analyser, threads, progress, each_file)
    tallied = counting.tallied(method.features, wanted)
    encoder = method.features.encoder(tallied.sample.terms, tallied.tally)
    counts = tallied.sample.rows(np.searchsorted(np.sort(chosen), chosen))
    del tallied
    positive = np.concatenate([examples.positive for examples in training.examples])
    sample = Documents(counts, labels[chosen], training.task.classes, positive[chosen], task[1])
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
    return interruptibly(
        lambda: method.fit(sample, encoder, threads or cores()).model(analyser, about)
    )
