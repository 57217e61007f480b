"""Sources that are held in memory, for comparisons and for training."""

from collections.abc import Callable, Collection, Mapping, Sequence

from crosstrace.documents import Part, Source
from crosstrace.indexes.protocol import Entry, Search
from crosstrace.indexes.tantivy_index import TantivyIndex
from crosstrace.layout import Layout
from crosstrace.pipeline import Prepared
from crosstrace.sources import PART_SENTENCES
from crosstrace.text.span import Span


def search_in_memory(sources: Sequence[tuple[str, Sequence[Entry]]]) -> Search:
    index = TantivyIndex()
    index.add("", sources)
    return Search(index, "", is_pair=len(sources) == 1)


class SourcesInMemory:
    def __init__(
        self, sources: Sequence[Prepared], index_entries: Callable[[Part], list[Entry]]
    ) -> None:
        self.held = {f"{number:016x}": source for number, source in enumerate(sources)}
        self._parts = {i: each.sentences.split(PART_SENTENCES) for i, each in self.held.items()}
        self._described = {i: Source.of(i, s.document, s.sentences) for i, s in self.held.items()}
        entries = [(id_, index_entries(each.sentences)) for id_, each in self.held.items()]
        self.search = search_in_memory(entries)

    def describe(self, ids: Collection[str]) -> Mapping[str, Source]:
        return {id_: self._described[id_] for id_ in ids}

    def parts(self, wanted: Collection[tuple[str, int]]) -> Mapping[tuple[str, int], Part]:
        return {(id_, number): self._parts[id_][number] for id_, number in wanted}

    def about(self, source: str) -> Source:
        return self._described[source]

    def layout(self, source: str) -> Layout:
        return self.held[source].document.layout

    def text(self, source: str, span: Span) -> str:
        return self.held[source].document.read(span)
