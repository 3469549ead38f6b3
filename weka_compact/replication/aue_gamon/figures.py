"""The paper's Figures 1 to 3: its methods on each target, given 50, 100 and 200 labels."""

import numpy as np
from matplotlib.axes import Axes

from weka_compact.adaptation.recipes import DEFAULT
from weka_compact.formatting import number
from weka_compact.replication.aue_gamon.corpora import GROUPS
from weka_compact.replication.aue_gamon.draws import LABELLED, PAPER_METHODS
from weka_compact.replication.aue_gamon.summary import GROUP_NAMES, key_at, short
from weka_compact.replication.charts import Panel, figure, legend
from weka_compact.report.document import Block
from weka_compact.report.plots import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, plot
from weka_compact.studies.run import Run

_STYLES = dict(
    zip(
        (*PAPER_METHODS, DEFAULT),
        zip((GREY, ORANGE, PURPLE, GREEN, RED, BLUE), "xsv^Do", strict=True),
        strict=True,
    )
)


def _panel(run: Run, group: str, labelled: int) -> Panel:
    targets = GROUPS[group]
    keys = {name: [key_at(group, t, name, labelled) for t in targets] for name in _STYLES}
    every_key = [key for each in keys.values() for key in each]
    found = {name: results for name, each in keys.items() if (results := run.finished(each))}
    if not found:
        return Panel(every_key, None)
    title = f"Stand-in: {GROUP_NAMES[group]}"

    def draw(axes: Axes) -> None:
        for place, (name, (colour, marker)) in enumerate(_STYLES.items()):
            if results := found.get(name):
                shift = (place - (len(_STYLES) - 1) / 2) * 0.12
                xs = [targets.index(result.key.dataset) + shift for result in results]
                ys, spread = np.array(
                    [((e := r.measures["accuracy"]).value, e.ci95) for r in results]
                ).T
                axes.errorbar(xs, ys, spread, fmt=marker, color=colour, label=name, elinewidth=1)
        axes.set_xticks(range(len(targets)), map(short, targets))
        axes.set(title=title, ylabel="accuracy", ylim=(0.45, 0.95))
        axes.grid(axis="x", visible=False)
        legend(axes)

    means = (
        f"{name} {number(float(np.mean([r.measures['accuracy'].value for r in results])))}"
        for name, results in found.items()
    )
    return Panel(every_key, plot(draw, f"{title}. Mean accuracy: {', '.join(means)}.", (4.4, 3.8)))


def figures(run: Run) -> list[Block]:
    return [
        figure(
            run,
            f"Aue and Gamon, Figure {count}: accuracy with {labelled} labelled target documents",
            [_panel(run, group, labelled) for group in GROUPS],
            f"Bars are 95% intervals over the draws. {DEFAULT} is not in the paper. It, limit and "
            "nb-em read the target's unlabelled text, test documents included.",
        )
        for count, labelled in enumerate(LABELLED[1:], 1)
    ]
