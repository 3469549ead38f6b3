import os
import subprocess
import sys
import textwrap

import pytest

_FIT = """
import numpy as np
from weka_compact.bridge.learners import Learner
from weka_compact.bridge.training import train
from weka_compact.errors import JavaError

ROWS = np.random.RandomState(0).rand(60, 4)

def fit(name="smo-puk", rows=ROWS):
    return train(Learner.named(name), rows, (ROWS[:, 0] > ROWS[:, 1]).astype(int), "ab")

def predict(name="smo-puk", rows=ROWS):
    return fit(name, rows).probabilities(rows).tolist()
"""


@pytest.fixture(scope="session")
def here():
    """The `fit` and `predict` that every script has, in this process."""
    names = {}
    exec(_FIT, names)
    return names


@pytest.fixture
def script(tmp_path):
    """Run code in a new Python, which must exit by itself with 0. None unsets a variable."""

    def run(code, **variables):
        file = tmp_path / "script.py"
        file.write_text(_FIT + textwrap.dedent(code))
        merged = {**os.environ, **variables}
        environment = {name: str(value) for name, value in merged.items() if value is not None}
        done = subprocess.run(
            [sys.executable, file], env=environment, capture_output=True, text=True, timeout=180
        )
        assert done.returncode == 0, done.stderr
        return done

    return run
