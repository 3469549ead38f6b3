"""`evaluate` as a study: each method on a user's documents, all on the same folds."""

import dataclasses
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weka_compact.bridge.releases import BUNDLED
from weka_compact.errors import WekaCompactError
from weka_compact.models.coverage import known_words, mostly_unknown
from weka_compact.models.recipes import METHODS, PRESET_OPTIONS, RARE, Recipe
from weka_compact.parallel import memory
from weka_compact.studies.designs import Design
from weka_compact.studies.folder import ResultFolder
from weka_compact.studies.outline import SOURCE, DatasetOutline, Outline, Role, signature_of
from weka_compact.studies.result import Result
from weka_compact.studies.study import Study, grid, run_study
from weka_compact.text.arrays import strings, take, to_arrow, to_numpy
from weka_compact.workflows.duplicates import copies_in, copies_warning
from weka_compact.workflows.file_dataset import FileDataset
from weka_compact.workflows.training_set import TrainingSet, sampling_note

_SURELY = 0.85
_PHRASES = "plus", "general"
_PLUS_BYTES = 45  # of memory for each byte of text, as measured on the hotel reviews


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`predictions` are those of the chosen preset, which is the study's baseline.

    They have their texts, and the worst mistakes come first.
    """

    dataset: FileDataset
    study: Study
    signature: dict[str, Any]
    results: dict[str, Result]
    predictions: pa.Table
    notes: list[str]
    warnings: list[str]


def trained_share(training: TrainingSet, folds: int) -> float:
    """Of the text, what each fold scores words on, less a margin for uneven lengths."""
    if training.test is None:
        return _SURELY * (1 - 1 / folds)
    trained = sum(examples.file.text_bytes for examples in training.examples)
    return _SURELY * trained / (trained + training.test.file.text_bytes)


def evaluation_study(
    dataset: FileDataset, chosen: Recipe, design: Design, bow: bool, alone: bool
) -> tuple[Study, dict[str, Any]]:
    """The chosen preset with the user's changes, thesis and plus as they come, and the baselines.

    The study comes with its signature.
    """
    training = dataset.training
    others = ("compact", "plus") if training.ordered and not alone else ()
    presets = {name: METHODS[name] for name in others} | {chosen.name: chosen}
    name = "+".join(examples.file.path.stem for examples in training.examples)
    named: dict = {(name, training.task.kind): dataset}
    experiments = grid(SOURCE, named, presets, design)
    if bow:
        words = METHODS["bow"].changed(**chosen.options.given(*RARE, "tokeniser"))
        sampled = dataclasses.replace(design, sample_scores=True)
        experiments += grid(SOURCE, named, {"bow": words}, sampled)
    majority = METHODS["majority"].changed(tokeniser=chosen.options.tokeniser)
    whole = dataclasses.replace(design, learner_rows=0)
    experiments += grid(SOURCE, named, {"majority": majority}, whole)
    roles = {
        e.recipe.name: Role(e.recipe.name, e.recipe.options.given(*PRESET_OPTIONS))
        for e in experiments
    }
    facts = str(design), sum(map(len, training.parts)), dataset.digest
    data = DatasetOutline(
        training.task.kind, dataset.origin(), [*roles], *facts, notes=training.notes
    )
    title = f"Evaluation of {', '.join(examples.file.path.name for examples in training.examples)}"
    outline = Outline(title, design.seed, chosen.name, {name: data}, roles)
    return outline.study(experiments), signature_of(outline, BUNDLED)


def evaluate(
    dataset: FileDataset,
    study: Study,
    signature: dict[str, Any],
    folder: ResultFolder | None = None,
    may_repeat: bool = True,
) -> Evaluation:
    """A method that cannot run stops it."""
    results, training = {}, dataset.training
    with folder.filling([study]) if folder else nullcontext():
        for result, table in run_study(study, dataset.runner):
            if folder:
                folder.save(result, table)
            if table is None:
                raise WekaCompactError(result.note)
            results[result.key.method] = result
            if result.key.method == study.baseline:
                predictions = _worst_first(table, dataset)
    [main] = [each for each in study.experiments if each.key.method == study.baseline]
    data, one_round = dataset.load(main.recipe), dataclasses.replace(main.design, repeats=1)
    splits, fold = one_round.split(data), one_round.folds_of(data)[0]
    notes = [sampling_note(len(fold.train))] * (len(fold.train) < len(splits[0].train))
    if len(training.examples) > 1 and not training.test:
        notes.append(
            f"The {len(training.examples)} files are pooled, and each fold has documents of them "
            "all. To train on one and test on another, use --test."
        )
    scoring = fold.train if fold.scoring is None else fold.scoring
    encoder = main.recipe.method().features.fit(data.documents, scoring)
    warnings = [
        training.imbalance(),
        copies_warning(copies_in(training.parts), splits) if may_repeat else None,
        mostly_unknown(*known_words(encoder, data.documents.counts.rows(fold.test))),
    ]
    return Evaluation(
        dataset, study, signature, results, predictions, notes, [*filter(None, warnings)]
    )


def positions(table: pa.Table, classes: tuple[str, ...]) -> list[np.ndarray]:
    """The true and the predicted class of each row of predictions."""
    columns = (table[name].combine_chunks() for name in ("label", "prediction"))
    return [to_numpy(pc.index_in(column, value_set=strings(classes))) for column in columns]


def _worst_first(table: pa.Table, dataset: FileDataset) -> pa.Table:
    classes = dataset.training.task.classes
    truth, predicted = positions(table, classes)
    chances = np.array([to_numpy(table[f"p_{name}"].combine_chunks()) for name in classes])
    distance = np.abs(truth - predicted) if dataset.training.ordered else truth != predicted
    order = np.lexsort((chances[truth, np.arange(len(truth))], -distance.astype(int)))
    documents = to_numpy(table["document"].combine_chunks())
    rows = np.concatenate([examples.rows + 1 for examples in dataset.training.parts])
    texts = strings(text for examples in dataset.training.parts for text in examples.texts())
    table = table.drop_columns("document").add_column(0, "row", to_arrow(rows[documents]))
    if (rounds := len(table) // len(np.unique(documents))) > 1:
        table = table.append_column(
            "round", to_arrow(np.repeat(np.arange(rounds) + 1, len(table) // rounds))
        )
    return table.append_column("text", take(texts, documents)).take(to_arrow(order))


def memory_warning(dataset: FileDataset, study: Study) -> str | None:
    """A warning, if plus's counts may not fit. The system would then kill the run unexplained."""
    parts, most = [*dataset.training.parts, *dataset.training.extra], memory()
    needed = _PLUS_BYTES * sum(part.file.text_bytes for part in parts)
    if (
        all(e.key.method not in _PHRASES for e in study.experiments)
        or not most
        or 2 * needed < most
    ):
        return None
    advice = (
        "If this run is killed, evaluate a part of the text; `train` needs far less."
        if study.baseline in _PHRASES
        else "Add --alone to leave plus out, which is also far quicker."
    )
    return (
        f"Evaluating plus on so much text may take {needed / 1e9:.0f} GB of memory, and this "
        f"machine has {most / 1e9:.0f}. {advice}"
    )
