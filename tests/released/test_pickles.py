"""Estimators that 0.1.0 pickled give the answers that they gave then."""

import json
import lzma
import pickle
from pathlib import Path

import numpy as np
import pytest

import weka_compact

FOLDER = Path(__file__).parents[1] / "fixtures" / "pickles-0.1.0"
EXPECTED = json.loads((FOLDER / "answers.json").read_text("utf-8"))

pytestmark = pytest.mark.filterwarnings("ignore::weka_compact.models.predictor.RefitWarning")


def unpickled(name):
    return pickle.loads(lzma.decompress((FOLDER / f"{name}.pickle.xz").read_bytes()))


@pytest.mark.parametrize("name", EXPECTED["answers"])
def test_a_pickled_estimator_answers_as_it_did(name):
    estimator, expected = unpickled(name), EXPECTED["answers"][name]
    given = np.array(EXPECTED["rows"]) if name == "weka" else EXPECTED["texts"]
    assert repr(estimator) == expected["repr"]
    for call in expected.keys() - {"repr"}:
        assert getattr(estimator, call)(given) == pytest.approx(np.array(expected[call])), call


def test_pickled_measures_open_as_they_would_in_a_searchs_scorer():
    names = "accuracy_plus_correlation accuracy_within correlation mae mse ndpm vus"
    assert unpickled("measures") == [getattr(weka_compact, name) for name in names.split()]
