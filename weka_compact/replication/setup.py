"""What turns a paper's declarations into experiments: a run's settings, effort and corpora."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from weka_compact.replication.settings import Settings
from weka_compact.replication.stand_in import STAND_IN, own_stand_in
from weka_compact.studies.corpora import Library
from weka_compact.studies.designs import Design

D = TypeVar("D", bound=Design)


@dataclass(frozen=True)
class Setup:
    """It runs the default profile, the paper's (`full`), or so many `repeats`."""

    settings: Settings = field(default_factory=Settings)
    full: bool = False
    repeats: int | None = None
    library: Library = field(default_factory=Library)

    @classmethod
    def of(
        cls, settings: Settings, full: bool, repeats: int | None, warn: Callable[[str], None]
    ) -> "Setup":
        own = {STAND_IN: partial(own_stand_in, settings.stand_in)} if settings.stand_in else {}
        return cls(settings, full, repeats, Library(warn, own))

    def scheduled(self, design: D, default: int | None = None) -> D:
        """The paper's design, in this run. Outside --full it has `default` rounds, if given."""
        repeats = design.repeats if default is None or self.full else default
        if repeats and self.repeats and design.repeats > 1:
            repeats = self.repeats
        return dataclasses.replace(
            design, seed=self.settings.seed, repeats=repeats, full_repeats=design.repeats
        )
