"""The paper's conclusions, judged on the public domains."""

from functools import partial
from itertools import permutations

from weka_compact.formatting import number, p_value
from weka_compact.replication.aue_gamon.corpora import DOMAINS, GROUPS
from weka_compact.replication.aue_gamon.draws import PAPER_METHODS
from weka_compact.replication.aue_gamon.summary import (
    best_setting,
    grid_keys,
    key_at,
    setting_name,
    short,
    significant_draws,
)
from weka_compact.report.document import Cell
from weka_compact.studies.claims import Claim, Evidence, Lookup, yes_no
from weka_compact.studies.comparison import compare
from weka_compact.studies.result import Result

_TARGETS = [(group, target) for group, targets in GROUPS.items() for target in targets]


def _best(lookup: Lookup, train: str, test: str) -> Result:
    best = best_setting(lookup.need(grid_keys(train), test), train, test)
    assert best is not None
    return best


def _falls_across(lookup: Lookup) -> Evidence:
    rows: list[list[Cell]] = []
    drops = []
    pairs = dict.fromkeys(pair for group in GROUPS.values() for pair in permutations(group, 2))
    for test, train in pairs:
        own, other = _best(lookup, test, test), _best(lookup, train, test)
        within, across = own.measures[test].value, other.measures[test].value
        p = compare(own, other, test).p
        drops.append(within - across)
        names = short(test), short(train), yes_no(within > across)
        rows.append([*names, number(within), number(across), p_value(p)])
    falls = sum(drop > 0 for drop in drops)
    summary = (
        f"It falls in {falls} of {len(drops)} pairs of domains, by {number(min(drops))} to "
        f"{number(max(drops))}."
    )
    columns = ["tested on", "trained on", "falls", "within", "across", "McNemar's p"]
    return Evidence(falls == len(drops), summary, columns, rows, 3)


def _mixed_ngrams(lookup: Lookup) -> Evidence:
    rows: list[list[Cell]] = []
    wins = 0
    for domain in DOMAINS:
        found = lookup.need(grid_keys(domain), domain)
        mixed, single = (
            max(
                (r for key, r in found.items() if (key.options["ngrams"] == "1-3") == side),
                key=lambda result: result.measures["accuracy"].value,
            )
            for side in (True, False)
        )
        ours, theirs = mixed.measures["accuracy"].value, single.measures["accuracy"].value
        p = compare(mixed, single, domain).p
        wins += ours > theirs
        names = short(domain), yes_no(ours > theirs), setting_name(single.key)
        rows.append([*names, number(ours), number(theirs), p_value(p)])
    columns = ["domain", "mixed is best", "best other setting", "mixed", "other", "McNemar's p"]
    summary = f"Mixed n-grams are best in {wins} of {len(DOMAINS)} domains."
    return Evidence(wins == len(DOMAINS), summary, columns, rows, 3)


def _limit_is_mixed(lookup: Lookup) -> Evidence:
    rows: list[list[Cell]] = []
    gaps = []
    for group, target in _TARGETS:
        keys = [key_at(group, target, method, 0) for method in ("limit", "all-data")]
        limit, pooled = lookup.need(keys, "accuracy").values()
        ours, theirs = limit.measures["accuracy"].value, pooled.measures["accuracy"].value
        gaps.append(ours - theirs)
        figures = number(ours), number(theirs), number(gaps[-1], sign=True)
        rows.append([group, short(target), *figures, significant_draws(limit, pooled)])
    ahead, behind = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    summary = f"Limiting is ahead on {ahead} of {len(gaps)} targets, and behind on {behind}."
    columns = ["domains", "target", "limit", "all-data", "gap", "draws significant at 99%"]
    return Evidence(bool(ahead and behind), summary, columns, rows, 2)


def _leads(method: str, rivals: tuple[str, ...], lookup: Lookup) -> Evidence:
    rows: list[list[Cell]] = []
    wins = dict.fromkeys(GROUPS, 0)
    for group, target in _TARGETS:
        for labelled in (100, 200):
            keys = [key_at(group, target, name, labelled) for name in (method, *rivals)]
            ours, *others = lookup.need(keys, "accuracy").values()
            rival = max(others, key=lambda result: result.measures["accuracy"].value)
            values = ours.measures["accuracy"].value, rival.measures["accuracy"].value
            wins[group] += values[0] > values[1]
            names = group, short(target), str(labelled), yes_no(values[0] > values[1])
            test = significant_draws(ours, rival)
            rows.append([*names, rival.key.method, *map(number, values), test])
    each = " and ".join(f"{n} of {2 * len(GROUPS[g])} {g} cases" for g, n in wins.items())
    columns = ["domains", "target", "labels", "leads", "best rival", method, "rival"]
    columns.append("draws significant at 99%")
    return Evidence(sum(wins.values()) == len(rows), f"{method} leads in {each}.", columns, rows, 5)


_BUT_EM = tuple(name for name in PAPER_METHODS if name != "nb-em")
CLAIMS = (
    Claim(
        "4",
        "Accuracy falls across domains",
        "On each domain, the best classifier trained on it beats the best trained on each other "
        "domain of its group, on the same test documents.",
        _falls_across,
    ),
    Claim(
        "4",
        "Within a domain, a mixture of all n-grams is best",
        "On each of the six domains, the best of the 24 settings uses 1- to 3-grams.",
        _mixed_ngrams,
    ),
    Claim(
        "5.2",
        "Limiting features to the target's has mixed results",
        "limit is more accurate than all-data on at least one target, and less on at least one.",
        _limit_is_mixed,
    ),
    Claim(
        "6.1",
        "With 100 or 200 target labels, EM is best",
        "On every target, with 100 and with 200 labels, nb-em has a higher mean accuracy than "
        "the paper's three other methods and its target-only baseline.",
        partial(_leads, "nb-em", _BUT_EM),
    ),
    Claim(
        "6.1",
        "With 100 or 200 target labels, the ensemble is best apart from EM",
        "On every target, with 100 and with 200 labels, the ensemble has a higher mean accuracy "
        "than all-data, limit and the target-only baseline.",
        partial(_leads, "ensemble", tuple(name for name in _BUT_EM if name != "ensemble")),
    ),
)
