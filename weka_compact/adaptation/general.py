"""Starting from the general lexicon, in place of a user's own sources (thesis section 7.3)."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.domains import Adapter, Domains, Known, mixed, require_both_classes
from weka_compact.adaptation.memo import once
from weka_compact.errors import InputError
from weka_compact.features.general import ENGLISH, POINTS, GeneralLexicon
from weka_compact.features.plus import Plus
from weka_compact.models.general import Anchored
from weka_compact.models.model import Fitted
from weka_compact.text.counts import Counts
from weka_compact.text.terms import merge_terms


def _known_share(lexicon: GeneralLexicon, target: Counts) -> float:
    documents = np.bincount(target.matrix.indices, minlength=len(target.terms))
    return lexicon.known_share(target.terms, documents)


@dataclass(frozen=True)
class FromLexicon(Adapter):
    """The ready model, or with labels the general preset."""

    base: Anchored
    target_labels = "optional"
    reads_sources = False

    def lexicon(self, domains: Domains) -> GeneralLexicon:
        return self.base.ready.lexicon

    def fit(self, domains: Domains, known: Known) -> Fitted:
        ready = self.base.ready
        if len(known):
            require_both_classes(known, domains.classes)
            labelled = mixed(domains.labelled(known.rows, known.labels))
            features = dataclasses.replace(ready.features(), lexicon=self.lexicon(domains))
            return self.base.fit(labelled, features.fit(labelled))
        if (share := _known_share(ready.lexicon, domains.target)) < ENGLISH:
            raise InputError(
                f"The general lexicon is of English, and knows only {share:.0%} of the target's "
                "words. Check --text, or give labels in its language with --source or --labelled."
            )
        return Fitted(self.lexicon(domains), ready.relearnt(domains.classes), domains.classes)


@dataclass(frozen=True)
class GrownLexicon(FromLexicon):
    """The ready model first labels the target's text. Each term in `least_documents` of it then
    adds `share` of s·|s| to its general score, where s is plus's score under those labels.

    It assumes nothing about the target's share of positives. The settings were chosen on the
    source corpora, each under a lexicon that left it out.
    """

    smoothing: float = 16.0
    least_documents: int = 5
    share: float = 0.5
    reads_unlabelled = True

    def lexicon(self, domains: Domains) -> GeneralLexicon:
        return once(domains, self, lambda: self._grown(domains))

    def _grown(self, domains: Domains) -> GeneralLexicon:
        ready, target = self.base.ready, domains.target
        general, guessed = ready.lexicon, ready.model.predict(target)[0]
        if len(np.unique(guessed)) < 2 or _known_share(general, target) < ENGLISH:
            return general
        features, data = Plus(self.smoothing), domains.labelled(np.arange(len(target)), guessed)
        plus = features.encoder(data.counts.terms, features.tally(data))
        common = np.flatnonzero(plus.columns(())["documents"] >= self.least_documents)
        scores, documents = (column[common] for column in plus.columns(()).values())
        terms, (old, new) = merge_terms([general.index, plus.index.take(common)])
        points, held_by = np.zeros((2, len(terms)), np.int32)
        points[old], held_by[old] = general.points, general.documents
        points[new] += np.rint(POINTS * self.share * scores * np.abs(scores)).astype(np.int32)
        held_by[new] += documents.astype(np.int32)
        return GeneralLexicon(terms.spelt(), points, held_by)
