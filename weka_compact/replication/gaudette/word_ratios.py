"""Section 7.2.2: words by their ratio of occurrences to documents.

The thesis says that words which repeat within a document mark its topic, even when they score
strongly. A sentiment word should keep its side in other domains and a topic word should not, so
that is what is measured.
"""

import dataclasses
from dataclasses import dataclass

import numpy as np

from weka_compact.features.compact import Lexicon
from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Outcome
from weka_compact.models.recipes import METHODS, Recipe
from weka_compact.replication.published import THESIS
from weka_compact.replication.setup import Setup
from weka_compact.studies.corpora import CorpusDataset
from weka_compact.studies.datasets import Data
from weka_compact.studies.designs import Design
from weka_compact.studies.experiment import Experiment
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Key, Result
from weka_compact.text.counts import common_terms
from weka_compact.text.documents import join

REPEATED = 2.0  # occurrences per document
STRONG = 0.2  # distance of a precision score from 0.5
LISTED = 30
THESIS_EXAMPLES = ("the", "twain", "tolkien", "crichton", "iraq", "poem", "diet", "pan", "cash")
WORD_RATIOS = Key(THESIS, "7.2.2", "amazon-books", "binary", "word-ratios")


@dataclass(frozen=True)
class WithOthers:
    """The first corpus, and after its rows those of the others, which only score words."""

    corpora: list[CorpusDataset]

    def load(self, recipe: Recipe) -> Data:
        first, *_ = parts = [corpus.load(recipe) for corpus in self.corpora]
        documents = join([part.documents for part in parts])
        own, extra = np.split(np.arange(len(documents)), [len(first.documents)])
        return dataclasses.replace(first, documents=documents, rows=own, extra=extra)


class NoFolds(Design):
    def split(self, data: Data) -> list[Fold]:
        return []


class WordRatios(Experiment):
    def result(self, job: Job, data: Data, outcomes: list[Outcome]) -> Result:
        compact = self.recipe.method().features
        details = _study(*(compact.fit(job.data, rows) for rows in (data.usable, data.extra)))
        found = data.other_data or "", data.other_data is not None
        return Result(self.key, "done", *found, signature={"corpus": data.digest}, details=details)


def word_ratio_experiment(setup: Setup, domains: tuple[str, ...]) -> Experiment:
    s, names = setup.settings, dict.fromkeys([WORD_RATIOS.dataset, *domains])
    dataset = WithOthers([CorpusDataset(setup.library, n, "binary", s.tokeniser) for n in names])
    recipe = METHODS["compact"].changed(min_count=s.min_count, min_documents=s.min_documents)
    return WordRatios(WORD_RATIOS, dataset, recipe, NoFolds())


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
