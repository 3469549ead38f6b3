"""The papers' tables with our values beside theirs, and tables of values that they only plot."""

from collections import Counter
from collections.abc import Iterable, Sequence

from weka_compact.formatting import interval, number
from weka_compact.replication.gaudette.experiments import MAIN_TABLES
from weka_compact.replication.gaudette.names import (
    CALIBRATED_NOTE,
    MEASURES,
    calibration_mark,
    task_name,
)
from weka_compact.replication.paper import Paper
from weka_compact.replication.published import Key
from weka_compact.report.document import (
    Badge,
    Block,
    Cell,
    Command,
    Paragraph,
    Section,
    Table,
    Tone,
)
from weka_compact.studies.result import Result
from weka_compact.studies.run import Run, caveats, method_name
from weka_compact.studies.verdicts import VERDICTS, Judged

_TONES: dict[str, Tone] = {
    "agrees": "good",
    "close": "warn",
    "differs": "bad",
    "failed": "bad",
    "other-data": "info",
}
VALUE_COLUMNS = ("verdict", "published", "measured", "gap", "tolerance", "folds")
_RATIO = "time ÷ compact's"


def badge(verdict: str) -> Badge:
    return Badge(verdict, _TONES.get(verdict, "muted"))


def tally(rows: Iterable[Judged]) -> str:
    counts = Counter(row.verdict for row in rows)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def value_cells(row: Judged) -> list[Cell]:
    """The cells under `VALUE_COLUMNS`."""
    p = row.published
    digits = 0 if p.metric == "features" else 3
    return [
        badge(row.verdict),
        p.value + (f" ±{p.ci95}" if p.ci95 else ""),
        number(row.measured, 2)
        if p.metric == "seconds"
        else interval(row.measured, row.ci95, digits),
        number(row.gap, digits and 4, sign=True),
        number(row.tolerance, digits and 4),
        str(row.folds or ""),
    ]


def published_tables(paper: Paper, run: Run) -> list[Block]:
    """Each table of a paper. One with nothing measured is folded away."""
    ours = [row for row in run.judged if row.published.key.source == paper.source]
    numbers = {row.published.key.table for row in ours}
    blocks: list[Block] = []
    for table in sorted(numbers, key=lambda name: [int(part) for part in name.split(".")]):
        rows = [row for row in ours if row.published.key.table == table]
        title = f"Table {table}. {paper.titles.get(table, '')}".strip()
        shown = any(row.folds or row.verdict == "failed" for row in rows)
        content = _table(f"{paper.name}, Table {table}", rows, run.command(table))
        blocks.append(Section(title, [content], folded=not shown, summary=tally(rows)))
    return blocks


def _table(caption: str, rows: list[Judged], command: str) -> Table:
    keys = [row.published.key for row in rows]
    marked = {key: calibration_mark(key) if key.table in MAIN_TABLES else "" for key in keys}
    one_kind = len({key.task for key in keys}) == 1
    tasks = {key: (key.dataset if one_kind else task_name(key)) + marked[key] for key in keys}
    notes = list(dict.fromkeys(row.note for row in rows if row.note))
    times = {row.published.key: row for row in rows if row.published.metric == "seconds"}
    lines: list[list[Cell]] = []
    for row, key in zip(rows, keys, strict=True):
        metric, names = row.published.metric, [tasks[key], method_name(key)]
        mark = f"[{notes.index(row.note) + 1}]" if row.note else ""
        lines.append([*names, MEASURES.get(metric, metric), *value_cells(row), mark])
        if metric == "seconds" and key.method.startswith("bow") and _compact_of(key) in times:
            lines.append([*names, _RATIO, "", *_ratios(row, times[_compact_of(key)]), *[""] * 4])
    columns = ["task", "method", "measure", *VALUE_COLUMNS, "note"]
    footnotes = [f"[{i}] {note}" for i, note in enumerate(notes, 1)]
    footnotes += [CALIBRATED_NOTE] * any(marked.values())
    # A lone task moves to the caption, which brings the verdicts nearer on a narrow screen.
    first = int(len(set(tasks.values())) == 1)
    if first:
        caption += f": {task_name(keys[0])}{marked[keys[0]]}"
    kept = slice(first, None if notes else -1)
    return Table(
        caption, columns[kept], [line[kept] for line in lines], 4 - first, command, footnotes
    )


def _compact_of(key: Key) -> Key:
    return key._replace(method="compact", setting=key.setting if "train" in key.options else "")


def _ratios(bow: Judged, compact: Judged) -> list[str]:
    """Times on 2009 hardware cannot be compared with ours, but their ratios can."""
    theirs = float(bow.published.value) / float(compact.published.value)
    ours = bow.measured / compact.measured
    return [text and f"×{text}" for text in (number(theirs, 1), number(ours, 1))]


def measured_values(
    title: str, results: Sequence[Result], measures: Sequence[str], command: str
) -> Section:
    """The numbers behind some figures, folded away."""

    def cells(result: Result) -> list[Cell]:
        state = "other-data" if result.other_data else result.state
        found = map(result.measures.get, measures)
        values = [interval(e.value, e.ci95) if e else "" for e in found]
        names = task_name(result.key), method_name(result.key)
        return [*names, badge(state), *values, str(result.folds or "")]

    def order(result: Result) -> tuple:
        options = result.key.options.values()
        sizes = [int(value) for value in options if value.isdigit()]
        return result.key[:5], [value for value in options if not value.isdigit()], sizes

    columns = ["task", "method", "state", *(MEASURES[name] for name in measures), "folds"]
    rows = [cells(result) for result in sorted(results, key=order)]
    table = Table(title, columns, rows, 3, command, caveats(results))
    return Section(title, [table] if rows else not_run(command), folded=True)


def not_run(command: str, results: Iterable[Result] = ()) -> list[Block]:
    """What stands in the place of a table or figure that has no results."""
    return [*map(Paragraph, ["No results yet.", *caveats(results)]), Command(command)]
