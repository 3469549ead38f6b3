"""Options that several commands share."""

import os
from typing import Annotated

from typer import Option


def _set_heap(size: str | None) -> str | None:
    if size:
        from weka_compact.bridge.runtime import HEAP_VARIABLE, requested_heap

        os.environ[HEAP_VARIABLE] = size
        requested_heap()
    return size


Heap = Annotated[
    str | None,
    Option(callback=_set_heap, help="Java's heap, such as 4g. Default: half of the memory."),
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Seed of the folds and samples.")]
Jobs = Annotated[int | None, Option(min=1, help="Folds or chunks at once. Default: all cores.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://host:8786.")
]
Score = Annotated[str, Option(help="Word score: precision, npp or nd.")]
Bins = Annotated[int, Option(help="Number of bins.")]
MinCount = Annotated[int, Option(help="Score a word that occurs at least this often...")]
MinDocuments = Annotated[int, Option(help="...in at least this many training documents.")]
Learner = Annotated[
    str | None,
    Option(
        help="A short name (smo, smo-puk, bayesnet, j48, ...) or a WEKA command line. "
        "Default: SMO for two classes, BayesNet for ratings."
    ),
]
