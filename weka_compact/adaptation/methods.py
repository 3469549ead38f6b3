"""Every method of adaptation by name, with the terms that it counts."""

from dataclasses import dataclass, field

from weka_compact.adaptation.domains import Adapter
from weka_compact.adaptation.ensemble import Ensemble
from weka_compact.adaptation.lexicon_transfer import LexiconTransfer
from weka_compact.adaptation.naive_bayes import NaiveBayesEM
from weka_compact.adaptation.pooled import MIN_COUNT, AllData, Limit, TargetOnly
from weka_compact.adaptation.self_training import SelfTraining
from weka_compact.bridge.learners import Learner
from weka_compact.bridge.releases import BUNDLED
from weka_compact.errors import unknown_name
from weka_compact.features.bag import BagOfWords
from weka_compact.features.base import RareWords
from weka_compact.features.compact import Compact
from weka_compact.models import presets
from weka_compact.models.methods import Supervised
from weka_compact.text.counts import Analyser

NGRAMS = (1, 2, 3)
TOP = 5000  # the cut-off of section 5.1, and the only one that section 5 states
DEFAULT = "self-training"
WITHOUT_LABELS = (
    "all-data-plus"  # self-training would have to guess the target's share of positives
)
PAPER_METHODS = ("target-only", "all-data", "limit", "ensemble", "nb-em")


def ngram_llr(top: int | None = TOP, weka: str = BUNDLED) -> Supervised:
    """The paper's classifier (section 3): SMO on the presence of the `top` n-grams by G²."""
    features = BagOfWords(RareWords(MIN_COUNT, 1), "llr" if top else None, top)
    return Supervised(features, Learner.named("smo-plain", weka))


@dataclass(frozen=True)
class Recipe:
    """An adapter, and how the text that it is given must be counted."""

    adapter: Adapter
    analyser: Analyser


@dataclass(frozen=True)
class Options:
    """The settings that methods differ by; see each method's class."""

    tokeniser: str = "unicode"
    weka: str = BUNDLED
    compact: Compact = field(default_factory=Compact)
    em: NaiveBayesEM = field(default_factory=NaiveBayesEM)
    min_domains: int = LexiconTransfer.min_domains
    flip: float = LexiconTransfer.flip
    target_weight: int = LexiconTransfer.weight


def recipe_named(name: str, options: Options) -> Recipe:
    known = recipes(options)
    if name not in known:
        raise unknown_name("method", name, known)
    return known[name]


def recipes(options: Options) -> dict[str, Recipe]:
    """The paper's methods, their compact twins, and then those that are only compact."""
    words, grams = Analyser(options.tokeniser), Analyser(options.tokeniser, NGRAMS)
    paper = ngram_llr(weka=options.weka)
    compact = Supervised(options.compact, Learner.named("smo-poly", options.weka))
    transfer = LexiconTransfer(
        options.compact, compact.learner, options.min_domains, options.flip, options.target_weight
    )
    preset = presets.Recipe("plus")
    plus = preset.method(2, ordered=True)
    plus = Supervised(plus.features, Learner(plus.learner.command, options.weka))
    return {
        "target-only": Recipe(TargetOnly(paper), grams),
        "all-data": Recipe(AllData(paper), grams),
        "limit": Recipe(Limit(paper), grams),
        "ensemble": Recipe(Ensemble(paper, paper.learner), grams),
        "nb-em": Recipe(options.em, grams),
        "target-only-compact": Recipe(TargetOnly(compact), words),
        "all-data-compact": Recipe(AllData(compact), words),
        "limit-compact": Recipe(Limit(compact), words),
        "ensemble-compact": Recipe(Ensemble(compact, paper.learner), grams),
        "lexicon-transfer": Recipe(transfer, words),
        "all-data-plus": Recipe(AllData(plus), preset.analyser()),
        "self-training": Recipe(SelfTraining(plus), preset.analyser()),
    }
