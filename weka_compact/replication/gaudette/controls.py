"""Negative controls: what the verdicts say of methods that are not the thesis's."""

from collections import Counter
from collections.abc import Iterator

from weka_compact.replication.gaudette.experiments import CONTROLS, CORE_TASKS, MAIN_TABLES
from weka_compact.replication.published import THESIS
from weka_compact.report.document import Paragraph, Section, Table
from weka_compact.studies.pages.tables import not_run
from weka_compact.studies.result import caveats
from weka_compact.studies.run import Run
from weka_compact.studies.verdicts import COMPARED, judge

_TITLE = "What the verdicts can tell apart"


def _verdicts(run: Run, setting: str) -> Iterator[str]:
    """Those that the thesis's values for compact features would get from this setting."""
    for row in run.published:
        key = row.key
        if key.table in MAIN_TABLES and key.method == "compact" and key[2:4] in CORE_TASKS:
            yield judge(row, run.done(key._replace(table="controls", setting=setting))).verdict


def controls(run: Run) -> Section:
    counts = {name: Counter(_verdicts(run, setting)) for name, setting in CONTROLS.items()}
    counts = {name: found for name, found in counts.items() if any(found[v] for v in COMPARED)}
    command, results = run.command("controls"), run.of_tables(THESIS, "controls")
    right, *wrong = CONTROLS
    if right not in counts:
        return Section(_TITLE, not_run(command, results))
    # One or two values in 26 differ by chance, so a control is caught only well past that.
    caught = {name: counts[name]["differs"] > counts[right]["differs"] + 2 for name in counts}
    rows = [
        [
            name,
            "" if name == right else "yes" if caught[name] else "no",
            *(str(found[v]) for v in COMPARED),
        ]
        for name, found in counts.items()
    ]
    told, untold = (
        ", ".join(name for name in wrong if caught.get(name) is side) or "none"
        for side in (True, False)
    )
    lead = Paragraph(
        "The thesis's values for compact features on 13 tasks are judged again, against runs that "
        "are wrong on purpose. A control is told apart if at least three more values differ than "
        "under the thesis's settings, on the same folds."
    )
    finding = (
        f"Told apart: {told}. Not told apart: {untold}. So “agrees” shows that a method of this "
        "kind gives the published level. It does not show that each setting is the thesis's."
    )
    columns = ["method", "told apart", *COMPARED]
    notes = [finding, *caveats(results)]
    return Section(_TITLE, [lead, Table("Negative controls", columns, rows, 2, command, notes)])
