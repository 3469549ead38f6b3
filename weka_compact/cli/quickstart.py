"""`quickstart`: one real table, or the same comparison on the packaged sample."""

import inspect
from pathlib import Path
from typing import Annotated

from typer import Option

from weka_compact.cli import data_options
from weka_compact.cli.console import say
from weka_compact.cli.evaluate import evaluate
from weka_compact.cli.reproduce import reproduce

SAMPLE = Path(__file__).parent.parent / "sample" / "reviews.csv"
_QUICK_CORPORA = ("polarity", "products", "scale-renshaw", "amazon-kitchen")


def quickstart(
    out: Annotated[Path, Option(metavar="DIR", help="The result folder.")] = Path("results"),
) -> None:
    """Reproduce one table of the thesis, in a minute or two."""
    import data_prep
    from weka_compact.replication.settings import Settings

    reasons = []
    for name in _QUICK_CORPORA:
        try:
            data_prep.load(name, progress=True)
        except data_prep.CorpusUnavailable as reason:
            reasons.append(reason)
        else:
            inspect.unwrap(reproduce)([name], out=out, settings=Settings())
            return
    say(f"No corpus can be had here. {reasons[0]}")
    print(
        "Stand-in data: this is the same comparison on model-written reviews that ship with the\n"
        "package. It says nothing about the thesis, so there is no verdict.",
        flush=True,
    )
    inspect.unwrap(evaluate)(
        [SAMPLE],
        bow=True,
        reading=data_options.reading(),
        labelling=data_options.labelling(binary=True),
        learning=data_options.Learning(),
    )
