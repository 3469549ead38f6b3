"""One classifier on pooled sources (Aue and Gamon 5.1 and 5.2), or on the target's labels alone."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.domains import Adapter, Domains, Known, mixed, require_both_classes
from weka_compact.adaptation.memo import once
from weka_compact.errors import InputError
from weka_compact.models.methods import Supervised
from weka_compact.models.model import Fitted
from weka_compact.text.counts import Counts
from weka_compact.text.documents import Documents, join
from weka_compact.text.terms import Terms, common_terms

NGRAM_MIN_COUNT = 3  # section 3: a domain's features are its n-grams that occur this often


def pool(domains: Domains) -> Documents:
    """All the sources as one set."""
    return once(domains, "pool", lambda: join(domains.sources))


def domain_vocabulary(counts: Counts, min_count: int, min_documents: int = 1) -> Terms:
    """The terms that occur at least so often, in at least so many documents."""
    widely = np.bincount(counts.matrix.indices, minlength=len(counts.terms)) >= min_documents
    return counts.terms.take(np.flatnonzero((counts.matrix.sum(axis=0) >= min_count) & widely))


@dataclass(frozen=True)
class AllData(Adapter):
    """Train on all the sources, and take no notice of the target."""

    base: Supervised
    target_labels = "unused"

    def fit(self, domains: Domains, known: Known) -> Fitted:
        return once(domains, self, lambda: self.base.fit(mixed(pool(domains))))


@dataclass(frozen=True)
class Limit(Adapter):
    """As `AllData`, but features are chosen among the terms of the target's vocabulary."""

    base: Supervised
    min_count: int = NGRAM_MIN_COUNT
    target_labels = "unused"
    reads_unlabelled = True

    def fit(self, domains: Domains, known: Known) -> Fitted:
        return once(domains, self, lambda: self._fit(domains))

    def _fit(self, domains: Domains) -> Fitted:
        data = pool(domains)
        vocabulary = domain_vocabulary(domains.target, self.min_count)
        shared = common_terms(vocabulary, data.counts.terms)[1]
        if not len(shared):
            raise InputError(
                f"The shared vocabulary is empty: no term of the sources occurs at least "
                f"{self.min_count} times in the target. Give more target text."
            )
        return self.base.fit(mixed(dataclasses.replace(data, counts=data.counts.columns(shared))))


@dataclass(frozen=True)
class TargetOnly(Adapter):
    """The baseline of the paper's figures: train on the labelled target documents alone."""

    base: Supervised
    target_labels = "needed"
    reads_sources = False

    def fit(self, domains: Domains, known: Known) -> Fitted:
        require_both_classes(known, domains.classes)
        return self.base.fit(mixed(domains.labelled(known.rows, known.labels)))
