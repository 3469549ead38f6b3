"""Adaptation as a method for the runner, over documents in which each domain is a group."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.domains import Adapter, Domains, Known
from weka_compact.adaptation.memo import clock, once
from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Outcome
from weka_compact.models.recipes import Recipe
from weka_compact.text.documents import Documents


def domain(data: Documents, group: int) -> Documents:
    """One domain's documents, over its own terms."""

    def cut() -> Documents:
        part = data.rows(data.members(group))
        return dataclasses.replace(part, counts=part.counts.trimmed())

    return once(data, group, cut)


@dataclass(frozen=True)
class Transfer:
    """A fold's training rows are the target's labelled documents, and its test rows others.

    The adapter gets the target's text, test documents included as in the paper's footnote 1,
    and the labels of the training rows alone.
    """

    adapter: Adapter
    sources: tuple[int, ...]
    target: int

    def domains(self, data: Documents) -> Domains:
        def cut() -> Domains:
            sources = tuple(domain(data, group) for group in self.sources)
            return Domains(sources, domain(data, self.target).counts, data.classes)

        return once(data, (self.sources, self.target), cut)

    def run(self, data: Documents, fold: Fold) -> Outcome:
        domains, members = self.domains(data), data.members(self.target)
        train, test = (np.searchsorted(members, rows) for rows in (fold.train, fold.test))
        started = clock()
        fitted = self.adapter.fit(domains, Known(train, data.labels[fold.train]))
        answers = fitted.predict(domains.target.rows(test))
        return Outcome(*answers, facts={**fitted.about, "seconds": clock() - started})


def transferred(recipe: Recipe, sources: tuple[int, ...], target: int) -> Recipe:
    """A recipe for an adapter, as one for a method that moves between those groups."""
    return dataclasses.replace(
        recipe, build=lambda *given: Transfer(recipe.build(*given), sources, target)
    )
