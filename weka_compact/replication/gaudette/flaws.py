"""Faults in the thesis, with what this run measured of each."""

from weka_compact.formatting import number
from weka_compact.replication.gaudette.duels import task_of
from weka_compact.replication.gaudette.experiments import BIN_COUNTS, CURVE_TABLES, MAIN_TABLES
from weka_compact.replication.gaudette.names import TUNING_TASKS, grid_key, yardstick
from weka_compact.replication.published import THESIS, published
from weka_compact.report.document import Block, Paragraph, Section, Table
from weka_compact.studies.comparison import compare
from weka_compact.studies.pages.tables import not_run
from weka_compact.studies.result import caveats
from weka_compact.studies.run import Run


def _fair_auc(run: Run) -> list[Block]:
    rows, used = [], []
    for row in published(THESIS):
        if row.key.table not in (*MAIN_TABLES, *CURVE_TABLES) or row.metric != "auc":
            continue
        bow, compact = run.done(row.key), run.done(row.key._replace(method="compact"))
        fair = bow and row.key.method == "bow" and bow.measures.get("fair-auc")
        if bow and compact and fair and fair.per_fold:
            hard, ranked = compare(compact, bow, "auc"), compare(compact, bow, "fair-auc")
            values = map(number, (ranked.ours, ranked.theirs, hard.theirs))
            tests = *ranked.p_values(), str(ranked.folds)
            task = task_of(ranked) + " (stand-in)" * bow.other_data
            rows.append(
                [
                    task,
                    "compact" if ranked.lead > 0 else "bag of words" if ranked.lead else "tie",
                    *values,
                    row.value,
                    *tests,
                ]
            )
            used.append(bow)
    if not rows:
        return not_run(run.command("main-tables"))
    columns = ["task", "ahead", "compact", "bow, fair", "bow, as thesis", "bow, published"]
    note = "Ours are means over the folds that both methods ran. Ahead and p use the fair AUC."
    return [
        Table(
            "The AUC of bag of words (bow), as published and from SMO's margins",
            [*columns, "p", "corrected p", "folds"],
            rows,
            2,
            run.command(*dict.fromkeys(result.key.table for result in used)),
            [note, *caveats(used)],
        )
    ]


def _same_scores(run: Run) -> str:
    same = [
        npp.measures[yardstick(task[1])].per_fold == nd.measures[yardstick(task[1])].per_fold
        for task in TUNING_TASKS
        for bins in BIN_COUNTS
        if (npp := run.done(grid_key(task, bins, score="npp")))
        if (nd := run.done(grid_key(task, bins, score="nd")))
    ]
    measured = f" Here they match on every fold in {sum(same)} of {len(same)} settings."
    return measured if same else ""


def thesis_flaws(run: Run) -> Section:
    tweets = [
        f" That gives {number(row.measured)} here, against the published {row.published.value}."
        for row in run.judged
        if (key := row.published.key)[:2] == (THESIS, "6.11") and key.method == "majority"
        if row.published.metric == "accuracy" and row.folds
    ]
    return Section(
        "Flaws in the thesis",
        [
            Paragraph(
                "Section 5.2 says that every SMO fits logistic models, but the published AUC of "
                "bag of words matches a ranking by 0 or 1 predictions, which only averages the "
                "accuracy on the two classes. Compact features are ranked by probabilities. The "
                "tables repeat the thesis's computation. The fair AUC ranks by the same SMO's "
                "margins.",
                "The AUC of bag of words is understated.",
            ),
            *_fair_auc(run),
            Paragraph(
                "ND equals 2·NPP − 1, so equal bins over each one's range hold the same words. "
                f"Chapter 5 compares them as rivals.{_same_scores(run)}",
                "Two of the three word scores are one.",
            ),
            Paragraph(
                "Table 2.1 counts the 33 neutral test tweets as negative, but the majority "
                f"accuracy of Table 6.11 needs them to be positive.{''.join(tweets)}",
                "Neutral tweets change sides.",
            ),
            Paragraph(
                "The thesis treats 100 folds as independent, though their training sets overlap. "
                "This report prints such intervals, to compare like with like, and gives Nadeau "
                "and Bengio's (2003) corrected test beside each t-test.",
                "The intervals are too narrow.",
            ),
        ],
    )
