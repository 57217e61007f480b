"""Collects what a reader finds into the extracted text and its layout."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from crosstrace.formats.limits import Allowance, refuse_overlong
from crosstrace.formats.look import Hiding
from crosstrace.layout import FLAG_REACH, Flag, FlagKind, Layout, Unchecked
from crosstrace.text.span import Span

# One or two are what people leave behind when they align something by hand.
_FEWEST_HIDDEN = 3
_LONGEST_FILLER = 3
_SHOWN = 200
# No language's words average this many letters, so hidden characters must stand for spaces.
_CROWDED = 12
_HOW = {
    "hidden": "made invisible",
    "white": "in the background's colour",
    "tiny": "too small to see",
}
_LIGATURES = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "\0": ""}
)
_NEEDS_MENDING = re.compile("[\0ﬀ-ﬆ\ud800-\udfff]")


@dataclass(frozen=True)
class _Hidden:
    offset: int
    page: int
    hiding: Hiding
    text: str

    @property
    def kind(self) -> FlagKind:
        return "hidden_characters" if len(self.text) <= _LONGEST_FILLER else "hidden_text"


class Writer:
    """Paragraphs are separated by a blank line. Hidden text is left out, and flagged."""

    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self.scanned: list[int] = []
        self.pictures: dict[bytes, None] = {}
        self._written: list[str] = []
        self._length = self._taken = 0
        self._page = 0
        self._open: list[tuple[Hiding | None, int, str]] = []
        self._turns: list[tuple[int, int]] = []
        self._quotes: list[Span] = []
        self._notes: int | None = None
        self._hidden: list[_Hidden] = []
        self._unread: list[Unchecked] = []

    def add(self, text: str | None, hiding: Hiding | None = None) -> None:
        if text:
            self._taken += len(text)
            refuse_overlong(self._taken)
            self._open.append((hiding, self._page, text))

    def add_picture(self, data: bytes) -> None:
        """It may be a scan. Whatever it shows is read after the text."""
        if data:
            self.pictures[data] = None

    def turn_to(self, page: int) -> None:
        self._page = page

    def end_paragraph(self, is_quote: bool = False) -> None:
        if not self._open:
            return
        pieces = [
            (hiding, page, _mended("".join(text for *_, text in group)))
            for (hiding, page), group in groupby(self._open, key=lambda piece: piece[:2])
        ]
        self._open = []
        is_crowded = len(pieces) > 1 and _is_crowded("".join(t for h, _, t in pieces if not h))
        start, gap = None, "\n\n" if self._length else ""
        for hiding, page, text in pieces:
            if hiding and text.strip():
                self._hidden.append(_Hidden(self._length, page, hiding, " ".join(text.split())))
            if hiding:
                leaves_gap = hiding == "white" or is_crowded or len(text.split()) != 1
                text = " " if leaves_gap or text != text.strip() else ""
            if not (words := text.strip()):
                gap = gap or (text if start is not None else "")
                continue
            if start is not None:
                gap = gap or text[: len(text) - len(text.lstrip())]
            offset = self._length + len(gap)
            start = offset if start is None else start
            if page and (not self._turns or self._turns[-1][1] != page):
                self._turns.append((offset, page))
            self._written += gap, words
            self._length, gap = offset + len(words), text[len(text.rstrip()) :]
        if is_quote and start is not None:
            self._quotes.append(Span(start, self._length))

    def begin_notes(self) -> None:
        self.end_paragraph()
        self._notes = self._length

    def leave_unread(self, reason: str, detail: str, page: int | None = None) -> None:
        pages = (page,) if page else ()
        last = self._unread[-1] if self._unread else None
        if last and (last.reason, last.detail) == (reason, detail):
            self._unread[-1] = replace(last, pages=last.pages + pages)
        else:
            self._unread.append(Unchecked(Span(self._length, self._length), reason, detail, pages))

    def finish(self) -> tuple[str, Layout]:
        self.end_paragraph()
        layout = Layout(
            turns=tuple(self._turns),
            scanned=tuple(self.scanned),
            block_quotes=tuple(self._quotes),
            notes=self._notes if self._notes != self._length else None,
            hidden=tuple(sorted(_flags(self._hidden), key=lambda flag: flag.span)),
            unread=tuple(self._unread),
        )
        return "".join(self._written), layout


def _mended(text: str) -> str:
    """RTF and PDF give a character beyond U+FFFF as two halves."""
    if not _NEEDS_MENDING.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LIGATURES)


def _is_crowded(text: str) -> bool:
    return len(text) > _CROWDED * len(text.split())


def _flags(hidden: list[_Hidden]) -> list[Flag]:
    groups: list[list[_Hidden]] = []
    for piece in sorted(hidden, key=lambda piece: (piece.kind, piece.hiding)):
        last = groups[-1][-1] if groups else None
        alike = last and (last.kind, last.hiding) == (piece.kind, piece.hiding)
        if last and alike and piece.offset - last.offset <= FLAG_REACH:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    if sum(len(piece.text) for piece in hidden) < _FEWEST_HIDDEN:
        return []
    return [_flag(group) for group in groups]


def _flag(group: list[_Hidden]) -> Flag:
    first, text = group[0], " ".join(piece.text for piece in group)
    count = sum(len(piece.text) for piece in group)
    shown = text[:_SHOWN] + "…" * (len(text) > _SHOWN)
    detail = f"{count:,} character{'s' * (count > 1)} {_HOW[first.hiding]}, not counted: {shown}"
    pages = tuple(sorted({piece.page for piece in group} - {0}))
    return Flag(first.kind, Span(first.offset, group[-1].offset), detail, pages)
