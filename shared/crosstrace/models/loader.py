"""Loads each model when it is first needed, and prepares it if the cache lacks it."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar, cast

from crosstrace.arrays import Floats
from crosstrace.errors import ModelUnavailable
from crosstrace.models import labse
from crosstrace.models.cache import built_once
from crosstrace.models.encoder import Encoder
from crosstrace.models.lexicon import RECIPE, Lexicon, Table
from crosstrace.progress import Progress, silent
from crosstrace.settings import Settings

_Model = TypeVar("_Model")

ENCODER_NAME = f"{labse.NAME}@{labse.REVISION[:12]}"
LEXICON_NAME = f"lexicon-{RECIPE}-wordfreq-{version('wordfreq')}"


class Models:
    def __init__(self, settings: Settings, progress: Progress = silent) -> None:
        self.settings = settings
        self._progress = progress
        self._folder = settings.cache / f"labse-{labse.REVISION[:12]}"
        self._loaded: dict[str, Any] = {}
        self._encoder_lock, self._lexicon_lock = RLock(), RLock()

    @property
    def encoder(self) -> Encoder:
        return self._once("encoder", self._encoder_lock, self._load_encoder)

    @property
    def lexicon(self) -> Lexicon:
        return self._once("lexicon", self._lexicon_lock, self._load_lexicon)

    def encode(self, texts: Sequence[str]) -> Floats:
        return self.encoder.encode(texts)

    def _once(self, name: str, lock: RLock, load: Callable[[], _Model]) -> _Model:
        with lock:
            if name not in self._loaded:
                self._loaded[name] = load()
            return cast(_Model, self._loaded[name])

    def _published(self) -> Path:
        find = partial(labse.published_files, self.settings.encoder_model)
        return self._once("published", self._encoder_lock, find)

    def _load_encoder(self) -> Encoder:
        def convert(target: Path) -> None:
            from crosstrace.models.conversion import convert_labse

            published = self._published()
            self._progress("Converting LaBSE", 0, 1)
            convert_labse(published, target)
            self._progress("Converting LaBSE", 1, 1)

        folder = built_once(self._folder / "encoder", convert)
        try:
            return Encoder(folder, self.settings.threads)
        except Exception as error:  # Three libraries, each with its own kinds of error.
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
