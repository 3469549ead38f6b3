"""What holds for the arguments of every command."""

from typing import Any

from weka_compact.cli.repeats import WarnsOfRepeats
from weka_compact.models.limits import checked
from weka_compact.report.terminal import harmless


class CheckedCommand(WarnsOfRepeats):
    """Numbers are held to their limits, and a usage error shows arguments as text."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            rest = super().parse_args(ctx, args)
        except Exception as error:  # typer's versions differ in whose UsageError they raise
            if isinstance(message := getattr(error, "message", None), str):
                vars(error)["message"] = harmless(message)
            raise
        checked(ctx.params, as_options=True)
        return rest
