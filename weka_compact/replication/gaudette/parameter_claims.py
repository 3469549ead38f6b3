"""Chapter 5: scores, bin counts and learners."""

from functools import partial

from weka_compact.formatting import number
from weka_compact.replication.gaudette import rules
from weka_compact.replication.gaudette.experiments import BIN_COUNTS, published_keys
from weka_compact.replication.gaudette.names import ORDINAL_TUNING, TUNING_TASKS, grid_key
from weka_compact.replication.published import THESIS
from weka_compact.studies.claims import Claim, Evidence, Lookup, by_duels
from weka_compact.studies.comparison import compare
from weka_compact.studies.result import Key

_SCORE_PAIRS = [
    [grid_key(task, bins, score=score) for bins in BIN_COUNTS for score in ("precision", "npp")]
    for task in TUNING_TASKS
]
_BIN_RANGE = [[grid_key(task, n) for n in BIN_COUNTS if 10 <= n <= 100] for task in TUNING_TASKS]
_LEARNER_PAIRS = [
    [grid_key(task, bins, learner) for bins in BIN_COUNTS for learner in ("bayesnet", "smo-poly")]
    for task in ORDINAL_TUNING
]


def _puk_is_best(lookup: Lookup) -> Evidence:
    found = lookup.settled(published_keys("5.1"), "mse")
    learners = {key.options["learner"]: result for key, result in found.items()}
    puk = learners.pop("smo-puk")
    duels = {name: compare(puk, result, "mse") for name, result in learners.items()}
    duels = dict(sorted(duels.items(), key=lambda item: item[1].lead))
    rival, best = next(iter(duels.items()))
    summary = f"PUK has {number(best.ours)}, and its best rival, {rival}, {number(best.theirs)}."
    return by_duels(lookup.always_leads(duels.values()), summary, duels, "PUK", "rival")


def _bayes_net_is_faster(lookup: Lookup) -> Evidence:
    settings = ("bins=20 learner=bayesnet", "bins=32 learner=smo-poly")
    keys = [Key(THESIS, "speed", "scale-rhodes", "ordinal", "compact", s) for s in settings]
    bayes, smo = lookup.need(keys, "seconds").values()
    duel = compare(bayes, smo, "seconds")
    summary = f"BayesNet takes {number(duel.ours, 2)} s, and SMO {number(duel.theirs, 2)} s."
    duels = {"seconds for five folds": duel}
    return by_duels(lookup.leads(duel), summary, duels, "BayesNet", "SMO")


CLAIMS = (
    Claim(
        "5.3.1",
        "Precision is most often the best word score",
        "Over the four tuning tasks and seven bin counts, with SMO, precision has the better AUC "
        "or MSE more often than NPP does. ND gives the same features as NPP.",
        partial(rules.first_is_most_often_best, tasks=_SCORE_PAIRS),
    ),
    Claim(
        "5.3.1",
        "From 10 to 100 bins, the choice matters little",
        "On each tuning task, with precision and SMO, more than half of the bin counts from 10 "
        "to 100 fall within the 95% interval that five folds give the best of them.",
        partial(rules.bins_matter_little, tasks=_BIN_RANGE),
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
        "best, or within the 95% interval that five folds give it.",
        partial(rules.bayes_net_keeps_up, tasks=_LEARNER_PAIRS),
    ),
    Claim(
        "5.3.5",
        "BayesNet is faster than SMO on ordinal tasks",
        "On Rhodes's reviews, BayesNet with 20 bins takes less time than SMO with 32, which is "
        "the pair that the thesis compares.",
        _bayes_net_is_faster,
    ),
)
