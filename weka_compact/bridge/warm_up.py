"""Starting Java in the background, while the text is read."""

import contextlib
import threading

from weka_compact.bridge.jvm import java_class, java_errors, start
from weka_compact.bridge.learners import Learner
from weka_compact.errors import WekaCompactError


def warm_up(learner: str | None = None, brief: bool = False) -> None:
    """Start the JVM and load a learner's classes. Their first real use reports any error."""

    def load() -> None:
        with contextlib.suppress(WekaCompactError), java_errors("starting"):
            start(brief)
            rows = java_class("wekacompact.Rows")
            if learner:
                rows.classifier(Learner.named(learner).command)

    threading.Thread(target=load, daemon=True).start()
