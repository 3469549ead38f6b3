"""Published values beside ours, measured values alone, and comparisons."""

from collections import Counter
from collections.abc import Iterable, Sequence

from weka_compact.formatting import interval, number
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
from weka_compact.studies.comparison import Comparison
from weka_compact.studies.estimates import shown
from weka_compact.studies.result import Key, Result, caveats
from weka_compact.studies.run import Run
from weka_compact.studies.study import Study
from weka_compact.studies.verdicts import Judged, count_verdicts

_TONES: dict[str, Tone] = {
    "agrees": "good",
    "close": "warn",
    "differs": "bad",
    "failed": "bad",
    "other-data": "info",
}
VALUE_COLUMNS = ("verdict", "published", "measured", "gap", "tolerance", "folds")


def badge(verdict: str) -> Badge:
    return Badge(verdict, _TONES.get(verdict, "muted"))


def task_names(keys: Iterable[Key]) -> dict[Key, str]:
    """Each key's dataset, with its kind of task where its table has the dataset as two."""
    keys = list(keys)
    kinds = Counter(task[:3] for task in {key[:4] for key in keys})
    return {key: key.task_name if kinds[key[:3]] > 1 else key.dataset for key in keys}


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


def published_tables(study: Study, run: Run) -> list[Block]:
    """Each table of a study. One with nothing measured is folded away."""
    ours = [row for row in run.judged if row.published.key.source == study.name]
    blocks: list[Block] = []
    for table, title in study.titles.items():
        if rows := [row for row in ours if row.published.key.table == table]:
            measured = any(row.folds or row.verdict == "failed" for row in rows)
            content = verdict_table(f"{study.title}, Table {table}", rows, run.command(table))
            title = f"Table {table}. {title}"
            blocks.append(Section(title, [content], not measured, summary=count_verdicts(rows)))
    return blocks


def verdict_table(caption: str, rows: list[Judged], command: str = "") -> Table:
    tasks = task_names(row.published.key for row in rows)
    notes = list(dict.fromkeys(row.note for row in rows if row.note))
    times = {row.published.key: row for row in rows if row.published.metric == "seconds"}
    lines: list[list[Cell]] = []
    for row in rows:
        p = row.published
        names = [tasks[p.key] + p.mark, p.key.method_name]
        mark = f"[{notes.index(row.note) + 1}]" if row.note else ""
        lines.append([*names, shown(p.metric), *value_cells(row), mark])
        if p.timed_against and p.timed_against in times:
            ratio = f"time ÷ {p.timed_against.method}'s"
            lines.append([*names, ratio, "", *_ratios(row, times[p.timed_against]), *[""] * 4])
    columns = ["task", "method", "measure", *VALUE_COLUMNS, "note"]
    footnotes = [f"[{i}] {note}" for i, note in enumerate(notes, 1)]
    footnotes += dict.fromkeys(f"† {row.published.caveat}" for row in rows if row.published.caveat)
    # A lone task moves to the caption, which brings the verdicts nearer on a narrow screen.
    first = int(len(set(tasks.values())) == 1)
    if first:
        caption += f": {rows[0].published.key.task_name}{rows[0].published.mark}"
    kept = slice(first, None if notes else -1)
    return Table(
        caption, columns[kept], [line[kept] for line in lines], 4 - first, command, footnotes
    )


def _ratios(row: Judged, other: Judged) -> list[str]:
    """Times on other hardware cannot be compared with ours, but their ratios can."""
    theirs = float(row.published.value) / float(other.published.value)
    ours = row.measured / other.measured
    return [text and f"×{text}" for text in (number(theirs, 1), number(ours, 1))]


def measured_values(
    title: str, results: Sequence[Result], measures: Sequence[str], command: str
) -> Section:
    """The numbers behind some figures, folded away."""

    def cells(result: Result) -> list[Cell]:
        state = "other-data" if result.other_data else result.state
        values = [str(result.measures.get(name, "")) for name in measures]
        names = result.key.task_name, result.key.method_name
        return [*names, badge(state), *values, str(result.folds or "")]

    def order(result: Result) -> tuple:
        options = result.key.options.values()
        sizes = [int(value) for value in options if value.isdigit()]
        return result.key[:5], [value for value in options if not value.isdigit()], sizes

    columns = ["task", "method", "state", *(shown(name) for name in measures), "folds"]
    rows = [cells(result) for result in sorted(results, key=order)]
    table = Table(title, columns, rows, 3, command, caveats(results))
    return Section(title, [table] if rows else not_run(command), folded=True)


def comparison_table(caption: str, found: Sequence[Comparison], notes: Sequence[str] = ()) -> Table:
    """Whether each first method is better than the second. A column of one value is left out."""
    tasks = task_names(c.a.key for c in found)
    paired = any(c.folds > 1 for c in found)
    rows = [
        {
            "task": f"{c.a.key.table} {tasks[c.a.key]} {c.a.key.setting}".strip(),
            "method": c.a.key.method,
            "against": c.b.key.method,
            "metric": c.measure,
            "verdict": c.verdict,
            "by": number(c.difference, sign=True),
            **dict(zip(["p", *["corrected p"] * paired], c.p_values(), strict=False)),
        }
        for c in found
    ]
    alike = [name for name in ("task", "method") if len({row[name] for row in rows}) == 1]
    columns = [name for name in rows[0] if name not in alike]
    cells = [[row[name] for name in columns] for row in rows]
    if "method" in alike:
        columns[columns.index("verdict")] = f"{rows[0]['method']} is"
    test = "paired t-tests, judged by the corrected one" if paired else "McNemar's test"
    return Table(f"{caption}: {test}", columns, cells, 5 - len(alike), notes=notes)


def not_run(command: str, results: Iterable[Result] = ()) -> list[Block]:
    """What stands in the place of a table or figure that has no results."""
    return [*map(Paragraph, ["No results yet.", *caveats(results)]), Command(command)]
