"""What the stages may read of the sources that they match against."""

from collections.abc import Collection, Mapping
from typing import Protocol

from crosstrace.documents import Part, Source
from crosstrace.layout import Layout
from crosstrace.text.span import Span

#: Sentences in a stored part: few enough that reading one for a single sentence is cheap.
PART_SENTENCES = 16


class Sources(Protocol):
    """The searchable sources of one tenant."""

    def describe(self, ids: Collection[str]) -> Mapping[str, Source]:
        """Those of the ids that are searchable. An index may know of others."""

    def parts(self, wanted: Collection[tuple[str, int]]) -> Mapping[tuple[str, int], Part]:
        """Every part that is asked for, by source id and part number."""

    def about(self, source: str) -> Source: ...

    def layout(self, source: str) -> Layout: ...

    def text(self, source: str, span: Span) -> str:
        """A span that runs past the end is cut there."""
