"""The methods that start from the general lexicon: as it comes, and with a user's labels."""

import dataclasses
import functools
import hashlib
import time
from dataclasses import dataclass, field

import numpy as np

from weka_compact.bridge.learners import Learner
from weka_compact.errors import InputError
from weka_compact.features.base import Encoder, Matrix
from weka_compact.features.general import NAMES, General, GeneralLexicon, GeneralPlus
from weka_compact.measures.splits import Fold
from weka_compact.models import file
from weka_compact.models.methods import Outcome, Supervised
from weka_compact.models.model import Fitted, Model
from weka_compact.models.predictor import Learnt, WekaPredictor
from weka_compact.text.arrays import text_bytes
from weka_compact.text.counts import Analyser
from weka_compact.text.documents import Documents

ANALYSER = Analyser("social", (1, 2, 3), negation=True)
CLASSES = ("negative", "positive")

_ANCHORING = 100_000  # anchor rows × labels
_UNANCHORED = 2000  # labels
_PRIOR = {1: 0.67, -1: 0.03, 0: 0.3}  # of each direction; labels are usually put in rising order
_TO_DOUBT = 20  # labels; fewer teach so little that the lexicon is the better bet on any task
_SLOPES = np.array([0.5, 1.0])
_SHIFTS = np.linspace(-3, 3, 13)


@dataclass(frozen=True)
class Ready:
    """A ready model, as a method that reads no label. `edition` tells one from another."""

    model: Model = field(compare=False, repr=False)
    edition: str

    @classmethod
    def of(cls, model: Model) -> "Ready":
        lexicon, digest = model.encoder, hashlib.sha256()
        assert isinstance(lexicon, GeneralLexicon) and isinstance(model.predictor, WekaPredictor)
        for part in (*text_bytes(lexicon.terms), lexicon.points, model.predictor.rows):
            digest.update(bytes(part))
        return cls(model, digest.hexdigest()[:16])

    @property
    def lexicon(self) -> GeneralLexicon:
        assert isinstance(self.model.encoder, GeneralLexicon)
        return self.model.encoder

    @property
    def _weka(self) -> WekaPredictor:
        assert isinstance(self.model.predictor, WekaPredictor)
        return self.model.predictor

    def features(self) -> General:
        return General(self.lexicon, self.edition)

    def anchors(self, count: int) -> np.ndarray:
        """At most so many of its training rows, which are negative and positive in turn."""
        return np.asarray(self._weka.rows[: count - count % 2])

    def relearnt(self, classes: tuple[str, ...]) -> Learnt:
        """Its learner, under other names for negative and positive."""
        stored = self._weka
        return Learnt.of(Learner(stored.command), stored.rows, stored.labels, classes, stored.names)

    def log_odds(self, rows: np.ndarray) -> np.ndarray:
        low, high = np.log(self.model.predictor.probabilities(rows).clip(1e-9)).T
        return high - low

    def run(self, data: Documents, fold: Fold) -> Outcome:
        if len(data.classes) != 2:
            raise InputError("The ready model tells only negative from positive. Use --binary.")
        started = time.perf_counter()
        answers = self.model.predict(data.counts.rows(fold.test))
        return Outcome(*answers, facts={"seconds": time.perf_counter() - started})


@functools.cache
def shipped() -> Ready:
    return Ready.of(file.load(file.READY_MODEL))


def direction(log_odds: np.ndarray, high: np.ndarray) -> int:
    """The likeliest of three accounts of which labels are `high`: they follow the ready model's
    log odds (1), follow them in reverse (−1), or owe nothing to them (0)."""
    signs = np.where(high, 1, -1)

    def evidence(way: int) -> float:
        margins = way * _SLOPES[:, None, None] * log_odds + _SHIFTS[:, None]
        fits = -np.logaddexp(0, -signs * margins).sum(axis=2) - _SHIFTS**2 / 2
        return np.logaddexp.reduce(fits, axis=None) + np.log(_PRIOR[way])

    return max((1, -1, 0) if len(high) >= _TO_DOUBT else (1, -1), key=evidence)


@dataclass(frozen=True, kw_only=True)
class Anchored(Supervised):
    """A learner fitted afresh to a few labels forgets what the lexicon knew. So it also gets the
    ready model's training rows, fewer as the labels grow, if the labels agree with the lexicon."""

    ready: Ready

    def fit_rows(self, encoder: Encoder, rows: Matrix, labels: np.ndarray, of: Documents) -> Fitted:
        assert isinstance(encoder, GeneralPlus) and isinstance(rows, np.ndarray)
        classes = len(of.classes)
        if not len(encoder.general.terms) or not (classes == 2 or of.ordered):
            return super().fit_rows(encoder, rows, labels, of)
        own, general = np.hsplit(rows, [-len(NAMES)])
        way = direction(
            self.ready.log_odds(general), labels > (0 if classes == 2 else labels.mean())
        )
        encoder = dataclasses.replace(encoder, direction=way)
        # More documents may have scored plus's terms than the learner gets.
        known = max(len(labels), int(encoder.plus.tally[0].max(initial=0)))
        if way and classes == 2 and known < _UNANCHORED:
            anchors = self.ready.anchors(_ANCHORING // known - _ANCHORING // _UNANCHORED)
            places = np.arange(len(anchors))
            # Plus's features of one of the user's rows go to an anchor of each side. They then say
            # nothing of an anchor's label, and keep the spread by which WEKA scales them.
            rows = np.vstack([rows, np.hstack([own[places // 2 % len(own)], anchors])])
            labels = np.append(labels, (places + (way < 0)) % 2)
        return super().fit_rows(encoder, rows, labels, of)
