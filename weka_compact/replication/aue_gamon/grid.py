"""Section 4: four feature sets and six cut-offs, within and across domains."""

from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.domains import learn, of_orders, recounted
from weka_compact.adaptation.folds import Span, domain
from weka_compact.adaptation.memo import once
from weka_compact.adaptation.methods import NGRAMS, ngram_llr
from weka_compact.measures.splits import Fold, cross_validation
from weka_compact.models.methods import Outcome, Supervised
from weka_compact.replication.aue_gamon import corpora
from weka_compact.replication.aue_gamon.answers import pack
from weka_compact.replication.library import Library
from weka_compact.replication.published import ADAPTATION_PAPER, Key
from weka_compact.studies.estimates import Estimate, facts
from weka_compact.studies.experiment import Effort, Plan
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Result
from weka_compact.text.counts import Analyser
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
    source: Span

    def run(self, data: Documents, fold: Fold) -> Outcome:
        source = domain(data, self.source)
        part = source.rows(np.sort(fold.train) - self.source[0])
        part = recounted(part, of_orders(part.counts, self.orders))
        features = self.base.features
        encoder = features.encoder(part.counts.terms, features.tally(part))
        width = len(encoder.terms)

        def margins() -> np.ndarray:
            plane = learn(self.base.learner, encoder, part).hyperplane()
            return plane.margins(encoder.transform(data.counts.rows(fold.test)))

        # Cut-offs above the size of the vocabulary all give one classifier.
        found = once(source, (self.base.learner, self.orders, width, fold.digest), margins)
        predicted = (found > 0).astype(int)
        return Outcome(predicted, np.eye(2)[predicted], found, {"features": width})


@dataclass(frozen=True)
class GridCell:
    """One setting trained on one domain. Fold k is tested on fold k of every domain, so all
    settings and sources are compared on the same documents. A domain's name is its accuracy's.
    """

    key: Key

    def plan(self, library: Library, effort: Effort) -> Plan:
        settings, options = library.settings, self.key.options
        analyser = Analyser(settings.tokeniser or corpora.TOKENISER, NGRAMS)
        joined = corpora.joined(library, analyser, corpora.never_kept(library))
        data, source = joined.documents, joined.spans[self.key.dataset]
        split = {
            span: cross_validation(span[1] - span[0], FOLDS, 1, settings.seed)
            for span in joined.spans.values()
        }
        folds = [
            Fold(
                source[0] + split[source][k].train,
                np.concatenate([span[0] + own[k].test for span, own in split.items()]),
            )
            for k in range(FOLDS)
        ]
        top = None if options["top"] == "all" else int(options["top"])
        method = Across(ngram_llr(top, settings.weka), FEATURE_SETS[options["ngrams"]], source)
        job = Job(self.key.name, data, method, folds)
        return Plan(job, lambda outcomes: self._result(job, joined.spans, outcomes))

    def _result(self, job: Job, spans: dict[str, Span], outcomes: list[Outcome]) -> Result:
        right = {
            name: [
                (outcome.predicted == job.data.labels[fold.test])[
                    (start <= fold.test) & (fold.test < stop)
                ]
                for fold, outcome in zip(job.folds, outcomes, strict=True)
            ]
            for name, (start, stop) in spans.items()
        }
        on = {name: Estimate.over([float(r.mean()) for r in rs]) for name, rs in right.items()}
        return Result(
            self.key,
            "done",
            corpora.OTHER_DATA,
            other_data=True,
            folds=len(job.folds),
            paper_folds=FOLDS,
            test_to_train=1 / (FOLDS - 1),
            measures={"accuracy": on[self.key.dataset], **on, **facts(outcomes)},
            signature=job.signature,
            details={"right": {name: pack(np.concatenate(rs)) for name, rs in right.items()}},
        )
