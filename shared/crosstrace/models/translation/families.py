"""How each family of models is asked for English, and which languages it reads."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crosstrace.errors import ModelUnavailable
from crosstrace.text.languages import MATCHABLE, language_name

# T5's vocabulary has Latin letters only, and these are the languages that it translates usably.
_T5_LANGUAGES = frozenset({"de", "es", "fr", "pt"})


@dataclass(frozen=True)
class Family:
    languages: frozenset[str]
    #: The SentencePiece model of the input.
    pieces: Path
    #: The text, and then the tokens, that go before an input in a language.
    prompt: Callable[[str], str] = lambda _: ""
    tags: Callable[[str], list[str]] = lambda _: []
    #: The tokens that the output is made to begin with.
    opening: tuple[str, ...] = ()


def family_of(folder: Path) -> Family:
    """Of a converted model."""

    def read(name: str) -> Any:
        return json.loads((folder / f"published.{name}.json").read_bytes())

    match read("config")["model_type"]:
        case "t5":
            return Family(
                _T5_LANGUAGES,
                folder / "published.spiece.model",
                prompt=lambda language: f"translate {language_name(language)} to English: ",
            )
        case "marian":
            about = read("tokenizer_config")
            if about.get("target_lang") not in ("en", "eng"):
                raise ModelUnavailable("the translation model does not translate into English")
            # A model for a group of languages names only the group.
            named = MATCHABLE.intersection(about.get("source_lang", "").split("+"))
            return Family(named or MATCHABLE, folder / "published.source.spm")
        case _:
            tags = read("special_tokens_map")["additional_special_tokens"]
            return Family(
                frozenset(tag.strip("_") for tag in tags),
                folder / "published.sentencepiece.bpe.model",
                tags=lambda language: [f"__{language}__"],
                opening=("__en__",),
            )
