"""Section 7.2.2: words by their ratio of occurrences to documents.

The thesis says that words which repeat within a document mark its topic, even when they score
strongly. A sentiment word should keep its side in other domains and a topic word should not, so
that is what is measured.
"""

from dataclasses import dataclass

import numpy as np

from weka_compact.features.compact import Lexicon, Unrepeated
from weka_compact.formatting import number
from weka_compact.models.recipes import METHODS
from weka_compact.replication.published import THESIS
from weka_compact.replication.setup import Setup
from weka_compact.report.document import Paragraph, Section, Table
from weka_compact.studies.corpora import CorpusDataset
from weka_compact.studies.datasets import Dataset, NoData
from weka_compact.studies.designs import GivenSplit
from weka_compact.studies.experiment import Experiment
from weka_compact.studies.pages.tables import not_run
from weka_compact.studies.result import Key, Result, caveats
from weka_compact.studies.run import Run
from weka_compact.text.documents import join
from weka_compact.text.terms import common_terms

REPEATED = Unrepeated.most_per_document
STRONG = 0.2  # distance of a precision score from 0.5
LISTED = 30
THESIS_EXAMPLES = ("the", "twain", "tolkien", "crichton", "iraq", "poem", "diet", "pan", "cash")
WORD_RATIOS = Key(THESIS, "7.2.2", "amazon-books", "binary", "word-ratios")


@dataclass(frozen=True)
class WordRatios(Experiment):
    """It trains no classifier, so planning it gives its result."""

    others: tuple[Dataset, ...] = ()

    def plan(self) -> Result:
        try:
            data, *others = (each.load(self.recipe) for each in (self.dataset, *self.others))
        except NoData as reason:
            return Result(self.key, "no-data", str(reason))
        parts = data.documents, join([other.documents for other in others])
        details = _study(*map(self.recipe.method().features.fit, parts))
        found = data.other_data or "", data.other_data is not None
        return Result(self.key, "done", *found, signature={"corpus": data.digest}, details=details)


def word_ratio_experiment(setup: Setup, domains: tuple[str, ...]) -> Experiment:
    s, names = setup.settings, dict.fromkeys([WORD_RATIOS.dataset, *domains])
    books, *others = (CorpusDataset(setup.library, n, "binary", s.tokeniser) for n in names)
    recipe = METHODS["compact"].changed(min_count=s.min_count, min_documents=s.min_documents)
    return WordRatios(WORD_RATIOS, books, recipe, GivenSplit(), others=tuple(others))


def _study(here: Lexicon, elsewhere: Lexicon) -> dict:
    ratios = (here.positive + here.negative) / here.documents
    words = here.terms.to_pylist()
    ours, theirs = common_terms(here.index, elsewhere.index)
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


_TITLE = "Word ratios"
_LISTS = {
    "thesis_examples": "The words that section 7.2.2 names",
    "highest": "The words with the most occurrences per document",
}


def word_ratios(run: Run) -> Section:
    command, result = run.command(WORD_RATIOS.table), run.done(WORD_RATIOS)
    if result is None:
        return Section(_TITLE, not_run(command, run.of_tables(THESIS, WORD_RATIOS.table)))
    columns = ["word", "per document", "documents", "precision"]

    def cells(word: dict) -> list[str]:
        ratio, score = number(word["ratio"], 2), number(word["score"])
        return [word["word"], ratio, f"{word['documents']:,}", score]

    tables = (
        Table(caption, columns, [*map(cells, result.details[name])], 1, command, caveats([result]))
        for name, caption in _LISTS.items()
    )
    lead = (
        "A word's ratio is its occurrences in the Amazon book reviews over the number of reviews "
        "that hold it. A precision of 1 is wholly positive, and 0 wholly negative."
    )
    return Section(_TITLE, [Paragraph(lead), *tables])
