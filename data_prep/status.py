"""What is at hand, found without reading or downloading anything."""

from dataclasses import dataclass
from pathlib import Path

from data_prep import locations
from data_prep.archives import Archive
from data_prep.catalogue import DATASETS


@dataclass(frozen=True)
class Status:
    title: str
    datasets: tuple[str, ...]
    path: Path | None
    """The first copy in the lookup order. Only `load` tells whether it is sound."""
    downloadable: bool
    """Whether `load` may fetch it. Never while WEKA_COMPACT_OFFLINE is set."""
    citation: str
    terms: str
    instructions: str


def describe() -> list[Status]:
    """The state of each source archive."""
    served: dict[Archive, list[str]] = {}
    for name, dataset in DATASETS.items():
        for source in dataset.sources:
            served.setdefault(source.archive, []).append(name)
    return [
        Status(
            title=archive.title,
            datasets=tuple(names),
            path=next((copy.path for copy in locations.copies(archive)), None),
            downloadable=locations.downloadable(archive),
            citation=archive.citation,
            terms=archive.terms,
            instructions=locations.instructions(archive),
        )
        for archive, names in served.items()
    ]
