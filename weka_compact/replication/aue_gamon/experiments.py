"""Every experiment of the paper: one for each published value, then its protocol on public data."""

from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.methods import Options, ngram_llr, recipes
from weka_compact.measures.splits import Fold, cross_validation
from weka_compact.models.methods import Outcome
from weka_compact.replication.aue_gamon import corpora, draws, grid
from weka_compact.replication.library import Library, NoData
from weka_compact.replication.published import ADAPTATION_PAPER, Key, published
from weka_compact.studies.estimates import estimate, facts
from weka_compact.studies.experiment import Effort, Experiment, Plan
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Result

FILMS = Key(
    ADAPTATION_PAPER, "1", "polarity", "binary", "ngram-llr", "train=polarity ngrams=1-3 top=20000"
)
LEAK = FILMS._replace(table="leak")
_LEAK_NOTE = "A leak, not a result: features were selected with the test documents' labels."


@dataclass(frozen=True)
class Unreleased:
    """A value that was trained or tested on one of Microsoft's corpora."""

    key: Key

    def plan(self, library: Library, effort: Effort) -> Plan:
        raise NoData(
            "Trained or tested on Microsoft's book, kb or pss corpus. They were never released, "
            "so they cannot be supplied; the same protocol is run on public domains."
        )


@dataclass(frozen=True)
class WithinFilms:
    """Table 1's 90.45%. `LEAK` selects its features on all the documents, to show the effect."""

    key: Key

    def plan(self, library: Library, effort: Effort) -> Plan:
        options, settings = self.key.options, library.settings
        dataset = library.dataset("polarity", "binary", orders=grid.FEATURE_SETS[options["ngrams"]])
        data = dataset.documents
        folds = cross_validation(len(data), grid.FOLDS, 1, settings.seed)
        if self.key == LEAK:
            folds = [Fold(fold.train, fold.test, np.arange(len(data))) for fold in folds]
        job = Job(self.key.name, data, ngram_llr(int(options["top"]), settings.weka), folds)
        note = _LEAK_NOTE if self.key == LEAK else "Features are selected inside each fold."

        def finish(outcomes: list[Outcome]) -> Result:
            return Result(
                self.key,
                "done",
                " ".join(filter(None, [dataset.other_data, note])),
                other_data=dataset.other_data is not None,
                folds=len(folds),
                paper_folds=grid.FOLDS,
                test_to_train=job.test_to_train,
                measures=estimate(job, outcomes) | facts(outcomes),
                signature={**job.signature, "corpus": dataset.digest},
            )

        return Plan(job, finish)


def _for_published(key: Key) -> Experiment:
    if key == FILMS:
        return WithinFilms(key)
    if (key.dataset, key.method) == ("polarity", "nb-em"):
        return draws.WithoutSources(key)
    return Unreleased(key)


def adaptation_experiments() -> list[Experiment]:
    return [
        *(_for_published(row.key) for row in published() if row.key.source == ADAPTATION_PAPER),
        WithinFilms(LEAK),
        *(
            draws.TransferCell(draws.transfer_key(group, target, method, labelled))
            for group, targets in corpora.GROUPS.items()
            for method, recipe in recipes(Options()).items()
            for target in targets
            for labelled in draws.sizes(recipe)
        ),
        *(
            grid.GridCell(grid.grid_key(train, ngrams, top))
            for train in corpora.DOMAINS
            for ngrams in grid.FEATURE_SETS
            for top in grid.CUT_OFFS
        ),
    ]
