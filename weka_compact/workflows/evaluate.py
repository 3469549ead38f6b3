"""`evaluate` as a study: each method on a user's documents, all on the same folds."""

import dataclasses
import math
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from weka_compact.bridge.releases import BUNDLED
from weka_compact.errors import WekaCompactError
from weka_compact.features.general import ENGLISH
from weka_compact.models.coverage import known_words, mostly_unknown
from weka_compact.models.general import shipped
from weka_compact.models.recipes import METHODS, PRESET_OPTIONS, RARE, Recipe
from weka_compact.parallel import memory
from weka_compact.studies.designs import Design
from weka_compact.studies.estimates import merit
from weka_compact.studies.folder import ResultFolder
from weka_compact.studies.outline import SOURCE, DatasetOutline, Outline, Role, signature_of
from weka_compact.studies.result import Result
from weka_compact.studies.study import Study, grid, run_study
from weka_compact.text.documents import Documents
from weka_compact.workflows.duplicates import copies_in, copies_warning
from weka_compact.workflows.evaluation_measures import RareScores, leading_measure, task_measures
from weka_compact.workflows.evaluation_rows import first_round
from weka_compact.workflows.file_dataset import FileDataset
from weka_compact.workflows.overlap import seen_by_lexicon
from weka_compact.workflows.training_set import TrainingSet, sampling_note

_SURELY = 0.85
_LEAST_TESTED = 5  # documents in a fold
_PHRASES = "plus", "general"
_PLUS_BYTES = 8  # of memory for each byte of text, as measured on the hotel reviews


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`predictions` are those of the chosen preset, which is the study's baseline.

    With two classes, each method but the majority has one of `rankings`, of the first round.
    """

    dataset: FileDataset
    study: Study
    signature: dict[str, Any]
    results: dict[str, Result]
    predictions: pa.Table
    rankings: dict[str, RareScores]
    notes: list[str]
    warnings: list[str]

    @property
    def measure(self) -> str:
        """The one that the methods are judged by."""
        rating = self.study.experiments[0].recipe.options.rating
        leading = leading_measure(self.dataset.training, rating)
        # A test file may have nothing of the rarer class.
        undefined = math.isnan(self.results["majority"].measures[leading].value)
        return "accuracy" if undefined else leading

    def best(self, methods: Iterable[str]) -> str:
        """Of those that ran. A tie goes to the chosen preset, unless that is general, which ties
        with plus when it has fallen back to it."""
        ran = sorted(
            set(methods) & self.results.keys(),
            key=lambda m: (m == "general", m != self.study.baseline, m),
        )
        return max(
            ran, key=lambda m: merit(self.measure, self.results[m].measures[self.measure].value)
        )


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
    rating = chosen.options.given("rating")  # it says what is wanted, so it holds for them all
    experiments = grid(SOURCE, named, {n: r.changed(**rating) for n, r in presets.items()}, design)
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
    results, rankings, training = {}, {}, dataset.training
    copies = copies_in(training.parts) if may_repeat else None  # before the counts fill the memory
    with folder.filling([study]) if folder else nullcontext():
        for result, table in run_study(study, dataset.runner):
            if table is not None:
                measures = result.measures | task_measures(table, training)
                result = dataclasses.replace(result, measures=measures)
            if folder:
                folder.save(result, table)
            if table is None:
                raise WekaCompactError(result.note)
            results[result.key.method] = result
            if result.key.method == study.baseline:
                predictions = table
            if training.task.kind == "binary" and result.key.method != "majority":
                rankings[result.key.method] = RareScores.of(first_round(table), training)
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
    if training.ordered and "general" not in results and _in_english(data.documents):
        notes.append(
            "The general preset was not run. On English sentiment it is usually the most "
            "accurate, above all with few labels: add --preset general."
        )
    if study.baseline == "general":
        dataset.runner.progress("Searching the lexicon's sources for these texts", 0, 0)
    warnings = [
        training.imbalance(),
        _too_few(min(len(split.test) for split in splits), given=bool(training.test)),
        copies_warning(copies, splits) if copies else None,
        seen_by_lexicon(training.parts) if study.baseline == "general" else None,
        mostly_unknown(*known_words(encoder, data.documents.counts.rows(fold.test))),
    ]
    return Evaluation(
        dataset, study, signature, results, predictions, rankings, notes, [*filter(None, warnings)]
    )


def _in_english(documents: Documents) -> bool:
    counts = documents.counts
    holding = np.asarray(counts.presence().sum(axis=0))
    return shipped().lexicon.known_share(counts.terms, holding) >= ENGLISH


def _too_few(tested: int, given: bool) -> str | None:
    if tested >= _LEAST_TESTED:
        return None
    advice = "Label more documents." if given else "Label more documents, or use fewer --folds."
    return (
        f"{'The test file' if given else 'A fold'} has only {tested} to test on, which is too few "
        f"documents for the measures to mean much, least of all those of ranking. {advice}"
    )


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
        "If this run is killed, evaluate a part of the text; training needs far less."
        if study.baseline in _PHRASES
        else "Add --alone to leave plus out, which is also far quicker."
    )
    return (
        f"Evaluating plus on so much text may take {needed / 1e9:.0f} GB of memory, and this "
        f"machine has {most / 1e9:.0f}. {advice}"
    )
