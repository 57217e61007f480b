"""The cluster's index, on OpenSearch. It uses lexical queries only, so any distribution serves."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opensearchpy import OpenSearch, OpenSearchException
from opensearchpy.helpers import streaming_bulk

from crosstrace.errors import Unavailable
from crosstrace.indexes.protocol import (
    FORBIDDEN,
    Entry,
    Hit,
    Query,
    owner_prefix,
    spell_term,
    spell_terms,
    tenant_prefix,
)

_MAPPINGS = {
    "dynamic": "strict",
    "_source": {"enabled": False},
    "properties": {
        "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        "tenant": {"type": "keyword", "doc_values": False},
        "owner": {"type": "keyword", "doc_values": False},
        "source": {"type": "keyword"},
        "sentence": {"type": "integer", "index": False},
    },
}
_BULK_SENTENCES = 2000
# Of one `terms` query, by default.
_MOST_VALUES = 65_536
# An item's error, time-out and failed shards must come through, as well as its hits.
_ANSWERS = ",".join(
    f"responses.{field}"
    for field in (
        "status",
        "timed_out",
        "_shards.failed",
        "hits.total",
        "hits.hits._score",
        "hits.hits.fields",
    )
)


def connect(url: str, ca: Path | None = None) -> OpenSearch:
    return OpenSearch(url, timeout=60, max_retries=1, ca_certs=str(ca) if ca else None)


@dataclass(frozen=True)
class OpenSearchIndex:
    """`name` is an alias. A write to a missing alias fails, where one to a missing index would
    make an empty index, in which every later check would find nothing.
    """

    _client: OpenSearch
    name: str

    def create(self, shards: int) -> None:
        settings = {
            "number_of_shards": shards,
            "auto_expand_replicas": "0-1",
            "merge.policy.expunge_deletes_allowed": 0,
        }
        body = {"settings": settings, "mappings": _MAPPINGS, "aliases": {self.name: {}}}
        with _failures_named():
            self._client.indices.create(index=f"{self.name}-data", body=body)

    def drop(self) -> None:
        with _failures_named():
            self._client.indices.delete(index=f"{self.name}-data", ignore_unavailable=True)

    def add(self, tenant: str, sources: Iterable[tuple[str, Sequence[Entry]]]) -> None:
        prefix, owner = tenant_prefix(tenant), owner_prefix(tenant)
        actions = (
            {
                "_id": f"{prefix}{source}{sentence:x}",
                "terms": spell_terms(prefix, terms),
                "tenant": prefix,
                "owner": owner,
                "source": source,
                "sentence": sentence,
            }
            for source, entries in sources
            for sentence, terms in entries
        )
        with _failures_named():
            # Only with these two settings is a 429 retried; any item that is yielded has failed.
            for _, item in streaming_bulk(
                self._client,
                actions,
                chunk_size=_BULK_SENTENCES,
                max_retries=3,
                raise_on_error=False,
                yield_ok=False,
                index=self.name,
                require_alias=True,
            ):
                raise Unavailable(f"the index refused a write (status {item['index']['status']})")
            self._refresh()

    def remove(self, tenant: str, sources: Collection[str]) -> None:
        if sources:
            self._delete({"term": {"owner": owner_prefix(tenant)}}, _any_of(sources))

    def clear(self, tenant: str) -> None:
        self._delete({"term": {"tenant": tenant_prefix(tenant)}})

    def frequencies(self, tenant: str, terms: Sequence[int]) -> list[int]:
        prefix = tenant_prefix(tenant)
        queries = [{"term": {"terms": spell_term(prefix, term)}} for term in terms]
        answers = self._answers(
            [{"query": q, "size": 0, "track_total_hits": True} for q in queries]
        )
        return [answer["hits"]["total"]["value"] for answer in answers]

    def _delete(self, *chosen: object) -> None:
        with _failures_named():
            # Deleting by query sees only what has been refreshed.
            self._refresh()
            answer = self._client.delete_by_query(
                index=self.name,
                body={"query": {"bool": {"filter": chosen}}},
                conflicts="proceed",
                refresh=True,
            )
        if answer["timed_out"] or answer["failures"]:
            raise Unavailable("the index did not finish a removal")

    def expunge(self) -> None:
        """Has the segments that hold removed sources written again without them."""
        with _failures_named():
            self._client.indices.flush(index=self.name)
            self._client.indices.forcemerge(
                index=self.name, only_expunge_deletes=True, wait_for_completion=False
            )

    def count(self, tenant: str) -> int:
        query = {"term": {"tenant": tenant_prefix(tenant)}}
        with _failures_named():
            answer = self._client.count(index=self.name, body={"query": query})
        if answer["_shards"]["successful"] < answer["_shards"]["total"]:
            raise Unavailable("a shard of the index is away")
        return int(answer["count"])

    def search(
        self,
        tenant: str,
        queries: Sequence[Query],
        limit: int,
        among: Collection[str] = (),
        without: Collection[str] = (),
        by_boosts: bool = False,
    ) -> list[list[Hit]]:
        prefix = tenant_prefix(tenant)
        bounds: dict[str, Any] = {
            name: [_any_of(sources)] * bool(sources)
            for name, sources in (("filter", among), ("must_not", without))
        }
        # Beside a filter, terms would all be optional.
        bounds |= {"minimum_should_match": 1} if among else {}
        found = iter(
            self._answers([_request(prefix, q, bounds, limit, by_boosts) for q in queries if q])
        )
        return [_hits(next(found)) if query else [] for query in queries]

    def _answers(self, requests: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if not requests:
            return []
        whole = {"allow_partial_search_results": False}
        body = [line for request in requests for line in (whole, request)]
        with _failures_named():
            answer = self._client.msearch(body=body, index=self.name, filter_path=_ANSWERS)
        items: list[dict[str, Any]] = answer.get("responses", [])
        # Items fail one by one inside an answer of 200, and would read as having no hits.
        if len(items) != len(requests) or not all(map(_is_whole, items)):
            raise Unavailable("the index answered only part of a search")
        return items

    def _refresh(self) -> None:
        if self._client.indices.refresh(index=self.name)["_shards"]["failed"]:
            raise Unavailable("a shard of the index is away")


def _any_of(sources: Collection[str]) -> dict[str, Any]:
    listed = list(sources)
    lists = (listed[at : at + _MOST_VALUES] for at in range(0, len(listed), _MOST_VALUES))
    return {"bool": {"should": [{"terms": {"source": each}} for each in lists]}}


def _request(
    prefix: str, query: Query, bounds: dict[str, Any], limit: int, by_boosts: bool
) -> dict[str, Any]:
    clauses = [
        {"constant_score": {"filter": {"term": {"terms": term}}, "boost": boost}}
        if by_boosts
        else {"term": {"terms": {"value": term, "boost": boost}}}
        for term, boost in ((spell_term(prefix, t), round(b, 3)) for t, b in query.items())
        if boost != FORBIDDEN
    ]
    banned = [{"term": {"terms": spell_term(prefix, t)}} for t in query if query[t] == FORBIDDEN]
    return {
        "query": {"bool": {"should": clauses, **bounds, "must_not": banned + bounds["must_not"]}},
        "size": limit,
        "track_total_hits": False,
        "stored_fields": "_none_",
        "docvalue_fields": ["source", "sentence"],
    }


def _is_whole(item: dict[str, Any]) -> bool:
    return item.get("status") == 200 and not item["timed_out"] and not item["_shards"]["failed"]


def _hits(item: dict[str, Any]) -> list[Hit]:
    return [
        Hit(hit["fields"]["source"][0], hit["fields"]["sentence"][0], hit["_score"])
        for hit in item.get("hits", {}).get("hits", [])
    ]


@contextmanager
def _failures_named() -> Iterator[None]:
    try:
        yield
    except OpenSearchException as error:
        if getattr(error, "status_code", None) == 404:
            raise Unavailable("the index is missing; `crosstrace reindex` rebuilds it") from error
        raise Unavailable(f"the index is unavailable ({type(error).__name__})") from error
