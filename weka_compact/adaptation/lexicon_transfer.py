"""Word scores pooled over domains and moved towards the target (thesis section 7.3)."""

from dataclasses import dataclass

import numpy as np

from weka_compact import defaults
from weka_compact.adaptation.domains import Adapter, Domains, Known, mixed
from weka_compact.adaptation.memo import once
from weka_compact.adaptation.pooled import pool
from weka_compact.bridge.learners import Learner
from weka_compact.errors import InputError
from weka_compact.features.compact import Compact, Lexicon
from weka_compact.features.scores import score
from weka_compact.models.methods import Supervised
from weka_compact.models.model import Fitted
from weka_compact.text.documents import Documents, join
from weka_compact.text.terms import merge_terms

MAX_WEIGHT = 1_000_000


@dataclass(frozen=True)
class LexiconTransfer(Adapter):
    """The section's d is `min_domains` (all of them, if there are fewer), t `flip`, w `weight`.

    The defaults of t and w are its own examples. The learner trains on the sources and the
    labelled target documents, all under the final lexicon.
    """

    compact: Compact
    learner: Learner
    min_domains: int = defaults.MIN_DOMAINS
    flip: float = defaults.FLIP
    weight: int = defaults.TARGET_WEIGHT
    target_labels = "optional"

    def __post_init__(self) -> None:
        if self.min_domains < 1:
            raise InputError(f"A word must be seen in at least 1 domain, not {self.min_domains}.")
        if not self.flip >= 0:
            raise InputError(f"The largest flip of a score must be 0 or more, not {self.flip}.")
        if not 0 <= self.weight <= MAX_WEIGHT or self.weight % 1:
            raise InputError(
                f"The weight of target counts must be a whole number from 0 to {MAX_WEIGHT:,}, "
                f"not {self.weight}."
            )

    def fit(self, domains: Domains, known: Known) -> Fitted:
        if not len(known):
            return once(domains, self, lambda: self._fit(domains, known))
        return self._fit(domains, known)

    def _fit(self, domains: Domains, known: Known) -> Fitted:
        labelled = domains.labelled(known.rows, known.labels)
        lexicon = self.lexicon(domains.sources, labelled)
        sample = mixed(join([pool(domains), labelled]))
        return Supervised(self.compact, self.learner).fit(sample, lexicon)

    def lexicon(self, sources: tuple[Documents, ...], labelled: Documents) -> Lexicon:
        """Steps 1 to 4. A word off the master list needs the rare-word rule in the target."""
        parts = [*sources, labelled]
        terms, positions = merge_terms([part.counts.terms for part in parts])
        tallies = np.zeros((len(parts), 3, len(terms)), np.int64)
        for tally, part, position in zip(tallies, parts, positions, strict=True):
            tally[:, position] = self.compact.tally(part)
        on_master_list = self._master_list(tallies[:-1])
        if not on_master_list.any():
            raise InputError(
                f"The shared vocabulary is empty: no word occurs {self.compact.rare.min_count} "
                f"times over at least {min(self.min_domains, len(sources))} of the sources and "
                "keeps its polarity. Add documents, lower --min-domains or raise --flip."
            )
        master, target = tallies[:-1].sum(axis=0), tallies[-1]
        weighted = target * np.array([[int(self.weight)], [int(self.weight)], [1]])
        kept = np.flatnonzero(on_master_list | (self._scored(target) & (self.weight > 0)))
        combined = master * on_master_list + weighted
        totals = (master + weighted)[:2].sum(axis=1)
        return self.compact.lexicon(terms.take(kept).spelt(), combined[:, kept], totals)

    def _master_list(self, tallies: np.ndarray) -> np.ndarray:
        """Steps 2 and 3: whether each word is seen in d domains and flips in none."""
        master = tallies.sum(axis=0)
        seen = (tallies[:, 2] > 0).sum(axis=0) >= min(self.min_domains, len(tallies))
        kept = seen & (master[0] + master[1] >= self.compact.rare.min_count)
        for tally in tallies:
            both = np.flatnonzero(kept & self._scored(tally))
            ours, theirs = self._leanings(master, both), self._leanings(tally, both)
            # Rounded, so that a change from 0.55 to 0.45 is 0.1 and no more.
            flips = (ours * theirs < 0) & (np.abs(ours - theirs).round(12) > self.flip)
            kept[both[flips]] = False
        return kept

    def _scored(self, tally: np.ndarray) -> np.ndarray:
        """Step 1: whether each word is on one domain's own list."""
        rare = self.compact.rare
        return (tally[0] + tally[1] >= rare.min_count) & (tally[2] >= rare.min_documents)

    def _leanings(self, tally: np.ndarray, words: np.ndarray) -> np.ndarray:
        """The words' scores less the neutral one."""
        scorer = score(self.compact.score)
        values = scorer.values(tally[1, words], tally[0, words], tally[:2].sum(axis=1))
        return values - (1 + scorer.lowest) / 2
