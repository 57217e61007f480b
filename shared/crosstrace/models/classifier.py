"""The trained classifier: three small networks and their thresholds, in one JSON file."""

import hashlib
from functools import cached_property
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, ValidationError

from crosstrace.errors import ModelUnavailable
from crosstrace.models.network import Network


class Bar(BaseModel, frozen=True):
    """A match needs this confidence, and aligned sentences that make either this share of the
    submission or this many characters of an alphabet.
    """

    confidence: float
    share: float
    characters: int


class Thresholds(BaseModel, frozen=True):
    #: Steps beside one with these log-odds are scored too. Low, since it may be half of a join.
    promising: float = -0.5
    #: The encoder is asked about a step at a chain's end whose log-odds lie in this range.
    doubtful_step: tuple[float, float] = (-2.0, 1.5)
    #: It is asked about a chain whose probability lies in this range.
    doubtful_chain: tuple[float, float] = (0.1, 0.95)
    #: A chain with this probability is a match. Training fits it.
    accepted: float = 0.5
    #: This many words repeated with small edits are a run, whatever the networks say.
    copied_words: int = 25
    #: This many without any edit are a match in a submission of any length. Set phrases and the
    #: titles of laws and bodies are shorter.
    unbroken_words: int = 30
    #: Fewer will do where they are whole sentences, and the networks accept them.
    sentence_words: int = 15
    #: Writers on one topic echo each other: the more so the more they write, and most of all
    #: within a language.
    translated: Bar = Bar(confidence=0.8, share=0.004, characters=150)
    reworded: Bar = Bar(confidence=0.99, share=0.01, characters=450)
    #: A match that is this much of the whole, as in a short answer, need not clear a bar.
    dominant_share: float = 0.1


class Classifier(BaseModel, frozen=True):
    #: The lexicon that the networks were fitted to.
    lexicon: str
    #: Whether a step's sides say the same, by the lexicon alone.
    step: Network
    #: The same, once the encoder has read both sides.
    review: Network
    #: Whether a chain of steps is reuse.
    chain: Network
    thresholds: Thresholds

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

    @cached_property
    def name(self) -> str:
        return "classifier-" + hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]
