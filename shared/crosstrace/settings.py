"""Every setting, each with a variable `CROSSTRACE_<NAME>`. Read once, at the entry point."""

import os
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import (
    Field,
    IPvAnyNetwork,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from crosstrace.formats.limits import Allowance
from crosstrace.parameters import (
    SPLIT,
    EmbeddingParameters,
    FingerprintParameters,
    TranslateFirstParameters,
)

Device = Literal["cpu", "cuda"]


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CROSSTRACE_", env_ignore_empty=True, env_nested_delimiter="__", frozen=True
    )

    library: Path = Field(default_factory=lambda: user_data_path("crosstrace") / "library")
    cache: Path = Field(default_factory=lambda: user_cache_path("crosstrace"))
    #: A folder with LaBSE's published files, to use instead of downloading them.
    encoder_model: Path | None = None
    #: A file from `crosstrace train`, to use instead of the classifier that ships.
    classifier: Path | None = None
    #: A CSV or TSV file of terms, which extends the lexicon.
    glossary: Path | None = None
    #: An OPUS-MT, M2M-100 or T5 model: a folder, or a hub name with an optional @revision.
    translation_model: str = "facebook/m2m100_418M"
    #: A parameter's variable is, for instance, CROSSTRACE_TRANSLATE_FIRST__CANDIDATES.
    translate_first: TranslateFirstParameters = TranslateFirstParameters()
    simulated_embeddings: EmbeddingParameters = EmbeddingParameters()
    fingerprints: FingerprintParameters = FingerprintParameters()
    threads: PositiveInt = Field(default_factory=_usable_cores)
    #: Where the encoder and the translator run.
    device: Device = "cpu"

    #: What reading one file may take: see `Allowance`.
    parser_seconds: PositiveInt = Allowance.parser_seconds
    parser_mebibytes: PositiveInt = Allowance.parser_mebibytes
    ocr_seconds: PositiveInt = Allowance.ocr_seconds

    #: A gateway, for the commands to use in place of a library on this machine.
    url: str | None = None
    api_key: SecretStr | None = None
    #: How long the client keeps trying while the gateway is away.
    patience_seconds: NonNegativeFloat = 300

    # The cluster's servers. Their URLs hold passwords.
    database_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    opensearch_url: SecretStr | None = None
    opensearch_ca: Path | None = None
    #: Of an index that is made from now on.
    opensearch_shards: PositiveInt = 1

    #: Processes of one worker.
    concurrency: PositiveInt = 1
    metrics_host: str = "127.0.0.1"
    #: Where a worker serves its metrics, if anywhere.
    metrics_port: PositiveInt | None = None

    #: For each key, at each gateway. A minute's worth may come at once.
    requests_per_minute: PositiveInt = 30_000
    #: A tenant's unfinished checks, and apart from those its unfinished imports.
    most_queued_jobs: PositiveInt = 20_000
    #: How long a job, with its submission and report, is stored after it has ended, for a
    #: tenant that has not set its own.
    retention_days: PositiveFloat | None = None
    #: Internal networks that webhooks may reach, such as 10.1.0.0/16,127.0.0.1.
    webhook_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, SPLIT] = ()

    def allowance(self, files_at_once: int = 1) -> Allowance:
        threads = -(-self.threads // max(files_at_once, 1))
        return Allowance(self.parser_seconds, self.parser_mebibytes, self.ocr_seconds, threads)
