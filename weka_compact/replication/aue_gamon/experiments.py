"""Every experiment of the paper: one for each published value, then its protocol on public data."""

import dataclasses

import numpy as np

from weka_compact.adaptation.recipes import NGRAM_LLR
from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Outcome
from weka_compact.models.recipes import Recipe
from weka_compact.replication.aue_gamon import corpora, draws, grid, sweeps
from weka_compact.replication.aue_gamon.sweeps import FILMS
from weka_compact.replication.published import ADAPTATION_PAPER, published
from weka_compact.replication.setup import Setup
from weka_compact.studies.corpora import CorpusDataset
from weka_compact.studies.datasets import Data, NoData
from weka_compact.studies.designs import CrossValidation, GivenSplit
from weka_compact.studies.experiment import Experiment
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Key, Result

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
        note = _LEAK_NOTE if _leaks(self.key) else "Features are selected inside each fold."
        return dataclasses.replace(result, note=f"{result.note} {note}".strip())


def _leaks(key: Key) -> bool:
    return key == LEAK or "leak" in key.options


def _films(setup: Setup, key: Key) -> Experiment:
    films = CorpusDataset(setup.library, "polarity", "binary", setup.settings.tokeniser)
    top = None if key.options["top"] == "all" else int(key.options["top"])
    design = (Leaking if _leaks(key) else CrossValidation)(folds=grid.FOLDS)
    recipe = NGRAM_LLR.changed(top=top, weka=setup.settings.weka)
    return WithinFilms(key, films, recipe, setup.scheduled(design))


def _for_published(setup: Setup, key: Key) -> Experiment:
    if key == FILMS:
        return _films(setup, key)
    if (key.dataset, key.method) == ("polarity", "nb-em"):
        return draws.draws(setup, key)
    return Experiment(key, Unreleased(), NGRAM_LLR, GivenSplit())


def adaptation_experiments(setup: Setup) -> list[Experiment]:
    return [
        *(_for_published(setup, row.key) for row in published(ADAPTATION_PAPER)),
        *(_films(setup, key) for key in (LEAK, *(key for *_, key in sweeps.FILM_CASES))),
        *(draws.draws(setup, key) for *_, key in sweeps.EM_CASES),
        *(
            draws.draws(setup, sweeps.lambda_key(domain, weight))
            for domain in corpora.DOMAINS
            for weight in sweeps.LAMBDAS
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
