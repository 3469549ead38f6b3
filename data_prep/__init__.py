"""Get, check and read the public corpora of Gaudette (2009), Tables 2.1 and 2.2."""

from data_prep.catalogue import NAMES
from data_prep.corpus import Corpus, CorpusUnavailable
from data_prep.loading import load
from data_prep.status import Status, describe

__all__ = ["NAMES", "Corpus", "CorpusUnavailable", "Status", "describe", "load"]
