"""The paper's conclusions, judged on the public domains."""

from functools import partial
from itertools import permutations, product

from weka_compact.replication.aue_gamon.corpora import DOMAINS, GROUPS
from weka_compact.replication.aue_gamon.draws import PAPER_METHODS
from weka_compact.replication.aue_gamon.summary import (
    best_setting,
    grid_keys,
    key_at,
    setting_name,
    short,
)
from weka_compact.studies.claims import Claim, Evidence, Lookup, ahead, by_duels
from weka_compact.studies.comparison import Comparison, compare
from weka_compact.studies.result import Result

_TARGETS = [(group, target) for group, targets in GROUPS.items() for target in targets]


def _best(lookup: Lookup, train: str, test: str) -> Result:
    best = best_setting(lookup.need(grid_keys(train), test), train, test)
    assert best is not None
    return best


def _accuracy(result: Result) -> float:
    return result.measures["accuracy"].value


def _falls_across(lookup: Lookup) -> Evidence:
    duels = {
        f"{short(test)}, from {short(train)}": compare(
            _best(lookup, test, test), _best(lookup, train, test), test
        )
        for group in GROUPS.values()
        for test, train in permutations(group, 2)
    }
    drops, falls = sorted(d.difference for d in duels.values()), ahead(duels.values())
    summary = f"It falls in {falls} of {len(drops)} pairs, by {drops[0]:.3f} to {drops[-1]:.3f}."
    return by_duels(falls == len(duels), summary, duels, "within", "across")


def _mixed_ngrams(lookup: Lookup) -> Evidence:
    duels = {}
    for domain in DOMAINS:
        found = lookup.need(grid_keys(domain), domain)
        ranked = sorted(found.values(), key=_accuracy, reverse=True)
        mixed = next(result for result in ranked if result.key.options["ngrams"] == "1-3")
        single = next(result for result in ranked if result.key.options["ngrams"] != "1-3")
        duels[f"{short(domain)}, against {setting_name(single.key)}"] = compare(
            mixed, single, domain
        )
    summary = f"Mixed n-grams lead in {(wins := ahead(duels.values()))} of {len(duels)} domains."
    return by_duels(wins == len(duels), summary, duels, "mixed", "other")


def _against_best(
    lookup: Lookup, method: str, rivals: tuple[str, ...], *sizes: int
) -> dict[str, Comparison]:
    duels = {}
    for (group, target), labelled in product(_TARGETS, sizes):
        keys = [key_at(group, target, name, labelled) for name in (method, *rivals)]
        ours, *others = lookup.need(keys, "accuracy").values()
        rival = max(others, key=_accuracy)
        case = f"{group}: {short(target)}, {labelled} labels, against {rival.key.method}"
        duels[case] = compare(ours, rival)
    return duels


def _limit_is_mixed(lookup: Lookup) -> Evidence:
    duels = _against_best(lookup, "limit", ("all-data",), 0)
    wins, losses = ahead(duels.values()), sum(duel.lead < 0 for duel in duels.values())
    summary = f"Limiting is ahead on {wins} of {len(duels)} targets, and behind on {losses}."
    return by_duels(bool(wins and losses), summary, duels, "limit", "all-data")


def _leads(method: str, rivals: tuple[str, ...], lookup: Lookup) -> Evidence:
    duels = _against_best(lookup, method, rivals, 100, 200)
    summary = f"{method} leads in {(wins := ahead(duels.values()))} of {len(duels)} cases."
    return by_duels(wins == len(duels), summary, duels, method, "rival")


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
