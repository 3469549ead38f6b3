"""An SMO over the scores of one classifier per source and n-gram order (Aue and Gamon 5.3)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from weka_compact.adaptation.domains import (
    Adapter,
    Domains,
    Fitted,
    Known,
    fit_learner,
    learn,
    of_orders,
    recounted,
    require_both_classes,
)
from weka_compact.adaptation.memo import once
from weka_compact.bridge.learners import Learner
from weka_compact.errors import InputError
from weka_compact.features.base import Encoder
from weka_compact.models.hyperplane import Hyperplane
from weka_compact.models.methods import Supervised
from weka_compact.text.counts import Counts, merge_terms
from weka_compact.text.documents import Documents


@dataclass(frozen=True)
class Member:
    """A source's linear SMO. Its score is its margin."""

    encoder: Encoder
    plane: Hyperplane

    def scores(self, counts: Counts) -> np.ndarray:
        return self.plane.margins(self.encoder.transform(counts))


@dataclass(frozen=True)
class MemberScores(Encoder):
    """One column per member of an ensemble."""

    members: tuple[Member, ...]
    labels: tuple[str, ...]

    @property
    def terms(self) -> pa.StringArray:
        return merge_terms([member.encoder.terms for member in self.members])[0]

    def names(self) -> list[str]:
        return list(self.labels)

    def transform(self, counts: Counts) -> np.ndarray:
        return np.column_stack([member.scores(counts) for member in self.members])


@dataclass(frozen=True)
class Ensemble(Adapter):
    """`base` on each source and each of `orders`; `meta` weighs them on the target's labels."""

    base: Supervised
    meta: Learner
    orders: tuple[int, ...] = (1, 2, 3)
    target_labels = "needed"

    def fit(self, domains: Domains, known: Known) -> Fitted:
        require_both_classes(known, domains.classes)
        members = {
            f"source {number}, {order}-grams": member
            for number, source in enumerate(domains.sources, 1)
            for order in self.orders
            if (member := once(source, (self.base, order), partial(self._member, source, order)))
        }
        if not members:
            raise InputError("No source has a term that passes the rare-word rule. Add documents.")
        encoder = MemberScores(tuple(members.values()), tuple(members))
        labelled = domains.labelled(known.rows, known.labels)
        return fit_learner(self.meta, encoder, labelled)

    def _member(self, source: Documents, order: int) -> Member | None:
        """None where a small source repeats no n-gram of this order."""
        data = recounted(source, of_orders(source.counts, (order,)))
        try:
            encoder = self.base.features.encoder(data.counts.terms, self.base.features.tally(data))
        except InputError:
            return None
        return Member(encoder, learn(self.base.learner, encoder, data).hyperplane())
