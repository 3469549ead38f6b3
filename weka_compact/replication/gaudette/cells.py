"""From the key of a cell in one of the thesis's tables to its experiment."""

import dataclasses
from dataclasses import dataclass

from weka_compact.measures.splits import Fold, cross_validation, shuffled
from weka_compact.models.recipes import RARE, SCORING, Recipe, recipe_named
from weka_compact.replication.settings import Settings
from weka_compact.replication.setup import Setup
from weka_compact.replication.stand_in import STAND_IN
from weka_compact.studies.corpora import CorpusDataset
from weka_compact.studies.datasets import Data, NoData
from weka_compact.studies.designs import CrossValidation, Design
from weka_compact.studies.experiment import Experiment
from weka_compact.studies.result import Key

MORE_REVIEWS = (
    "Supply the large Amazon files (see `weka-compact corpora`), or a larger rated file as "
    "--stand-in FILE."
)


@dataclass(frozen=True, kw_only=True)
class TwoSamples(Design):
    """Words are scored on one sample, and another is cross-validated (section 4.4)."""

    size: int = 2500
    folds: int = 10
    advice: str = MORE_REVIEWS

    def split(self, data: Data) -> list[Fold]:
        order = shuffled(len(self.require(data, 2 * self.size)), self.seed)
        scoring, sample = order[: self.size], order[self.size : 2 * self.size]
        folds = cross_validation(self.size, self.folds, self.repeats, self.seed)
        return [Fold(sample[fold.train], sample[fold.test], scoring) for fold in folds]


@dataclass(frozen=True)
class ThesisDataset:
    """The tokeniser "other" is the one that the corpus does not take."""

    corpus: CorpusDataset
    stand_in: bool

    def load(self, recipe: Recipe) -> Data:
        corpus = self.corpus
        try:
            if corpus.tokeniser == "other":
                splits = corpus.library.corpus(corpus.name).tokeniser == "split"
                corpus = dataclasses.replace(corpus, tokeniser="strip" if splits else "split")
            return corpus.load(recipe)
        except NoData as missing:
            if not self.stand_in:
                raise
            try:
                return dataclasses.replace(corpus, name=STAND_IN).load(recipe)
            except NoData:
                raise NoData(f"{missing} Or give any rated file as --stand-in FILE.") from None


def _recipe(key: Key, settings: Settings) -> Recipe:
    recipe, learner = recipe_named(key.method), settings.learner
    changes = {name: getattr(settings, name) for name in SCORING}
    if key.method.startswith("bow"):
        top, learner = key.options.get("top"), settings.bow_learner
        changes = {name: changes[name] for name in RARE}
        changes |= {"counts": settings.bow_counts, "top": top and int(top)}
    elif key.method == "majority":
        changes, learner = {}, None
    elif key.method == "threshold":
        changes, learner = changes | {"bins": None}, None
    return recipe.changed(**changes, learner=learner, weka=settings.weka_for(learner))


def cell(
    setup: Setup,
    key: Key,
    design: Design,
    default_repeats: int | None = None,
    stand_in: bool = False,
) -> Experiment:
    """A key's own setting outranks the run's. `stand_in` lets that replace a missing corpus."""
    s = setup.settings.overlaid(key.options)
    if isinstance(design, CrossValidation):
        design = dataclasses.replace(design, stratified=s.stratified)
    if key.method == "compact":
        design = dataclasses.replace(design, scoring_share=s.scoring_share)
    scale = s.positive_from, s.close_gaps
    corpus = CorpusDataset(setup.library, key.dataset, key.task, s.tokeniser, *scale)
    dataset = ThesisDataset(corpus, stand_in)
    return Experiment(key, dataset, _recipe(key, s), setup.scheduled(design, default_repeats))
