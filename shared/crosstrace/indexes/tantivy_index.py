"""The embedded index, on tantivy."""

import json
import mmap
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import tantivy

from crosstrace.errors import DamagedLibrary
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

_WRITER_BYTES = 64_000_000


class TantivyIndex:
    """With no folder it lives in memory. The caller keeps writers from running side by side."""

    def __init__(self, folder: Path | None = None) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        builder.add_text_field("key", tokenizer_name="whitespace", index_option="basic")
        builder.add_unsigned_field("source", fast=True)
        builder.add_unsigned_field("sentence", fast=True)
        self._schema, self._folder = builder.build(), folder
        with _failures_named():
            if folder:
                _verify_checksums(folder)
            self._index = self._open()

    def add(self, tenant: str, sources: Iterable[tuple[str, Sequence[Entry]]]) -> None:
        prefix = tenant_prefix(tenant)
        with self._writer() as writer:
            for source, entries in sources:
                key, number = prefix + source, int(source, 16)
                keys = f"{key} {prefix} {owner_prefix(tenant)}{source}"
                writer.delete_documents_by_term("key", key)
                for sentence, terms in entries:
                    document = tantivy.Document()
                    document.add_text("terms", spell_terms(prefix, terms))
                    document.add_text("key", keys)
                    document.add_unsigned("source", number)
                    document.add_unsigned("sentence", sentence)
                    writer.add_document(document)

    def remove(self, tenant: str, sources: Collection[str]) -> None:
        with self._writer() as writer:
            for source in sources:
                writer.delete_documents_by_term("key", owner_prefix(tenant) + source)

    def clear(self, tenant: str) -> None:
        with self._writer() as writer:
            writer.delete_documents_by_term("key", tenant_prefix(tenant))

    def frequencies(self, tenant: str, terms: Sequence[int]) -> list[int]:
        prefix = tenant_prefix(tenant)
        with _failures_named():
            searcher = self._index.searcher()
            return [searcher.doc_freq("terms", spell_term(prefix, term)) for term in terms]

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
        with _failures_named():
            searcher = self._index.searcher()
            bounds = [
                (occur, self._any_of([prefix + source for source in sources]))
                for occur, sources in (
                    (tantivy.Occur.Must, among),
                    (tantivy.Occur.MustNot, without),
                )
                if sources
            ]
            weigh = tantivy.Query.const_score_query if by_boosts else tantivy.Query.boost_query
            terms = {
                term: tantivy.Query.term_query(
                    self._schema, "terms", spell_term(prefix, term), "freq"
                )
                for term in set().union(*queries)
            }
            wanted = [_any_term(query, terms, weigh) for query in queries]
            if bounds:
                must = tantivy.Occur.Must
                wanted = [tantivy.Query.boolean_query([(must, q), *bounds]) for q in wanted]
            found = [searcher.search(query, limit, count=False).hits for query in wanted]
            # Each call opens the field in every segment, so one serves all the queries.
            addresses = [address for hits in found for _, address in hits]
            sources = map("{:016x}".format, searcher.fast_field_values("source", addresses))
            sentences: Any = iter(searcher.fast_field_values("sentence", addresses))
        return [[Hit(next(sources), next(sentences), score) for score, _ in hits] for hits in found]

    def beside_removed(self) -> set[str]:
        """The sources in segments that still hold the terms of removed ones.

        Such a segment is deleted once they have all been added again.
        """
        assert self._folder
        with _failures_named():
            self._index.reload()
            segments = json.loads((self._folder / "meta.json").read_bytes())["segments"]
            searcher, found = self._index.searcher(), set()
            for number, segment in enumerate(segments):
                if segment.get("deletes"):
                    every = [tantivy.DocAddress(number, at) for at in range(segment["max_doc"])]
                    found.update(searcher.fast_field_values("source", every))
        return {f"{each:016x}" for each in found}

    def collect_garbage(self) -> None:
        with self._writer() as writer:
            writer.garbage_collect_files()

    def count(self, tenant: str) -> int:
        query = tantivy.Query.term_query(self._schema, "key", tenant_prefix(tenant), "basic")
        with _failures_named():
            self._index.reload()
            found: Any = self._index.searcher().search(query, 1, count=True)
        return int(found.count)

    def _open(self) -> tantivy.Index:
        index = tantivy.Index(self._schema, str(self._folder) if self._folder else None)
        index.config_reader(reload_policy="manual")
        return index

    def _any_of(self, keys: list[str]) -> tantivy.Query:
        return tantivy.Query.const_score_query(
            tantivy.Query.term_set_query(self._schema, "key", keys), 0
        )

    @contextmanager
    def _writer(self) -> Iterator[tantivy.IndexWriter]:
        with _failures_named():
            # tantivy deletes only files on its list, which it reads when an index is opened and
            # then overwrites. A list older than another process's write would leave files for ever.
            opened = self._open() if self._folder else self._index
            writer = opened.writer(_WRITER_BYTES, num_threads=1)
            try:
                yield writer
                writer.commit()
            finally:
                # Releases tantivy's own lock, and drops whatever was not committed.
                writer.wait_merging_threads()
            self._index.reload()


def _any_term(
    query: Query,
    terms: Mapping[int, tantivy.Query],
    weigh: Callable[[tantivy.Query, float], tantivy.Query],
) -> tantivy.Query:
    banned, optional = tantivy.Occur.MustNot, tantivy.Occur.Should
    return tantivy.Query.boolean_query(
        [
            (banned, terms[term]) if boost == FORBIDDEN else (optional, weigh(terms[term], boost))
            for term, boost in query.items()
        ]
    )


def _verify_checksums(folder: Path) -> None:
    """tantivy puts a CRC-32 in each file's footer, but reads damaged postings without a word."""
    # A writer may delete a segment that it has merged, or not have made `meta.json` yet.
    with suppress(FileNotFoundError):
        for segment in json.loads((folder / "meta.json").read_bytes())["segments"]:
            for path in folder.glob(segment["segment_id"].replace("-", "") + ".*"):
                if path.suffix != ".del":
                    _verify_checksum(path)


def _verify_checksum(path: Path) -> None:
    """A file ends with its footer in JSON, the footer's length and a magic number."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        body = max(len(data) - 8 - int.from_bytes(data[-8:-4], "little"), 0)
        with memoryview(data) as view:
            checksum = zlib.crc32(view[:body])
        if json.loads(data[body:-8])["crc"] != checksum:
            raise ValueError(f"{path.name} fails its checksum")


@contextmanager
def _failures_named() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # tantivy's errors arrive as ValueError, and its panics as a class that cannot be imported.
        if (
            isinstance(error, ValueError | KeyError | TypeError)
            or type(error).__name__ == "PanicException"
        ):
            raise DamagedLibrary(
                f"the index failed ({error}); `crosstrace reindex` rebuilds it"
            ) from error
        raise
