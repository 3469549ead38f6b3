"""Section 7.2.2: the words that repeat most within a document."""

from weka_compact.formatting import number
from weka_compact.replication.gaudette.word_ratios import WORD_RATIOS
from weka_compact.replication.published import THESIS
from weka_compact.report.document import Paragraph, Section, Table
from weka_compact.studies.pages.tables import not_run
from weka_compact.studies.result import caveats
from weka_compact.studies.run import Run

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
