"""The options of a replication, which `reproduce` and `export` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from weka_compact import defaults
from weka_compact.cli import data_options, options

if TYPE_CHECKING:
    from weka_compact.replication.settings import Settings

Methods = Annotated[
    list[str] | None, Option("--method", help="Only this method: compact, bow, majority, ...")
]
Full = Annotated[bool, Option("--full", help="Run as many folds as the paper did, however slow.")]
Repeats = Annotated[int | None, Option(min=1, help="Rounds of folds, for every method.")]
Weka = Annotated[str, Option(help="WEKA generation: 3.9, or the thesis's 3.6.")]
WekaJar = Annotated[Path | None, Option(help="Use the WEKA in this jar.")]
Tokeniser = Annotated[
    str | None, Option(help="split, strip or unicode. Default: the corpus's own.")
]
Stratified = Annotated[bool, Option("--stratified", help="Keep class shares equal across folds.")]
StandIn = Annotated[
    Path | None, Option(metavar="FILE", help="A rated file to stand in for the large Amazon sets.")
]


def chosen_weka(weka: str, jar: Path | None) -> str:
    """The name of the WEKA to use. A jar that is not WEKA is refused here."""
    from weka_compact.bridge.releases import find_release
    from weka_compact.errors import unknown_name

    if weka not in ("3.9", "3.6"):
        raise unknown_name("WEKA generation", weka, ("3.9", "3.6"))
    name = str(jar.absolute()) if jar else weka
    find_release(name)
    return name


def _settings(
    seed: options.Seed = 1,
    weka: Weka = "3.9",
    weka_jar: WekaJar = None,
    score: data_options.Score = defaults.SCORE,
    bins: data_options.Bins = defaults.BINS,
    learner: options.Learner = None,
    min_count: data_options.MinCount = defaults.MIN_COUNT,
    min_documents: data_options.MinDocuments = defaults.MIN_DOCUMENTS,
    tokeniser: Tokeniser = None,
    stratified: Stratified = False,
    scoring_share: Annotated[
        float | None,
        Option(help="Score words on this share of each training fold, and learn on the rest."),
    ] = None,
    positive_from: Annotated[
        int | None,
        Option(help="Score ratings from this class position (0 is the lowest) as positive."),
    ] = None,
    close_gaps: Annotated[
        bool, Option("--close-gaps", help="Leave empty classes out of an ordinal scale.")
    ] = False,
    bow_learner: Annotated[str, Option(help="The learner for bag of words.")] = "smo-plain",
    bow_counts: Annotated[
        bool, Option("--bow-counts", help="Give bag of words counts in place of presence.")
    ] = False,
    stand_in: StandIn = None,
    heap: options.Heap = None,  # takes effect in its callback
) -> "Settings":
    given = {name: value for name, value in locals().items() if name not in ("weka_jar", "heap")}
    from weka_compact.replication.settings import Settings

    paths: dict = {"weka": chosen_weka(weka, weka_jar), "stand_in": stand_in and str(stand_in)}
    settings = Settings(**{**given, **paths})
    settings.check()
    return settings


with_settings = options.grouped(settings=_settings)


def check_learners(settings: "Settings") -> None:
    """Have WEKA refuse a wrong class or option before any work is done."""
    from weka_compact.bridge.learners import Learner
    from weka_compact.bridge.training import create

    for name in filter(None, (settings.learner, settings.bow_learner)):
        create(Learner.named(name, settings.weka_for(name)))
