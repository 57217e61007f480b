"""Loads each model when it is first needed, and prepares it if the cache lacks it."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar, cast
from urllib.parse import quote

from crosstrace.arrays import Floats
from crosstrace.errors import ModelUnavailable, needing
from crosstrace.models import labse
from crosstrace.models.cache import built_once
from crosstrace.models.embeddings import Embeddings, embeddings_name
from crosstrace.models.encoder import Encoder
from crosstrace.models.engine import require_device
from crosstrace.models.glossary import Glossary
from crosstrace.models.lexicon import RECIPE, Lexicon, Table
from crosstrace.models.translation.families import Family, family_of
from crosstrace.models.translation.published import label, published_files
from crosstrace.models.wordpieces import WordPieces
from crosstrace.parameters import EmbeddingParameters
from crosstrace.progress import Progress, silent
from crosstrace.settings import Settings

if TYPE_CHECKING:
    from crosstrace.models.translation.translator import Translator

_Model = TypeVar("_Model")

ENCODER_NAME = f"{labse.NAME}@{labse.REVISION[:12]}"
LEXICON_NAME = f"lexicon-{RECIPE}-wordfreq-{version('wordfreq')}"
# Raise this with any change to the normaliser, the sentence splitter, the tokenizer or the terms.
_ANALYSIS = 6
#: Everything that stored parts and the index depend on, but for a glossary.
FINGERPRINT = f"{ENCODER_NAME} {LEXICON_NAME} analysis-{_ANALYSIS} sentencex-{version('sentencex')}"


class Models:
    def __init__(self, settings: Settings, progress: Progress = silent) -> None:
        self.settings = settings
        self._progress = progress
        self._folder = settings.cache / f"labse-{labse.REVISION[:12]}"
        self._loaded: dict[str, Any] = {}
        self._locks: dict[str, RLock] = {}

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary.load(self.settings.glossary)

    @cached_property
    def fingerprint(self) -> str:
        return " ".join([FINGERPRINT, *self.glossary.names])

    @property
    def encoder(self) -> Encoder:
        return self._once("encoder", self._load_encoder)

    @property
    def lexicon(self) -> Lexicon:
        return self._once("lexicon", self._load_lexicon)

    def encode(self, texts: Sequence[str]) -> Floats:
        return self.encoder.encode(texts)

    @property
    def translation_family(self) -> Family:
        return self._once("family", lambda: family_of(self._translator_folder()))

    @property
    def translator(self) -> "Translator":
        return self._once("translator", self._load_translator)

    def embeddings(self, chosen: EmbeddingParameters) -> Embeddings:
        def train(target: Path) -> None:
            with needing("methods", ", on Python 3.13 or older"):
                from crosstrace.models.embeddings_recipe import train_embeddings
            lexicon, threads = self.lexicon, self.settings.threads
            train_embeddings(chosen, lexicon, self.glossary, threads, self._progress).save(target)

        folder = self._folder / LEXICON_NAME / embeddings_name(chosen, self.glossary)
        return self._once(folder.name, lambda: Embeddings.load(built_once(folder, train)))

    def has_encoder(self) -> bool:
        return (self._folder / "encoder").exists()

    def has_table(self, word_list: str) -> bool:
        return (self._folder / LEXICON_NAME / word_list).exists()

    def has_translator(self) -> bool:
        return self._translator_path.exists()

    @cached_property
    def _translator_path(self) -> Path:
        return (
            self.settings.cache / "translators" / quote(label(self.settings.translation_model), "")
        )

    def _once(self, name: str, load: Callable[[], _Model]) -> _Model:
        with self._locks.setdefault(name, RLock()):
            if name not in self._loaded:
                self._loaded[name] = load()
            return cast(_Model, self._loaded[name])

    def _published(self) -> Path:
        find = partial(labse.published_files, self.settings.encoder_model)
        return self._once("published", find)

    def _load_encoder(self) -> Encoder:
        def convert(target: Path) -> None:
            from crosstrace.models.conversion import convert_labse

            published = self._published()
            self._progress("Converting LaBSE", 0, 1)
            convert_labse(published, target)
            self._progress("Converting LaBSE", 1, 1)

        folder = built_once(self._folder / "encoder", convert)
        pieces = built_once(
            self._folder / "pieces", lambda to: WordPieces.of(folder / "tokenizer.json").save(to)
        )
        require_device(device := self.settings.device)
        try:
            return Encoder(folder, WordPieces.load(pieces), self.settings.threads, device)
        except Exception as error:  # Two libraries, each with its own kinds of error.
            raise ModelUnavailable(f"cannot load {folder} ({error}); delete it") from error

    def _translator_folder(self) -> Path:
        model = self.settings.translation_model

        def convert(target: Path) -> None:
            with needing("methods"):
                from crosstrace.models.translation.conversion import convert_translator
            self._progress(f"Converting {model}", 0, 1)
            convert_translator(*published_files(model), target)
            self._progress(f"Converting {model}", 1, 1)

        return built_once(self._translator_path, convert)

    def _load_translator(self) -> "Translator":
        with needing("methods"):
            from crosstrace.models.translation.translator import Translator
        folder, family = self._translator_folder(), self.translation_family
        require_device(device := self.settings.device)
        try:
            return Translator(folder, family, self.settings.threads, device)
        except (RuntimeError, OSError) as error:
            raise ModelUnavailable(f"cannot load {folder} ({error}); delete it") from error

    def _load_lexicon(self) -> Lexicon:
        folder, threads = self._folder / LEXICON_NAME, self.settings.threads

        def build_base(target: Path) -> None:
            from crosstrace.models.lexicon_recipe import build_base

            for arrays in build_base(self._published(), self.encoder, threads, self._progress):
                arrays.save(target)

        def build_table(word_list: str, target: Path) -> None:
            from crosstrace.models.lexicon_recipe import Space, build_table

            space = Space.load(folder / "base")
            build_table(word_list, base, space, self.encoder, threads, self._progress).save(target)

        base = Table.load(built_once(folder / "base", build_base))
        return Lexicon(
            base, lambda name: Table.load(built_once(folder / name, partial(build_table, name)))
        )
