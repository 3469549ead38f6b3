"""Adaptation as methods for the runner, over one set of documents that holds every domain."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from weka_compact.adaptation.domains import Adapter, Domains, Known, recounted
from weka_compact.adaptation.memo import clock, once
from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Outcome, decide
from weka_compact.text.documents import Documents

Span = tuple[int, int]


def spans(sizes: list[int]) -> list[Span]:
    """The first row of each domain and the row after its last, once they are joined."""
    ends = np.cumsum([0, *sizes]).tolist()
    return list(pairwise(ends))


def domain(data: Documents, span: Span) -> Documents:
    """One domain's documents, over its own terms."""

    def cut() -> Documents:
        part = data.rows(np.arange(*span))
        return recounted(part, part.counts.trimmed())

    return once(data, span, cut)


@dataclass(frozen=True)
class Transfer:
    """A fold's training rows are the target's labelled documents, and its test rows others.

    The adapter gets the target's text, test documents included as in the paper's footnote 1,
    and the labels of the training rows alone.
    """

    adapter: Adapter
    sources: tuple[Span, ...]
    target: Span

    def domains(self, data: Documents) -> Domains:
        def cut() -> Domains:
            sources = tuple(map(partial(domain, data), self.sources))
            return Domains(sources, domain(data, self.target).counts, data.classes)

        return once(data, (self.sources, self.target), cut)

    def run(self, data: Documents, fold: Fold) -> Outcome:
        domains, first = self.domains(data), self.target[0]
        started = clock()
        fitted = self.adapter.fit(domains, Known(fold.train - first, data.labels[fold.train]))
        probabilities = fitted.probabilities(domains.target.rows(fold.test - first))
        facts = {**fitted.facts, "seconds": clock() - started}
        return Outcome(decide(probabilities), probabilities, facts=facts)
