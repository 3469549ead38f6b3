"""Repeat exported folds with WEKA's own command line, and compare with the bridge."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from crosscheck.compare import main
from weka_compact.bridge.command_line import DECIMALS, read_predictions
from weka_compact.bridge.learners import Learner
from weka_compact.studies.export import SCRIPT

# Half of the last printed digit, and a double's own error in reading that digit back.
ALLOWED = {weka: 0.5 * 10**-digits + sys.float_info.epsilon for weka, digits in DECIMALS.items()}


def repeat(place: Path, learner: Learner) -> tuple[np.ndarray, np.ndarray]:
    """Run the very script that a user is given."""
    output = subprocess.check_output(["sh", place / SCRIPT], encoding="utf-8")
    return read_predictions(output)


if __name__ == "__main__":
    main(repeat, ALLOWED)
