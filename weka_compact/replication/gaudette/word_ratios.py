"""Section 7.2.2: words by their ratio of occurrences to documents.

The thesis says that words which repeat within a document mark its topic, even when they score
strongly. A sentiment word should keep its side in other domains and a topic word should not, so
that is what is measured.
"""

from dataclasses import dataclass

import numpy as np

from weka_compact.features.compact import Lexicon
from weka_compact.models.methods import majority
from weka_compact.replication.library import Library
from weka_compact.replication.published import Key
from weka_compact.studies.experiment import Effort, Plan
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Result
from weka_compact.text.counts import common_terms
from weka_compact.text.documents import Documents, join

REPEATED = 2.0  # occurrences per document
STRONG = 0.2  # distance of a precision score from 0.5
LISTED = 30
THESIS_EXAMPLES = ("the", "twain", "tolkien", "crichton", "iraq", "poem", "diet", "pan", "cash")


@dataclass(frozen=True)
class WordRatios:
    key: Key
    domains: tuple[str, ...]

    def plan(self, library: Library, effort: Effort) -> Plan:
        def lexicon(data: Documents) -> Lexicon:
            compact = library.settings.overlaid({"score": "precision"}).compact()
            return compact.encoder(data.counts.terms, compact.tally(data))

        dataset = library.dataset(self.key.dataset, "binary")
        others = [library.dataset(d, "binary") for d in self.domains if d != self.key.dataset]
        details = _study(lexicon(dataset.documents), lexicon(join([o.documents for o in others])))
        result = Result(
            self.key,
            "done",
            dataset.other_data or "",
            other_data=dataset.other_data is not None,
            signature={"corpus": dataset.digest},
            details=details,
        )
        return Plan(Job(self.key.name, dataset.documents, majority(), []), lambda _: result)


def _study(here: Lexicon, elsewhere: Lexicon) -> dict:
    ratios = (here.positive + here.negative) / here.documents
    words = here.terms.to_pylist()
    ours, theirs = common_terms(here.terms, elsewhere.terms)
    strong = np.abs(here.scores[ours] - 0.5).round(9) >= STRONG
    same_side = (here.scores[ours] - 0.5) * (elsewhere.scores[theirs] - 0.5) > 0

    def listed(i: int) -> dict:
        return {
            "word": words[i],
            "ratio": float(ratios[i]),
            "documents": int(here.documents[i]),
            "score": float(here.scores[i]),
        }

    def group(members: np.ndarray) -> dict:
        return {"words": int(members.sum()), "same_side": int(same_side[members].sum())}

    return {
        "highest": [listed(i) for i in np.argsort(-ratios, kind="stable")[:LISTED]],
        "thesis_examples": [listed(words.index(w)) for w in THESIS_EXAMPLES if w in words],
        "repeated": group(strong & (ratios[ours] >= REPEATED)),
        "others": group(strong & (ratios[ours] < REPEATED)),
    }
