"""The five p-values that the thesis prints, beside ours."""

from weka_compact.replication.published import THESIS
from weka_compact.report.document import Paragraph, Section, Table
from weka_compact.studies.comparison import compare
from weka_compact.studies.estimates import shown
from weka_compact.studies.result import Key, caveats
from weka_compact.studies.run import Run

# Table, dataset, setting, measure, the method that the thesis finds ahead if it says, and its p.
_PRINTED = (
    ("6.8", "scale-schwartz", "", "accuracy", "compact", "0.075"),
    ("6.8", "scale-rhodes", "", "mse", "bow", "0.035"),
    ("repeats", "amazon-large-books", "train=5000", "accuracy", "", "0.068"),
    ("repeats", "amazon-large-music", "train=2000", "mse", "", "0.012"),
    ("repeats", "amazon-large-dvd", "train=2000", "mse", "", "0.071"),
)


def printed_p_values(run: Run) -> Section:
    rows, used = [], []
    for table, dataset, setting, measure, leader, printed in _PRINTED:
        keys = [Key(THESIS, table, dataset, "ordinal", m, setting) for m in ("compact", "bow")]
        used += [run.results[key] for key in keys if key in run.results]
        case, ours = f"{dataset} {setting}".strip(), ["no result", "", "", ""]
        if len(found := run.finished(keys)) == 2:
            duel = compare(found[0], found[1], measure)
            case += " (stand-in)" * duel.a.other_data
            ours = ["compact" if duel.lead > 0 else "bow", *duel.p_values(), str(duel.folds)]
        rows.append([case, shown(measure), leader, printed, *ours])
    lead = Paragraph(
        "Each is a paired t-test of compact features against bag of words (sections 6.1.2 and "
        "6.1.3). A p-value near 0.05 moves tenfold from one set of folds to another, so these get "
        "no verdict. The thesis ran 100 folds on the film reviews; --full does too."
    )
    columns = [
        "task",
        "measure",
        "ahead there",
        "p there",
        "ahead here",
        "p",
        "corrected p",
        "folds",
    ]
    caption, command = "The thesis's p-values and ours", run.command("6.8", "repeats")
    return Section(
        "Printed p-values", [lead, Table(caption, columns, rows, 2, command, caveats(used))]
    )
