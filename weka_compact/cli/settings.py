"""The options of a replication, which `reproduce` and `export` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from weka_compact.cli import options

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
    score: options.Score = "precision",
    bins: options.Bins = 25,
    learner: options.Learner = None,
    min_count: options.MinCount = 5,
    min_documents: options.MinDocuments = 3,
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
    from weka_compact.replication.settings import Settings

    settings = Settings(
        seed=seed,
        weka=chosen_weka(weka, weka_jar),
        score=score,
        bins=bins,
        learner=learner,
        min_count=min_count,
        min_documents=min_documents,
        tokeniser=tokeniser,
        stratified=stratified,
        scoring_share=scoring_share,
        positive_from=positive_from,
        close_gaps=close_gaps,
        bow_learner=bow_learner,
        bow_counts=bow_counts,
        stand_in=str(stand_in) if stand_in else None,
    )
    settings.check()
    return settings


with_settings = options.grouped(settings=_settings)


def check_learners(settings: "Settings") -> None:
    """Have WEKA refuse a wrong class or option before any work is done."""
    from weka_compact.bridge.training import create

    for name in filter(None, (settings.learner, settings.bow_learner)):
        create(settings.named_learner(name))
