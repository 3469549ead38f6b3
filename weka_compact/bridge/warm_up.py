"""Starting Java in the background, while the text is read."""

import contextlib
import threading

from weka_compact.bridge.jvm import java_class, java_errors, start
from weka_compact.bridge.launch import address_space_left
from weka_compact.bridge.learners import Learner
from weka_compact.errors import WekaCompactError


def warm_up(learner: str | None = None, brief: bool = False) -> threading.Thread:
    """Start the JVM and load a learner's classes. Their first real use reports any error."""

    def load() -> None:
        if address_space_left() is not None:
            return  # the caller could meanwhile take the addresses that Java counted on
        with contextlib.suppress(WekaCompactError):
            start(brief)  # before `java_errors`, which would start an ordinary JVM
            with java_errors("starting"):
                _load_classes(learner, brief)

    thread = threading.Thread(target=load, daemon=True)
    thread.start()
    return thread


def _load_classes(learner: str | None, rehearse: bool) -> None:
    rows = java_class("wekacompact.Rows")
    if learner:
        classifier = rows.classifier(Learner.named(learner).command)
    if learner and rehearse:  # a toy fit loads the rest, so that the real one does not wait
        toy = rows.dense(rows.header(1, None, "c", ["a", "b"]), [0, 1, 0, 1], [0, 1, 1, 1])
        classifier.buildClassifier(toy)
        java_class("wekacompact.Restricted").write([classifier])
