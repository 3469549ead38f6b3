"""WEKA's own command line, which repeats a fit with none of our Java classes."""

import os

from weka_compact.bridge.jvm import java_class
from weka_compact.bridge.launch import pinned_options
from weka_compact.bridge.learners import Learner
from weka_compact.bridge.releases import find_release
from weka_compact.bridge.runtime import find_java, heap_option

# The decimals of a printed probability, by generation. WEKA 3.6 offers no choice.
DECIMALS = {"3.6": 3, "3.9": 12}
_PLAIN_TEXT = "weka.classifiers.evaluation.output.prediction.PlainText"


def java_command(learner: Learner, training_file: str, test_file: str) -> list[str]:
    """The command that trains on one ARFF file and prints its predictions for the other."""
    release = find_release(learner.weka)
    name, *options = java_class("weka.core.Utils", learner.weka).splitOptions(learner.command)
    if release.generation == "3.6":
        output = ["-p", "0", "-distribution"]
    else:
        printer = f"{_PLAIN_TEXT} -distribution -decimals {DECIMALS['3.9']}"
        output = ["-force-batch-training", "-v", "-o", "-classifications", printer]
    return [
        str(find_java().executable),
        *pinned_options(),
        heap_option(),
        *("-cp", os.pathsep.join(map(str, release.jars))),
        *(name, "-t", training_file, "-T", test_file, *output),
        *options,  # last, as whatever follows a `--` belongs to an inner classifier
    ]
