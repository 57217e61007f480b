"""Every setting, each with a variable `CROSSTRACE_<NAME>`. Read once, at the entry point."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CROSSTRACE_", env_ignore_empty=True, frozen=True)

    library: Path = Field(default_factory=lambda: user_data_path("crosstrace") / "library")
    cache: Path = Field(default_factory=lambda: user_cache_path("crosstrace"))
    #: A folder with LaBSE's published files, to use instead of downloading them.
    encoder_model: Path | None = None
    #: A file from `crosstrace train`, to use instead of the classifier that ships.
    classifier: Path | None = None
    threads: PositiveInt = Field(default_factory=_usable_cores)
