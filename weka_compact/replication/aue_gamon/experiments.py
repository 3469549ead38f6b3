"""Every experiment of the paper: one for each published value, then its protocol on public data."""

import dataclasses

import numpy as np

from weka_compact.adaptation.recipes import NGRAM_LLR
from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Outcome
from weka_compact.models.recipes import Recipe
from weka_compact.replication.aue_gamon import corpora, draws, grid
from weka_compact.replication.published import ADAPTATION_PAPER, published
from weka_compact.replication.setup import Setup
from weka_compact.studies.corpora import CorpusDataset
from weka_compact.studies.datasets import Data, NoData
from weka_compact.studies.designs import CrossValidation, GivenSplit
from weka_compact.studies.experiment import Experiment
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Key, Result

FILMS = Key(
    ADAPTATION_PAPER, "1", "polarity", "binary", "ngram-llr", "train=polarity ngrams=1-3 top=20000"
)
LEAK = FILMS._replace(table="leak")
_LEAK_NOTE = "A leak, not a result: features were selected with the test documents' labels."


class Unreleased:
    def load(self, recipe: Recipe) -> Data:
        raise NoData(
            "Trained or tested on Microsoft's book, kb or pss corpus. They were never released, "
            "so they cannot be supplied; the same protocol is run on public domains."
        )


class Leaking(CrossValidation):
    """Features are selected on all the documents, to show the effect."""

    def split(self, data: Data) -> list[Fold]:
        return [Fold(f.train, f.test, np.arange(len(data.documents))) for f in super().split(data)]


class WithinFilms(Experiment):
    """Table 1's 90.45%."""

    def result(self, job: Job, data: Data, outcomes: list[Outcome]) -> Result:
        result = super().result(job, data, outcomes)
        note = _LEAK_NOTE if self.key == LEAK else "Features are selected inside each fold."
        return dataclasses.replace(result, note=f"{result.note} {note}".strip())


def _for_published(setup: Setup, key: Key) -> Experiment:
    if key in (FILMS, LEAK):
        films = CorpusDataset(setup.library, "polarity", "binary", setup.settings.tokeniser)
        recipe = NGRAM_LLR.changed(top=int(key.options["top"]), weka=setup.settings.weka)
        design = (Leaking if key == LEAK else CrossValidation)(folds=grid.FOLDS)
        return WithinFilms(key, films, recipe, setup.scheduled(design))
    if (key.dataset, key.method) == ("polarity", "nb-em"):
        return draws.draws(setup, key)
    return Experiment(key, Unreleased(), NGRAM_LLR, GivenSplit())


def adaptation_experiments(setup: Setup) -> list[Experiment]:
    return [
        *(
            _for_published(setup, key)
            for key in (*(r.key for r in published(ADAPTATION_PAPER)), LEAK)
        ),
        *(
            draws.draws(setup, draws.transfer_key(group, target, method, labelled))
            for group, targets in corpora.GROUPS.items()
            for method in draws.RECIPES
            for target in targets
            for labelled in draws.sizes(method)
        ),
        *(
            grid.setting(setup, grid.grid_key(train, ngrams, top))
            for train in corpora.DOMAINS
            for ngrams in grid.FEATURE_SETS
            for top in grid.CUT_OFFS
        ),
    ]
