"""The copies in the thesis's corpora, and how far they move its results."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from weka_compact.adaptation.memo import once
from weka_compact.formatting import number
from weka_compact.measures.splits import Fold
from weka_compact.models.methods import Outcome
from weka_compact.replication.published import THESIS
from weka_compact.report.document import Paragraph, Section, Table
from weka_compact.studies.comparison import compare
from weka_compact.studies.corpora import Library
from weka_compact.studies.datasets import Data
from weka_compact.studies.experiment import Experiment
from weka_compact.studies.jobs import Job
from weka_compact.studies.pages.tables import not_run
from weka_compact.studies.result import Result, caveats
from weka_compact.studies.run import Run
from weka_compact.text.copies import Copies, find_copies
from weka_compact.text.counts import chunks

TABLE, WITHOUT = "duplicates", "copies=out"
_TITLE = "Duplicates in the corpora"


@dataclass(frozen=True, kw_only=True)
class WithoutCopies(Experiment):
    """The same folds, less each training document that copies one of the fold's test documents."""

    library: Library

    def _copies(self) -> Copies:
        corpus = self.library.corpus(self.key.dataset)
        return once(corpus, "copies", lambda: find_copies(chunks(corpus.texts)))

    def plan(self) -> tuple[Job, Data] | Result:
        if isinstance(planned := super().plan(), Result):
            return planned

        def clean(rows: np.ndarray | None, fold: Fold) -> np.ndarray:
            rows = fold.train if rows is None else rows
            return rows[~self._copies().among(rows, fold.test)]

        job, data = planned
        folds = [
            Fold(clean(f.train, f), f.test, None if f.scoring is None else clean(f.scoring, f))
            for f in job.folds
        ]
        return dataclasses.replace(job, folds=folds), data

    def result(self, job: Job, data: Data, outcomes: list[Outcome]) -> Result:
        copies, rows = self._copies(), np.arange(len(job.data))
        exact, every = int((copies.first != rows).sum()), len(rows) - len(copies.distinct(rows))
        details = {"documents": len(rows), "copies": exact, "near copies": every - exact}
        return dataclasses.replace(super().result(job, data, outcomes), details=details)


def duplicates(run: Run) -> Section:
    command, results = run.command(TABLE), run.of_tables(THESIS, TABLE)
    tasks: dict[str, dict[str, str]] = {}
    for key in (result.key for result in results if result.key.setting == WITHOUT):
        clean, plain = run.done(key), run.done(key._replace(setting=""))
        if clean and plain:
            row = tasks.setdefault(key.task_name, {n: f"{v:,}" for n, v in clean.details.items()})
            row[key.method] = number(compare(clean, plain).difference, 4, sign=True)
    if not tasks:
        return Section(_TITLE, not_run(command, results))
    columns = ["documents", "copies", "near copies", "compact", "bow"]
    rows = [[name, *(row.get(column, "") for column in columns)] for name, row in tasks.items()]
    lead = Paragraph(
        "The thesis's corpora are used as they are, copies included. A copy has the words of an "
        "earlier document, and a near copy holds four fifths of another's runs of three words. "
        "The last two columns give the change in accuracy when each fold's training part loses "
        "the copies of its test documents. Bag of words is left out on the largest corpora."
    )
    table = Table(
        "Copies, and what they are worth", ["task", *columns], rows, 1, command, caveats(results)
    )
    return Section(_TITLE, [lead, table])
