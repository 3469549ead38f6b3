"""Section 5: a method's accuracy on 1,800 target documents, given so many others' labels."""

from dataclasses import dataclass

from weka_compact.adaptation.folds import Span, Transfer
from weka_compact.adaptation.methods import Options, Recipe, recipes
from weka_compact.measures.splits import Fold, holdout
from weka_compact.models.methods import Outcome
from weka_compact.replication.aue_gamon import corpora
from weka_compact.replication.aue_gamon.answers import pack
from weka_compact.replication.library import Library
from weka_compact.replication.published import ADAPTATION_PAPER, Key
from weka_compact.studies.estimates import estimate, facts
from weka_compact.studies.experiment import Effort, Plan
from weka_compact.studies.jobs import Job
from weka_compact.studies.result import Result

TEST_SIZE = 1800
DRAWS = 10
LABELLED = (0, 50, 100, 200)


def transfer_key(group: str, target: str, method: str, labelled: int) -> Key:
    setting = f"domains={group} labelled={labelled}"
    return Key(ADAPTATION_PAPER, "transfer", target, "binary", method, setting)


def sizes(recipe: Recipe) -> tuple[int, ...]:
    """The numbers of target labels that a method is run with."""
    needs = recipe.adapter.target_labels
    return {"unused": LABELLED[:1], "optional": LABELLED, "needed": LABELLED[1:]}[needs]


def _recipe(library: Library, method: str, tokeniser: str) -> Recipe:
    settings = library.settings
    options = Options(settings.tokeniser or tokeniser, settings.weka, settings.compact())
    return recipes(options)[method]


def _draws(key: Key, target: Span, library: Library, effort: Effort) -> list[Fold]:
    """A draw has one test set for every method, and its labelled sets are nested."""
    (start, stop), labelled = target, int(key.options["labelled"])
    folds = (
        holdout(stop - start, labelled, TEST_SIZE, library.settings.seed, draw)
        for draw in range(effort.repeats or DRAWS)
    )
    return [Fold(start + fold.train, start + fold.test) for fold in folds]


def _result(key: Key, job: Job, outcomes: list[Outcome], other_data: str | None) -> Result:
    measures = {"accuracy": estimate(job, outcomes)["accuracy"], **facts(outcomes)}
    each = measures["accuracy"].per_fold
    notes = [
        other_data or f"The paper made one draw; ours gave {min(each):.3f} to {max(each):.3f}."
    ]
    if capped := sum(outcome.facts.get("capped", 0) for outcome in outcomes):
        notes.append(f"EM stopped at its iteration cap in {capped} of {len(outcomes)} draws.")
    right = [
        pack(outcome.predicted == job.data.labels[fold.test])
        for fold, outcome in zip(job.folds, outcomes, strict=True)
    ]
    return Result(
        key,
        "done",
        " ".join(notes),
        other_data=other_data is not None,
        folds=len(job.folds),
        paper_folds=DRAWS,  # the paper made one; against these, fewer draws buy no agreement
        measures=measures,
        signature=job.signature,
        details={"right": right},
    )


@dataclass(frozen=True)
class TransferCell:
    """One method moved to one domain of a group from the other three."""

    key: Key

    def plan(self, library: Library, effort: Effort) -> Plan:
        recipe = _recipe(library, self.key.method, corpora.TOKENISER)
        # The plus preset has no rare-word rule, and weighs a document by all its terms.
        rare = 1 if recipe.analyser.negation else corpora.never_kept(library)
        joined = corpora.joined(library, recipe.analyser, rare)
        others = [n for n in corpora.GROUPS[self.key.options["domains"]] if n != self.key.dataset]
        # Without sources, a domain that is in both groups is one job, whose folds are kept.
        sources = tuple(joined.spans[name] for name in others if recipe.adapter.reads_sources)
        target = joined.spans[self.key.dataset]
        method = Transfer(recipe.adapter, sources, target)
        job = Job(
            self.key.name, joined.documents, method, _draws(self.key, target, library, effort)
        )
        return Plan(job, lambda outcomes: _result(self.key, job, outcomes, corpora.OTHER_DATA))


@dataclass(frozen=True)
class WithoutSources:
    """A published value that needs only its target: Table 6's row for films."""

    key: Key

    def plan(self, library: Library, effort: Effort) -> Plan:
        recipe = _recipe(library, self.key.method, library.corpus(self.key.dataset).tokeniser)
        analyser = recipe.analyser
        dataset = library.dataset(self.key.dataset, "binary", analyser.tokeniser, analyser.orders)
        target = 0, len(dataset.documents)
        method = Transfer(recipe.adapter, (), target)
        folds = _draws(self.key, target, library, effort)
        job = Job(self.key.name, dataset.documents, method, folds)
        return Plan(job, lambda outcomes: _result(self.key, job, outcomes, dataset.other_data))
