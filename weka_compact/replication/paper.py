"""What a paper contributes to the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from weka_compact.report.document import Section
from weka_compact.studies.claims import Claim
from weka_compact.studies.run import Run


@dataclass(frozen=True)
class Paper:
    """`source` is its name in `published.csv`, and `titles` names its tables by number.

    The verdicts and tables of its published values are drawn for it. `sections` follow them.
    """

    source: str
    name: str
    titles: Mapping[str, str]
    claims: Sequence[Claim]
    sections: Sequence[Callable[[Run], Section]]
