"""What the replication asks of an experiment, and the thesis's usual kind."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from weka_compact.features.bag import BagOfWords, PolarWords
from weka_compact.models.methods import Outcome, Supervised, majority, thesis_learner
from weka_compact.replication.library import STAND_IN, Dataset, Library, NoData
from weka_compact.replication.published import Key
from weka_compact.replication.settings import Settings
from weka_compact.studies.designs import Design, score_apart
from weka_compact.studies.estimates import Estimate, estimate, facts
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Result


class NotRun(Exception):
    """An experiment is too slow for this run's profile. The message says how to run it."""


@dataclass(frozen=True)
class Effort:
    """How much to run: the default profile, the paper's (`full`), or so many `repeats`."""

    full: bool = False
    repeats: int | None = None


@dataclass(frozen=True)
class Plan:
    """A job for the runner, and what turns its outcomes into a result."""

    job: Job
    finish: Callable[[list[Outcome]], Result]


class Experiment(Protocol):
    @property
    def key(self) -> Key: ...

    def plan(self, library: Library, effort: Effort) -> Plan:
        """Raises NoData, NotRun or WekaMissing where the experiment cannot run."""


@dataclass(frozen=True)
class Cell:
    """One method on one task. Its key's method and setting say which.

    `default_repeats` replaces the design's repeats outside --full, where 0 waits for --full.
    `stand_in` lets the stand-in corpus take the place of a missing one. With `time_all_folds`,
    `seconds` is the sum over a round of folds, as in chapter 5, and not their mean.
    """

    key: Key
    design: Design
    default_repeats: int | None = None
    stand_in: bool = False
    time_all_folds: bool = False
    ordinal_measures: tuple[str, ...] = ("mse",)

    def plan(self, library: Library, effort: Effort) -> Plan:
        settings = library.settings.overlaid(self.key.options)
        dataset = self._dataset(library, settings)
        repeats = self.design.repeats
        if self.default_repeats is not None and not effort.full:
            repeats = self.default_repeats
        if not repeats:
            raise NotRun("Too slow for the default profile. Run it with --full.")
        if effort.repeats and self.design.repeats > 1:
            repeats = effort.repeats
        folds = self.design.split(dataset, settings, repeats)
        if settings.scoring_share and self.key.method == "compact":
            folds = [score_apart(fold, settings.scoring_share) for fold in folds]
        data = dataset.documents
        job = Job(self.key.name, data, self._method(settings, len(data.classes)), folds)
        return Plan(job, lambda outcomes: self._result(job, dataset, outcomes))

    def _dataset(self, library: Library, settings: Settings) -> Dataset:
        name, task = self.key.dataset, self.key.task
        try:
            if settings.tokeniser == "other":
                other = "strip" if library.corpus(name).tokeniser == "split" else "split"
                return library.dataset(name, task, other)
            return library.dataset(name, task)
        except NoData as missing:
            if not self.stand_in:
                raise
            try:
                return library.dataset(STAND_IN, task)
            except NoData:
                raise NoData(f"{missing} Or give any rated file as --stand-in FILE.") from None

    def _method(self, settings: Settings, classes: int) -> Supervised:
        ranking = self.key.method.partition("-")[2]
        if self.key.method == "majority":
            return majority(settings.weka)
        if self.key.method.startswith("bow"):
            top = int(self.key.options["top"]) if ranking else None
            words = BagOfWords(settings.rare(), ranking or None, top, not settings.bow_counts)
            return Supervised(words, settings.named_learner(settings.bow_learner))
        learner = settings.named_learner(settings.learner or thesis_learner(classes))
        compact = settings.compact()
        return Supervised(compact if self.key.method == "compact" else PolarWords(compact), learner)

    def _result(self, job: Job, dataset: Dataset, outcomes: list[Outcome]) -> Result:
        measures = estimate(job, outcomes, self.ordinal_measures) | facts(outcomes)
        paper_folds = self.design.folds * self.design.repeats
        # The one tokenising pass is shared out over the folds that read the same documents.
        used = (len(job.folds[0].train) + len(job.folds[0].test)) / len(job.data)
        readers = paper_folds if self.design.folds > 1 else 1
        reading = dataset.tokenising_seconds * used / readers
        setup = [seconds + reading for seconds in measures["setup_seconds"].per_fold]
        learning = measures["learner_seconds"].per_fold
        scale = self.design.folds if self.time_all_folds else 1
        measures["setup_seconds"] = Estimate.over(setup)
        measures["seconds"] = Estimate.over(
            [scale * (a + b) for a, b in zip(setup, learning, strict=True)]
        )
        return Result(
            self.key,
            "done",
            dataset.other_data or "",
            other_data=dataset.other_data is not None,
            folds=len(job.folds),
            paper_folds=paper_folds,
            test_to_train=job.test_to_train,
            measures=measures,
            signature={**job.signature, "corpus": dataset.digest},
        )
