"""Section 5: a method's accuracy on 1,800 target documents, given so many others' labels."""

import dataclasses

from weka_compact.adaptation.folds import transferred
from weka_compact.adaptation.naive_bayes import NaiveBayesEM
from weka_compact.adaptation.recipes import Tuning, adapters
from weka_compact.models.methods import Outcome
from weka_compact.models.recipes import SCORING
from weka_compact.replication.aue_gamon.corpora import DOMAINS, GROUPS, Joined
from weka_compact.replication.published import ADAPTATION_PAPER
from weka_compact.replication.setup import Setup
from weka_compact.studies.corpora import CorpusDataset
from weka_compact.studies.datasets import Data, Dataset
from weka_compact.studies.designs import Holdout
from weka_compact.studies.experiment import Experiment
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Key, Result

TEST_SIZE = 1800
DRAWS = 10  # the paper made one; against these, fewer draws buy no agreement
LABELLED = (0, 50, 100, 200)
PAPER_METHODS = ("target-only", "all-data", "limit", "ensemble", "nb-em")
RECIPES = adapters()
ADAPTERS = {name: recipe.method() for name, recipe in RECIPES.items()}


def transfer_key(group: str, target: str, method: str, labelled: int) -> Key:
    setting = f"domains={group} labelled={labelled}"
    return Key(ADAPTATION_PAPER, "transfer", target, "binary", method, setting)


def sizes(method: str) -> tuple[int, ...]:
    """The numbers of target labels that a method is run with."""
    needs = ADAPTERS[method].target_labels
    return {"unused": LABELLED[:1], "optional": LABELLED, "needed": LABELLED[1:]}[needs]


class Draws(Experiment):
    def result(self, job: Job, data: Data, outcomes: list[Outcome]) -> Result:
        result = super().result(job, data, outcomes)
        each = result.measures["accuracy"].per_fold
        spread = f"The paper made one draw; ours gave {min(each):.3f} to {max(each):.3f}."
        notes = [result.note or spread]
        if capped := sum(outcome.facts.get("capped", 0) for outcome in outcomes):
            notes.append(f"EM stopped at its iteration cap in {capped} of {len(outcomes)} draws.")
        # The draws test nearly the same documents, which `compare` allows for.
        return dataclasses.replace(result, note=" ".join(notes), test_to_train=0)


def draws(setup: Setup, key: Key) -> Draws:
    """One method moved to one domain of a group from the other three, or with no group, from none.

    A draw has one test set for every method, and its labelled sets are nested.
    """
    settings, recipe, own = setup.settings, RECIPES[key.method], key.options
    if own.keys() & {"lambda", "min-documents"}:
        weight, least = (
            float(own.get("lambda", NaiveBayesEM.weight)),
            int(own.get("min-documents", 1)),
        )
        recipe = adapters(Tuning(NaiveBayesEM(weight, min_documents=least)))[key.method]
    shared = {name: getattr(settings, name) for name in SCORING if name in recipe.takes}
    dataset: Dataset = CorpusDataset(setup.library, key.dataset, "binary", settings.tokeniser)
    sources, target = [], 0
    if group := key.options.get("domains"):
        dataset, target = Joined(setup, key.dataset), DOMAINS.index(key.dataset)
        # Without sources, a domain that is in both groups is one job, whose folds are kept.
        if ADAPTERS[key.method].reads_sources:
            sources = [DOMAINS.index(name) for name in GROUPS[group] if name != key.dataset]
    moved = transferred(recipe.changed(**shared, weka=settings.weka), tuple(sources), target)
    design = Holdout(train=int(key.options["labelled"]), test=TEST_SIZE, repeats=DRAWS)
    return Draws(key, dataset, moved, setup.scheduled(design), measures=())
