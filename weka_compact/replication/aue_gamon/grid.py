"""Section 4: four feature sets and six cut-offs, within and across domains."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.domains import mixed
from weka_compact.adaptation.folds import domain
from weka_compact.adaptation.memo import once
from weka_compact.adaptation.recipes import NGRAM_LLR, NGRAMS
from weka_compact.measures.splits import Fold, cross_validation
from weka_compact.models.methods import Outcome, Supervised
from weka_compact.replication.aue_gamon.corpora import DOMAINS, Joined
from weka_compact.replication.published import ADAPTATION_PAPER
from weka_compact.replication.setup import Setup
from weka_compact.studies.datasets import Data
from weka_compact.studies.designs import CrossValidation
from weka_compact.studies.estimates import Estimate
from weka_compact.studies.experiment import Experiment
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Key, Result, pack
from weka_compact.text.documents import Documents

FOLDS = 5
FEATURE_SETS = {"1-3": NGRAMS, "1": (1,), "2": (2,), "3": (3,)}
CUT_OFFS = ("all", "20000", "10000", "5000", "2000", "1000")


def grid_key(train: str, ngrams: str, top: str) -> Key:
    return Key(ADAPTATION_PAPER, "grid", train, "binary", "ngram-llr", f"ngrams={ngrams} top={top}")


@dataclass(frozen=True)
class Across:
    """Train within one domain, and test on rows of any."""

    base: Supervised
    orders: tuple[int, ...]
    source: int

    def run(self, data: Documents, fold: Fold) -> Outcome:
        source = domain(data, self.source)
        part = source.rows(np.searchsorted(data.members(self.source), np.sort(fold.train)))
        part = dataclasses.replace(part, counts=part.counts.of_orders(self.orders))
        encoder = self.base.features.fit(part)
        width = len(encoder.terms)

        def margins() -> np.ndarray:
            plane = self.base.fit(mixed(part), encoder).hyperplane()
            assert plane
            return plane.margins(encoder.transform(data.counts.rows(fold.test)))

        # Cut-offs above the size of the vocabulary all give one classifier.
        found = once(source, (self.base.learner, self.orders, width, fold.digest), margins)
        predicted = (found > 0).astype(int)
        return Outcome(predicted, np.eye(2)[predicted], found, {"features": width})


class OnEveryDomain(CrossValidation):
    """Fold k is tested on fold k of every domain, so all sources meet on the same documents."""

    def split(self, data: Data) -> list[Fold]:
        each = [
            [fold.among(rows) for fold in cross_validation(len(rows), self.folds, 1, self.seed)]
            for rows in map(data.documents.members, range(len(DOMAINS)))
        ]
        return [
            Fold(fold.train, np.concatenate([folds[k].test for folds in each]))
            for k, fold in enumerate(super().split(data))
        ]


class ByDomain(Experiment):
    """The accuracy on each domain is a measure of that domain's name."""

    def result(self, job: Job, data: Data, outcomes: list[Outcome]) -> Result:
        result, on, right = super().result(job, data, outcomes), {}, {}
        for group, name in enumerate(DOMAINS):
            each = [
                (o.predicted == job.data.labels[f.test])[np.isin(f.test, job.data.members(group))]
                for f, o in zip(job.folds, outcomes, strict=True)
            ]
            on[name] = Estimate.over([float(fold.mean()) for fold in each])
            right[name] = [pack(np.concatenate(each))]
        measures = {**result.measures, "accuracy": on[self.key.dataset], **on}
        return dataclasses.replace(result, measures=measures, right=right)


def setting(setup: Setup, key: Key) -> Experiment:
    """One of the 24 settings, trained on one domain."""
    top, orders = key.options["top"], FEATURE_SETS[key.options["ngrams"]]
    base = NGRAM_LLR.changed(top=None if top == "all" else int(top), weka=setup.settings.weka)
    source = DOMAINS.index(key.dataset)
    recipe = dataclasses.replace(base, build=lambda *_: Across(base.method(), orders, source))
    design = setup.scheduled(OnEveryDomain(folds=FOLDS))
    return ByDomain(key, Joined(setup, key.dataset), recipe, design, measures=())
