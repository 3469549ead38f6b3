"""An option that takes one value, given twice."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand

from weka_compact.cli.console import warn


class WarnsOfRepeats(TyperCommand):
    """The last value wins, so that an alias can be overridden, and a warning names it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(args=list(args))
        for option, times in Counter(given).items():
            used = values.get(option.name or "")
            if times == 1 or option.multiple or (used is True and not option.secondary_opts):
                continue
            if isinstance(used, bool):
                used = (option.opts if used else option.secondary_opts)[0]
            name = "/".join([option.opts[0], *option.secondary_opts])
            warn(f"{name} is given {times} times, but takes one value. Using the last: {used!r}.")
        return super().parse_args(ctx, args)
