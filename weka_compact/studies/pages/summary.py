"""What the terminal shows at the end of a run: the part of the report that it touched."""

import dataclasses
from collections.abc import Sequence

from weka_compact.report.document import Block, Paragraph, tables_in
from weka_compact.studies.pages.tables import comparison_table, published_tables
from weka_compact.studies.result import caveats
from weka_compact.studies.run import Run
from weka_compact.studies.study import Study, with_derived
from weka_compact.studies.verdicts import COMPARED, comparable, count_verdicts


def run_summary(studies: Sequence[Study], whole: Run) -> list[Block]:
    """The published values of the studies' experiments, then what has no published value."""
    ran = {e.key: whole.results[e.key] for study in studies for e in study.experiments}
    results, tasks = with_derived(studies, ran), {key[:4] for key in ran}
    rows = [p for p in whole.published if p.key in results or (p.quoted and p.key[:4] in tasks)]
    touched = dataclasses.replace(whole, results=results)
    run = dataclasses.replace(touched, published=rows)
    blocks: list[Block] = []
    for study in studies:
        blocks += [*tables_in(published_tables(study, run)), *study.summary(touched)]
        if found := [c for c in study.comparisons(ran) if c.folds > 1]:
            fair = any(c.measure == "fair-auc" for c in found)
            note = "fair-auc ranks by SMO's margins, and auc by its outputs of 0 and 1."
            blocks.append(comparison_table("On the folds that both ran", found, [note] * fair))
    printed = {row.key for row in rows}
    lines = ["", *caveats(r for k, r in ran.items() if k not in printed and r.state != "done")]
    lines += [f"Verdicts: {count_verdicts(run.judged)}"] * bool(rows)
    for with_interval, words in ((True, "With"), (False, "Without")):
        if shares := comparable(run.judged, with_interval):
            listed = ", ".join(f"{shares[v]} {v}" for v in COMPARED)
            lines.append(f"{words} a published interval, majority rows apart: {listed}")
    return [*blocks, *map(Paragraph, [*lines, whole.provenance()])]
