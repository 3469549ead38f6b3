"""An SMO over the scores of one classifier per source and n-gram order (Aue and Gamon 5.3)."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from weka_compact.adaptation.domains import (
    Adapter,
    Domains,
    Fitted,
    Known,
    fit_learner,
    of_orders,
    recounted,
    require_both_classes,
)
from weka_compact.adaptation.memo import once
from weka_compact.bridge.learners import Learner
from weka_compact.bridge.training import Trained
from weka_compact.errors import InputError
from weka_compact.features.bag import Vocabulary
from weka_compact.features.base import Encoder
from weka_compact.models.methods import Supervised
from weka_compact.text.counts import Counts, merge_terms
from weka_compact.text.documents import Documents


@dataclass(frozen=True)
class Member:
    """A source's linear SMO. Its score is the margin, `row @ weights - bias`."""

    encoder: Encoder
    weights: np.ndarray
    bias: float

    def scores(self, counts: Counts) -> np.ndarray:
        return self.encoder.transform(counts) @ self.weights - self.bias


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
        trained = fit_learner(self.base.learner, encoder, data).classifier
        plane = trained.hyperplane() if isinstance(trained, Trained) else None
        if plane is None:
            raise InputError("The members of an ensemble must be linear SMOs.")
        weights, bias = plane
        if isinstance(encoder, Vocabulary) and encoder.presence:
            return Member(encoder, weights, bias)
        # SMO's weights are for columns that it has scaled to [0, 1].
        rows = sp.csr_array(encoder.transform_tallied(data)).toarray()
        lowest, width = rows.min(axis=0), np.ptp(rows, axis=0)
        weights = np.divide(weights, width, out=np.zeros_like(weights), where=width > 0)
        return Member(encoder, weights, float(bias + lowest @ weights))
