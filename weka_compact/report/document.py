"""What a page is made of. Every string is plain text, which each renderer escapes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["good", "warn", "bad", "info", "muted"]


@dataclass(frozen=True)
class Badge:
    """A word with a colour. The word carries the meaning, since only HTML has the colour."""

    text: str
    tone: Tone = "muted"

    def __str__(self) -> str:
        return self.text


Cell = str | Badge


@dataclass(frozen=True)
class Paragraph:
    """`lead` is set in bold before the text."""

    text: str
    lead: str = ""


@dataclass(frozen=True)
class Command:
    """A line to type."""

    text: str


@dataclass(frozen=True)
class Tiles:
    """Headline figures, each with a label."""

    items: Sequence[tuple[str, Cell]]


@dataclass(frozen=True)
class Table:
    """The first `left` columns are text and the rest numbers. With `prose`, the text wraps."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    left: int = 1
    command: str = ""
    notes: Sequence[str] = ()
    prose: bool = False

    def __post_init__(self) -> None:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError(f"Each row of {self.caption!r} needs {len(self.columns)} cells.")


@dataclass(frozen=True)
class Plot:
    """An SVG image, as `plots.plot` draws it, and what it shows in words."""

    svg: str
    alt: str


@dataclass(frozen=True)
class Figure:
    """Plots side by side, or stacked on a phone. Markdown shows the image `file`, if given."""

    caption: str
    plots: Sequence[Plot]
    command: str = ""
    notes: Sequence[str] = ()
    file: str = ""


@dataclass(frozen=True)
class Card:
    """A subject, a line about it, and people's own words."""

    title: str
    detail: str
    quotes: Sequence[str]
    badge: Badge | None = None


@dataclass(frozen=True)
class Cards:
    """Cards in columns, or stacked on a phone."""

    caption: str
    items: Sequence[Card]
    tone: Tone = "muted"


@dataclass(frozen=True)
class Section:
    """A `folded` section shows only its title, `badge` and `summary` until it is opened."""

    title: str
    blocks: Sequence["Block"]
    folded: bool = False
    badge: Badge | None = None
    summary: str = ""


Block = Paragraph | Command | Tiles | Table | Figure | Cards | Section


@dataclass(frozen=True)
class Page:
    title: str
    blocks: Sequence[Block]
    subtitle: str = ""


def walk(blocks: Sequence[Block], depth: int = 0) -> Iterator[tuple[int, Block]]:
    """Every block in reading order, with the number of sections around it."""
    for block in blocks:
        yield depth, block
        if isinstance(block, Section):
            yield from walk(block.blocks, depth + 1)


def tables_in(blocks: Sequence[Block]) -> list[Table]:
    return [block for _, block in walk(blocks) if isinstance(block, Table)]
