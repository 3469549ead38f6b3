"""Chapter 5: scores, bin counts and learners."""

from collections.abc import Iterable

from weka_compact.formatting import number
from weka_compact.replication.gaudette.experiments import BIN_COUNTS, published_keys
from weka_compact.replication.gaudette.names import (
    ORDINAL_TUNING,
    SCORE_NAMES,
    TUNING_TASKS,
    grid_key,
    yardstick,
)
from weka_compact.replication.published import THESIS
from weka_compact.report.document import Cell
from weka_compact.studies.claims import Claim, Evidence, Lookup, ahead, by_duels
from weka_compact.studies.comparison import compare
from weka_compact.studies.estimates import merit, shown
from weka_compact.studies.result import Key, Result


def _merit(result: Result) -> float:
    measure = yardstick(result.key.task)
    return merit(measure, result.measures[measure].value)


def _near(result: Result, best: Result) -> bool:
    """The yardstick of chapter 5: no worse than the best result's 95% interval allows."""
    return _merit(result) >= _merit(best) - best.measures[yardstick(best.key.task)].ci95


def _shown(result: Result) -> str:
    return f"{result.get(yardstick(result.key.task))} at {result.key.options['bins']} bins"


def _grid(lookup: Lookup, keys: Iterable[Key]) -> dict[Key, Result]:
    keys = list(keys)
    found = lookup.need(keys)
    for task in ("binary", "ordinal"):
        lookup.need((key for key in keys if key.task == task), yardstick(task))
    return found


def _precision_wins(lookup: Lookup) -> Evidence:
    cells = [(task, bins) for task in TUNING_TASKS for bins in BIN_COUNTS]
    found = _grid(lookup, (grid_key(*cell, score=s) for cell in cells for s in SCORE_NAMES))
    wins = {task: dict.fromkeys(SCORE_NAMES, 0) for task in TUNING_TASKS}
    for task, bins in cells:
        merits = {s: _merit(found[grid_key(task, bins, score=s)]) for s in SCORE_NAMES}
        for score, value in merits.items():
            wins[task][score] += value == max(merits.values())
    total = {s: sum(won[s] for won in wins.values()) for s in SCORE_NAMES}
    counts = ", ".join(f"{name} {total[s]}" for s, name in SCORE_NAMES.items())
    return Evidence(
        total["precision"] > max(total["npp"], total["nd"]),
        f"Best in {len(cells)} settings: {counts}.",
        ["task", *(f"{name} is best" for name in SCORE_NAMES.values())],
        [[" ".join(task), *map(str, won.values())] for task, won in wins.items()],
    )


def _bins_matter_little(lookup: Lookup) -> Evidence:
    counts = [bins for bins in BIN_COUNTS if 10 <= bins <= 100]
    found = _grid(lookup, (grid_key(task, bins) for task in TUNING_TASKS for bins in counts))
    rows: list[list[Cell]] = []
    near = []
    for task in TUNING_TASKS:
        results = [found[grid_key(task, bins)] for bins in counts]
        best, worst = max(results, key=_merit), min(results, key=_merit)
        near.append(sum(_near(result, best) for result in results))
        share = f"{near[-1]} of {len(counts)}"
        rows.append([" ".join(task), shown(yardstick(task[1])), share, _shown(best), _shown(worst)])
    return Evidence(
        2 * min(near) > len(counts),
        f"{sum(near)} of {len(near) * len(counts)} results are near their task's best, and at "
        f"least {min(near)} of {len(counts)} on each task.",
        ["task", "measure", "near the best", "best", "worst"],
        rows,
        left=2,
    )


def _puk_is_best(lookup: Lookup) -> Evidence:
    found = lookup.need(published_keys("5.1"), "mse")
    learners = {key.options["learner"]: result for key, result in found.items()}
    puk = learners.pop("smo-puk")
    ranked = sorted(learners, key=lambda name: -_merit(learners[name]))
    duels = {name: compare(puk, learners[name], "mse") for name in ranked}
    best = duels[ranked[0]]
    summary = (
        f"PUK has {number(best.ours)}, and its best rival, {ranked[0]}, {number(best.theirs)}."
    )
    return by_duels(ahead(duels.values()) == len(duels), summary, duels, "PUK", "rival")


def _bayes_net_keeps_up(lookup: Lookup) -> Evidence:
    pair, duels = ("bayesnet", "smo-poly"), {}
    keys = (grid_key(t, b, learner) for t in ORDINAL_TUNING for b in BIN_COUNTS for learner in pair)
    found = _grid(lookup, keys)
    for task in ORDINAL_TUNING:
        bayes, smo = (
            max((found[grid_key(task, bins, learner)] for bins in BIN_COUNTS), key=_merit)
            for learner in pair
        )
        duels[task[0]] = compare(bayes, smo, "mse")
    gist = (f"{number(d.ours)} against {number(d.theirs)} on {name}" for name, d in duels.items())
    holds = all(_near(duel.a, duel.b) for duel in duels.values())
    return by_duels(holds, f"Its best MSE is {', and '.join(gist)}.", duels, "BayesNet", "SMO")


def _bayes_net_is_faster(lookup: Lookup) -> Evidence:
    settings = ("bins=20 learner=bayesnet", "bins=32 learner=smo-poly")
    keys = [Key(THESIS, "speed", "scale-rhodes", "ordinal", "compact", s) for s in settings]
    bayes, smo = lookup.need(keys, "seconds").values()
    duel = compare(bayes, smo, "seconds")
    summary = f"BayesNet takes {number(duel.ours, 2)} s, and SMO {number(duel.theirs, 2)} s."
    return by_duels(duel.lead > 0, summary, {"seconds for five folds": duel}, "BayesNet", "SMO")


CLAIMS = (
    Claim(
        "5.3.1",
        "Precision is most often the best word score",
        "Over the four tuning tasks and seven bin counts, with SMO, precision has the best AUC "
        "or MSE more often than either other score. A tie counts for each.",
        _precision_wins,
    ),
    Claim(
        "5.3.1",
        "From 10 to 100 bins, the choice matters little",
        "On each tuning task, with precision and SMO, more than half of the bin counts from 10 "
        "to 100 fall within the 95% interval of the best of them.",
        _bins_matter_little,
    ),
    Claim(
        "5.3.2",
        "SMO with the PUK kernel has the lowest MSE on Rhodes's reviews",
        "Its mean MSE is below that of the nine other learners of Table 5.1.",
        _puk_is_best,
    ),
    Claim(
        "5.3.4",
        "BayesNet is as good as SMO on ordinal tasks",
        "On both ordinal tuning tasks, BayesNet's best MSE over the bin counts is below SMO's "
        "best, or within its 95% interval.",
        _bayes_net_keeps_up,
    ),
    Claim(
        "5.3.5",
        "BayesNet is faster than SMO on ordinal tasks",
        "On Rhodes's reviews, BayesNet with 20 bins takes less time than SMO with 32, which is "
        "the pair that the thesis compares.",
        _bayes_net_is_faster,
    ),
)
