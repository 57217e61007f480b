"""The trained classifier: small networks and their thresholds, in one JSON file."""

import hashlib
import math
from functools import cached_property
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, PositiveFloat, ValidationError

from crosstrace.errors import ModelUnavailable
from crosstrace.models.network import Network


def log_odds_of(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


class Bar(BaseModel, frozen=True):
    """A match needs this confidence, and aligned sentences that make either this share of the
    submission or this many characters of an alphabet.
    """

    confidence: float
    #: For one pair of sentences, which two texts on a topic often have alike.
    lone_confidence: float
    share: float
    characters: int


class Effort(BaseModel, frozen=True):
    """How far a method looks, and how much it has the encoder read. Bare numbers are log-odds."""

    #: Of a sentence's hits, this many are always candidates.
    candidates: int = 3
    #: The cells beside one above this are scored too.
    promising: float = -3.5
    #: A passage is sought around any cell that is above this in its context.
    faint: float = -3.2
    #: The encoder reads at most this many times as much as the submission has.
    budget: float = 0.25
    #: It reads the best pair of a passage between these probabilities, and so many if it likes one.
    hopeless: float = 0.1
    sure: float = 0.9
    pairs_read: int = 2
    #: Within one language the words themselves say nearly all that it could.
    hopeless_reworded: float = 1
    #: It reads the cells in this range at the ends of a passage that has this probability.
    doubtful_link: tuple[float, float] = (-1.5, 0.5)
    ends_read_from: float = 0.8
    reads_sure_ends: bool = False
    #: From a cell that it likes it goes on to those that are above this by their own words: along
    #: the diagonal, and so many to the side.
    worth_following: float = -5.5
    sides_read: int = 1
    #: Each round reads what the one before has brought into doubt.
    rounds: int = 3


THOROUGH = Effort(
    candidates=10,
    promising=-4.5,
    faint=-5.0,
    budget=1,
    hopeless=0.001,
    sure=0.999,
    pairs_read=5,
    hopeless_reworded=0.01,
    doubtful_link=(-4.0, 4.0),
    ends_read_from=0.1,
    reads_sure_ends=True,
    worth_following=-12,
    sides_read=2,
    rounds=5,
)


class Thresholds(BaseModel, frozen=True):
    #: A passage with this probability is a match, if it clears its bar.
    accepted: float = 0.4
    #: A short answer with this share of its word pairs in one stretch of a source rewords it.
    answer_pairs: float = 0.36
    #: This many words repeated with small edits are a run, whatever the networks say.
    copied_words: int = 25
    #: This many without any edit are a match in a submission of any length. Set phrases and the
    #: titles of laws and bodies are shorter.
    unbroken_words: int = 30
    #: Fewer will do where they are whole sentences, and the networks accept them.
    sentence_words: int = 15
    #: Writers on one topic echo each other: the more so the more they write, and most of all
    #: within a language.
    translated: Bar = Bar(confidence=0.75, lone_confidence=0.75, share=0.015, characters=150)
    reworded: Bar = Bar(confidence=0.95, lone_confidence=0.995, share=0.009, characters=450)
    #: A comparison's one source was chosen for a reason, and offers chance far less to choose from.
    compared: Bar = Bar(confidence=0.7, lone_confidence=0.9, share=0.002, characters=100)
    #: A match that is this much of the whole, as in a short answer, need not clear a bar.
    dominant_share: float = 0.1


class Classifier(BaseModel, frozen=True):
    #: The lexicon that the networks were fitted to.
    lexicon: str
    #: Whether a cell is a link, by its own words.
    cell: Network
    #: The same, among its neighbours.
    contexts: tuple[Network, ...]
    #: The same, once the encoder has read both sides.
    review: Network
    #: Whether a passage is reuse.
    passage: Network
    thresholds: Thresholds
    #: A slope and a shift for the log-odds of a match, since the networks are too sure on new text.
    calibration: tuple[PositiveFloat, float] = (1, 0)

    @classmethod
    def load(cls, path: Path | None = None) -> "Classifier":
        """With no path, the one that ships."""
        file = path or files(__package__) / "classifier.json"
        try:
            return cls.model_validate_json(file.read_bytes())
        except OSError as error:
            raise ModelUnavailable(f"cannot read {file}: {error.strerror}") from error
        except ValidationError as error:
            raise ModelUnavailable(f"{file} is not a file from `crosstrace train`") from error

    def calibrated(self, probability: float) -> float:
        slope, shift = self.calibration
        return (1 + math.tanh((slope * log_odds_of(probability) + shift) / 2)) / 2

    @cached_property
    def name(self) -> str:
        return "classifier-" + hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]
