"""The parameters of the papers' methods. Each default is the published value, where there is one.

What `crosstrace train` has fitted goes over a default, and a setting goes over both.
"""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
)
from pydantic_settings import NoDecode

#: For a list that a variable gives with commas or spaces.
SPLIT = BeforeValidator(lambda v: v.replace(",", " ").split() if isinstance(v, str) else v)
_Share = Annotated[float, Field(gt=0, le=1)]
_Candidates = Annotated[int, Field(ge=1, le=1000)]


class Parameters(BaseModel, frozen=True, extra="forbid"):
    #: A file from `crosstrace train --method`, to use instead of the one that ships.
    trained: Path | None = None
    #: Detections this many characters apart, in both texts, are one.
    merge_distance: NonNegativeInt = 3000


class TranslateFirstParameters(Parameters, frozen=True):
    """Pereira (2010), table 5.3."""

    #: Only a longer paragraph is indexed.
    subdocument_length: NonNegativeInt = 250
    candidates: _Candidates = 10
    idf_threshold: NonNegativeFloat = 2.41
    score_threshold: NonNegativeFloat = 11


class EmbeddingParameters(Parameters, frozen=True):
    """Thompson and Bowerman, sections 4 and 5.1."""

    #: Of the commonest English words. The lexicon has 20,000.
    words: PositiveInt = 25_000
    stop_words: NonNegativeInt = 100
    languages: Annotated[tuple[str, ...], NoDecode, SPLIT] = ("da", "de", "es", "fr", "zh")
    #: Where translations come from. With `lexicon`, a glossary that is set adds to them.
    translations: Literal["lexicon", "glossary"] = "lexicon"
    replicas: PositiveInt = 100
    window: PositiveInt = 5
    negative: PositiveInt = 5
    min_count: PositiveInt = 50
    dimensions: PositiveInt = 300
    #: A word that the submission has more often is no keyword.
    keyword_count: PositiveInt = 3
    candidates: _Candidates = 30
    word_similarity: _Share = 0.97
    containment: _Share = 0.5
    #: Sentences this many characters apart are one passage, which must then be long enough.
    sentence_distance: NonNegativeInt = 0
    shortest_passage: NonNegativeInt = 0


class FingerprintParameters(Parameters, frozen=True):
    """Thompson and Bowerman, section 5.4."""

    chunk_words: Annotated[int, Field(ge=1, le=50)] = 5
    #: A passage has this many matching chunks, with at most `gap` chunks from one to the next.
    matches: PositiveInt = 20
    gap: PositiveInt = 50
    candidates: _Candidates = 10
