"""The report of a user's own study."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from weka_compact.report.document import Block, Command, Page, Paragraph, Section, Table
from weka_compact.report.plots import png
from weka_compact.studies.claims import Claim, assess
from weka_compact.studies.folder import ResultFolder, csv_text
from weka_compact.studies.outline import Outline
from weka_compact.studies.pages import grid, rank_plots
from weka_compact.studies.pages.files import write_report
from weka_compact.studies.pages.findings import claims_section
from weka_compact.studies.pages.tables import comparison_table, verdict_table
from weka_compact.studies.ranking import Ranking, rank
from weka_compact.studies.run import Run
from weka_compact.studies.verdicts import count_verdicts


class StudyReport:
    """Drawn from the folder alone. `claims` may be judged on it, and `whose` names their paper."""

    def __init__(self, folder: ResultFolder, claims: Sequence[Claim], whose: str) -> None:
        self.outline, self.whose = Outline.of(folder.signature), whose
        self.study = self.outline.study(claims=claims)
        self.run = Run(folder.results(), folder.signature, self.study.published)
        found = (rank(self.outline, self.run.results, measure) for measure in grid.MEASURES)
        self.rankings = {ranking.measure: ranking for ranking in found if ranking}

    def _tables(self, measure: str) -> list[Block]:
        ranked = [self.rankings[measure]] if measure in self.rankings else []
        across = (grid.ranking_table(self.outline, self.run, ranking) for ranking in ranked)
        return [*grid.measure_tables(self.outline, self.run, measure), *across]

    def _expected(self) -> list[Block]:
        judged = self.run.judged
        caption = f"Expected values ({count_verdicts(judged)})"
        return [verdict_table(caption, judged)] if judged else []

    def summary(self) -> list[Block]:
        """What the terminal shows."""
        blocks = [block for measure in grid.MEASURES for block in self._tables(measure)]
        findings = (assess(claim, self.run) for claim in self.study.claims)
        rows = [[f.status, f.claim.statement] for f in findings if f.status != "untested"]
        claims = [
            Table(f"The claims of {self.whose}, on this data", ["status", "claim"], rows, 2)
        ] * bool(rows)
        return [
            *blocks,
            *self._expected(),
            *claims,
            Paragraph(""),
            Paragraph(self.run.provenance()),
        ]

    def _tests(self, measure: str) -> list[Block]:
        outline = self.outline
        keys = (outline.key(d, m) for d in outline.datasets for m in outline.methods)
        found = (
            grid.against_baseline(outline, self.run, k, measure)
            for key in keys
            for k in outline.curve(key)
        )
        if not (duels := [duel for duel in found if duel]):
            return []
        table = comparison_table(f"{grid.title(measure)} against {outline.baseline}", duels)
        return [Section(f"Each test against {outline.baseline}", [table], folded=True)]

    def _plotted(self) -> list[Ranking]:
        return [ranking for ranking in self.rankings.values() if len(ranking.datasets) > 1]

    def _provenance(self) -> Section:
        outline, signature = self.outline, self.run.signature
        data = [
            [name, d.origin, d.task, d.design, d.digest, f"{d.documents:,}" if d.documents else ""]
            for name, d in outline.datasets.items()
        ]
        notes = [f"{name}: {note}" for name, d in outline.datasets.items() for note in d.notes]
        methods = [
            [name, role.recipe, ", ".join(f"{k} = {v}" for k, v in role.options.items())]
            for name, role in outline.methods.items()
        ]
        facts = {"seed": outline.seed, "signature": signature["id"], "code": signature["code"]}
        facts |= signature["versions"] | signature["machine"]
        blocks: list[Block] = [
            Table(
                "Data",
                ["dataset", "from", "task", "folds", "digest", "documents"],
                data,
                5,
                notes=notes,
            ),
            Table("Methods", ["method", "kind", "changed settings"], methods, 3, prose=True),
            Table(
                "Seed and versions", ["name", "value"], [[k, str(v)] for k, v in facts.items()], 2
            ),
        ]
        if text := signature.get("file"):
            blocks += [
                Paragraph("Run it again with `weka-compact study`.", "The study file."),
                Command(text),
            ]
        return Section("How it was made", blocks)

    def page(self) -> Page:
        blocks: list[Block] = []
        for measure in grid.MEASURES:
            plots = (
                rank_plots.critical_difference(r) for r in self._plotted() if r.measure == measure
            )
            if tables := self._tables(measure):
                blocks.append(
                    Section(grid.title(measure), [*tables, *plots, *self._tests(measure)])
                )
        others: dict[str, Sequence[Block]] = {
            "Learning curves": rank_plots.learning_curves(self.outline, self.run),
            "Time": self._tables("seconds"),
            "Expected values": self._expected(),
        }
        blocks += [Section(name, content) for name, content in others.items() if content]
        claims = claims_section({f"{self.whose}, on this data": self.study.claims}, self.run)
        return Page(
            self.outline.title, [*blocks, claims, self._provenance()], self.run.provenance()
        )

    def _ranks_csv(self) -> str:
        columns = (
            "metric method datasets mean mean_rank wins ties losses wilcoxon_p holm_p friedman_p"
        )
        rows = (
            [
                *(
                    measure,
                    method,
                    len(r.datasets),
                    grid.mean_of(self.outline, self.run, r, method),
                    place,
                ),
                *grid.record_of(self.outline, self.run, method, measure),
                *(r.wilcoxon.get(method, math.nan), r.corrected.get(method, math.nan), r.friedman),
            ]
            for measure, r in self.rankings.items()
            for method, place in r.ranks.items()
        )
        return csv_text(columns.split(), rows)

    def write(self, out: Path) -> list[Path]:
        images = {
            rank_plots.image_name(r): png(
                [partial(rank_plots.draw_ranks, r)], rank_plots.size_of(r)
            )
            for r in self._plotted()
        }
        return write_report(self.page(), {"ranks.csv": self._ranks_csv().encode(), **images}, out)
