"""The one place that turns settings into the cluster's parts."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING

from pydantic import SecretStr

from crosstrace.errors import InvalidInput, Unavailable
from crosstrace.models.loader import Models
from crosstrace.settings import Settings
from crosstrace.store.database import Database

if TYPE_CHECKING:
    from crosstrace.cluster import ClusterCatalogue
    from crosstrace_services.celery_queue import CeleryQueue


def cluster_database(settings: Settings) -> Database:
    return Database.postgresql(_required(settings.database_url, "DATABASE_URL"))


def cluster_catalogue(settings: Settings) -> "ClusterCatalogue":
    from crosstrace.cluster import ClusterCatalogue
    from crosstrace.indexes.opensearch_index import connect

    client = connect(_required(settings.opensearch_url, "OPENSEARCH_URL"), settings.opensearch_ca)
    return ClusterCatalogue(
        cluster_database(settings), client, settings.opensearch_shards, Models(settings).fingerprint
    )


def refuse_newer_database(settings: Settings) -> None:
    """For a service that is starting. It may well start before its database does."""
    with closing(cluster_database(settings)) as database, suppress(Unavailable):
        database.format_version()


def cluster_queue(settings: Settings) -> "CeleryQueue":
    from crosstrace_services.celery_queue import CeleryQueue

    return CeleryQueue(_required(settings.redis_url, "REDIS_URL"))


def _required(value: SecretStr | None, name: str) -> str:
    if value is None:
        raise InvalidInput(f"this command belongs to a cluster, so set CROSSTRACE_{name}")
    return value.get_secret_value()
