"""A replication's results, as tables for the terminal."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from weka_compact.cli.console import print_captioned, print_table
from weka_compact.formatting import interval, number, p_value
from weka_compact.replication.aue_gamon.tables import all_tables
from weka_compact.replication.gaudette.derived import parts_of
from weka_compact.replication.published import QUOTED_METHODS, THESIS, Key, published
from weka_compact.studies.comparison import comparisons
from weka_compact.studies.pages.tables import VALUE_COLUMNS, tally, value_cells
from weka_compact.studies.result import Result
from weka_compact.studies.run import method_name
from weka_compact.studies.verdicts import COMPARED, Judged, comparable, judge_all

_SHOWN = ("accuracy", "auc", "mse", "seconds")


def print_results(
    keys: Sequence[Key], results: Mapping[Key, Result], signature: dict[str, Any]
) -> None:
    """The published values of those experiments, then what the papers give no number for."""
    chosen, tasks = set(keys), {key[:4] for key in keys}
    rows = [
        row
        for row in judge_all(results)
        if chosen.issuperset(parts_of(key := row.published.key))
        or (key.method in QUOTED_METHODS and key[:4] in tasks)
    ]
    for source, table in dict.fromkeys(row.published.key[:2] for row in rows):
        print(f"\nTable {table} ({source})")
        _print_verdicts([row for row in rows if row.published.key[:2] == (source, table)])
    printed = {row.key for row in published()}
    unpublished = [results[key] for key in keys if key not in printed and key.source == THESIS]
    for table, group in itertools.groupby(unpublished, lambda result: result.key.table):
        print(f"\n{table}: measured here, with no published value")
        _print_unpublished(list(group))
    _print_adaptation({key: results[key] for key in keys if key.source != THESIS}, printed)
    _print_comparisons({key: results[key] for key in keys})
    _print_totals(rows)
    changed = "".join(f" {k}={v}" for k, v in signature["overrides"].items() if k != "seed")
    versions = "weka-compact {weka_compact}, WEKA {weka}, Java {java}".format(
        **signature["versions"]
    )
    print(f"Signature {signature['id']}: {versions}, seed={signature['settings']['seed']}{changed}")


def _task(key: Key) -> str:
    """The dataset, with the task where one table has both."""
    return f"{key.dataset} {key.task}" if key.table in ("6.12", "repeats") else key.dataset


def _print_verdicts(rows: list[Judged]) -> None:
    notes = list(dict.fromkeys(row.note for row in rows if row.note))

    def cells(row: Judged) -> list[str]:
        p = row.published
        verdict, *values = map(str, value_cells(row))
        mark = f" [{notes.index(row.note) + 1}]" if row.note else ""
        return [_task(p.key), method_name(p.key), p.metric, verdict + mark, *values]

    print_table(["dataset", "method", "metric", *VALUE_COLUMNS], map(cells, rows), left=4)
    for i, note in enumerate(notes, 1):
        print(f"[{i}] {note}")


def _print_unpublished(results: list[Result]) -> None:
    measured = [result for result in results if result.measures]
    metrics = [name for name in _SHOWN if any(name in result.measures for result in measured)]
    baselines = {r.key[:5]: r for r in measured if not r.key.setting}

    def cells(result: Result) -> list[str]:
        baseline = baselines.get(result.key[:5], result)
        values = []
        for name in metrics:
            found = result.measures.get(name)
            text = interval(found.value, found.ci95) if found else ""
            if found and baseline is not result and name != "seconds":
                text += f" ({number(found.value - baseline.measures[name].value, sign=True)})"
            values.append(text)
        dataset = result.key.dataset + (" (other-data)" if result.other_data else "")
        return [dataset, result.key.task, method_name(result.key), *values, str(result.folds)]

    if measured:
        print_table(["dataset", "task", "method", *metrics, "folds"], map(cells, measured), left=3)
    for result in results:
        if words := result.details.get("highest"):
            print_table(
                ["word", "per document", "documents", "score"],
                (
                    [w["word"], f"{w['ratio']:.2f}", str(w["documents"]), f"{w['score']:.3f}"]
                    for w in words
                ),
            )
    for (state, note), count in Counter((r.state, r.note) for r in results if r.note).items():
        print(f"{count} {'other-data' if state == 'done' else state}: {note}")


def _print_adaptation(results: Mapping[Key, Result], printed: set[Key]) -> None:
    for table in all_tables(results):
        print_captioned(table)
    unfinished = [r for key, r in results.items() if r.state != "done" and key not in printed]
    for (state, note), count in Counter((r.state, r.note) for r in unfinished).items():
        print(f"{count} {state}: {note}")


def _print_comparisons(results: Mapping[Key, Result]) -> None:
    rows = [
        [
            f"{c.key.table} {_task(c.key)} {c.key.setting}".strip(),
            c.metric,
            number(c.compact),
            number(c.bow),
            number(c.test.difference, sign=True),
            p_value(c.test.p),
            p_value(c.test.p_corrected),
            number(c.times_faster, 1),
        ]
        for c in comparisons(results)
        if c.test.folds > 1
    ]
    if rows:
        print("\nCompact features against bag of words: paired t-tests on the folds that both ran")
        columns = ["task", "metric", "compact", "bow", "difference", "p", "corrected p", "× faster"]
        print_table(columns, rows, left=2)
        if any(row[1] == "fair-auc" for row in rows):
            print("fair-auc ranks by SMO's margins; the thesis's AUC for bow ranks by 0 and 1.")


def _print_totals(rows: list[Judged]) -> None:
    print()
    if rows:
        print(f"Verdicts: {tally(rows)}")
    for with_interval, words in ((True, "With"), (False, "Without")):
        if shares := comparable(rows, with_interval):
            listed = ", ".join(f"{shares[v]} {v}" for v in COMPARED)
            print(f"{words} a published interval, majority rows apart: {listed}")


def print_work_left(work: list[tuple[Key, int, str]]) -> None:
    for key, _, state in work:
        print(f"{key.name}: {state}")
    folds = [left for _, left, _ in work if left]
    print(f"{sum(folds):,} folds to run, in {len(folds)} experiments.")
