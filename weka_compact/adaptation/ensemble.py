"""An SMO over the scores of one classifier per source and n-gram order (Aue and Gamon 5.3)."""

import dataclasses
from dataclasses import dataclass
from functools import partial

from weka_compact.adaptation.domains import Adapter, Domains, Known, mixed, require_both_classes
from weka_compact.adaptation.memo import once
from weka_compact.bridge.learners import Learner
from weka_compact.errors import InputError
from weka_compact.measures.splits import shuffled
from weka_compact.models.adapted import Member, MemberScores  # pickles of 0.1.0 look for them here
from weka_compact.models.methods import Supervised
from weka_compact.models.model import Fitted
from weka_compact.text.documents import Documents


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
        # Scored first and shuffled after, as a product's last bit can depend on its row's place.
        order, meta = shuffled(len(labelled), seed=0), Supervised(self.base.features, self.meta)
        rows = encoder.transform(labelled.counts)[order]
        return meta.fit_rows(encoder, rows, labelled.labels[order], labelled)

    def _member(self, source: Documents, order: int) -> Member | None:
        """None where a small source repeats no n-gram of this order."""
        data = dataclasses.replace(source, counts=source.counts.of_orders((order,)))
        try:
            encoder = self.base.features.fit(data)
        except InputError:
            return None
        plane = self.base.fit(mixed(data), encoder).hyperplane()
        assert plane, "a member is a linear SMO"
        return Member(encoder, plane)
