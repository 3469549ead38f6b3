"""Every test is offline and has a cache of its own."""

import functools
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

_CACHE = tempfile.TemporaryDirectory(prefix="weka-compact-tests-")
os.environ["WEKA_COMPACT_OFFLINE"] = "1"
os.environ["WEKA_COMPACT_CACHE"] = _CACHE.name

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def _absent(reason):
    """Skip, unless this run has promised that nothing is missing."""
    (pytest.fail if os.environ.get("WEKA_COMPACT_REQUIRE_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def corpus():
    """Load a public corpus by name."""
    import data_prep

    @functools.cache
    def load(name):
        try:
            return data_prep.load(name)
        except data_prep.CorpusUnavailable as error:
            _absent(f"needs the {name} corpus: {error}")

    return load


@pytest.fixture(scope="session")
def sample_file():
    """The model-written reviews that ship in the package: domain, stars, text."""
    return Path(__file__).parent.parent / "weka_compact" / "sample" / "reviews.csv"
