"""Rich Text Format.

striprtf turns RTF into characters, but knows neither hidden text nor footnotes. So a first pass
follows the formatting, and leaves a mark in the RTF wherever it changes.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from striprtf.striprtf import rtf_to_text

from crosstrace.errors import Damaged
from crosstrace.formats.look import QUOTE_INDENT, WHITE, Colour, Hiding, Look
from crosstrace.formats.writer import Writer

_TOKEN = re.compile(
    r"[{}]|\\[\\{}]|\\\*\s*(?=\\(?:footnote|shpinst|shppict|do)\b)|\\(v|cf|cb|chcbpat|cbpat|clcbpat"
    r"|highlight|fs|deleted|plain|pard?|li|fi|ls|intbl|trowd|cell|nestcell|row|footnote|shpinst"
    r"|shptxt|shp|shppict|dptxbxtext|pict|fldinst|nonshppict|shprslt|sp|objdata|bin)"
    r"(?![a-zA-Z])(-?\d+)? ?"
)
_ENDS = {"par", "cell", "nestcell", "row"}
_ASIDES = {"footnote", "shptxt", "dptxbxtext"}
_SKIPPED = {"pict", "fldinst", "nonshppict", "shprslt", "sp", "objdata"}
_COLOUR = re.compile(r"\\red(\d+)\s*\\green(\d+)\s*\\blue(\d+)")
_PICTURE = re.compile(r"(?i)(?<=[\s}])(?:89504e47|ffd8ff)[0-9a-f\s]+")
# No escape gives a character of plane 15, so a mark cannot come from the document.
_FIRST_MARK = 0xF0000
_MARKS = re.compile("([\U000f0000-\U000ffffd])")


class _State(NamedTuple):
    look: Look = Look()
    shading: Colour | None = None
    indents: tuple[int, int] = (0, 0)
    is_item: bool = False
    is_in_table: bool = False
    is_deleted: bool = False
    is_aside: bool = False


class _Mark(NamedTuple):
    """How the text that follows is to be taken."""

    hiding: Hiding | None = None
    is_deleted: bool = False
    is_aside: bool = False
    is_quote: bool = False
    ends_paragraph: bool = False


def read(data: bytes, writer: Writer) -> None:
    marker = _Marker(data.decode("latin-1"))
    text = rtf_to_text(marker.marked(), errors="replace")  # type: ignore[no-untyped-call]
    _, *pieces = _MARKS.split(text)
    marks = list(marker.marks)
    found = [
        (marks[ord(m) - _FIRST_MARK], t) for m, t in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    _write([piece for piece in found if not piece[0].is_aside], writer)
    for picture in marker.pictures:
        writer.add_picture(picture)
    writer.begin_notes()
    _write([piece for piece in found if piece[0].is_aside], writer)


def _write(pieces: list[tuple[_Mark, str]], writer: Writer) -> None:
    is_quote = False
    for mark, text in pieces:
        if mark.is_deleted:
            continue
        if mark.ends_paragraph:
            writer.end_paragraph(is_quote)
        writer.add(text, mark.hiding)
        is_quote = mark.is_quote if text.strip() else is_quote
    writer.end_paragraph(is_quote)


class _Marker:
    def __init__(self, rtf: str) -> None:
        self._rtf = rtf
        table = re.search(r"\\colortbl([^}]*)", rtf)
        entries = map(_COLOUR.search, table[1].split(";") if table else ())
        self._colours = {n: (int(c[1]), int(c[2]), int(c[3])) for n, c in enumerate(entries) if c}
        self._row_is_shaded = False
        self.marks: dict[_Mark, str] = {}
        self.pictures: list[bytes] = []

    def marked(self) -> str:
        rtf, state, at = self._rtf, _State(), self._rtf.index("{")
        stack: list[_State] = []
        out: list[str] = []
        marked = None
        while found := _TOKEN.search(rtf, at):
            token, word, before = found[0], found[1], rtf[at : found.start()]
            if before and state != marked:
                out.append(self._mark(marked := state))
            out.append(before)
            at = found.end()
            if token == "{":
                stack.append(state)
                out.append(token)
            elif token == "}":
                # A mark inside a group that striprtf ignores is lost with it.
                state, marked = stack.pop(), None
                out.append(token)
                if not stack:
                    return "".join(out)
            elif word in _SKIPPED:
                at = self._skip(at)
            elif word:
                state = self._changed(state, word, int(found[2] or 1))
                if word in _ENDS or word in _ASIDES:
                    out.append(self._mark(marked := state, ends_paragraph=True))
                else:
                    # Ends the control word before it, as the one that is left out did.
                    out.append("\\x ")
            elif token[1] != "*":
                out.append(self._mark(marked := state) + token)
        raise Damaged("the RTF file is cut short; save or download it again")

    def _skip(self, start: int) -> int:
        """To the brace that closes the group. A picture in it is kept."""
        depth, at = 1, start
        while depth and (found := _TOKEN.search(self._rtf, at)):
            depth += {"{": 1, "}": -1}.get(found[0], 0)
            at = found.end() + (max(int(found[2] or 0), 0) if found[1] == "bin" else 0)
        if picture := _PICTURE.search(self._rtf, start, at):
            with suppress(ValueError):
                self.pictures.append(bytes.fromhex("".join(picture[0].split())))
        return at - (not depth)

    def _changed(self, state: _State, word: str, value: int) -> _State:
        look, colour = state.look, self._colours.get(value)
        match word:
            case "v":
                look = look._replace(is_hidden=bool(value))
            case "cf":
                look = look._replace(colour=colour)
            case "cb" | "chcbpat" | "highlight":
                look = look._replace(background=colour or WHITE)
            case "fs":
                look = look._replace(points=value / 2 or 12)
            case "plain":
                return state._replace(look=Look(), is_deleted=False)
            case "deleted":
                return state._replace(is_deleted=bool(value))
            case "pard":
                return _State(look, is_deleted=state.is_deleted, is_aside=state.is_aside)
            case "cbpat":
                return state._replace(shading=colour)
            case "li":
                return state._replace(indents=(value, state.indents[1]))
            case "fi":
                return state._replace(indents=(state.indents[0], min(value, 0)))
            case "ls":
                return state._replace(is_item=True)
            case "intbl":
                return state._replace(is_in_table=True)
            case "trowd":
                self._row_is_shaded = False
            case "clcbpat":
                self._row_is_shaded |= colour not in (None, WHITE)
            case _ if word in _ASIDES:
                return _State(is_aside=True, is_deleted=state.is_deleted)
        return state._replace(look=look)

    def _mark(self, state: _State, ends_paragraph: bool = False) -> str:
        look = state.look
        if look.background == WHITE:
            is_unknown = state.is_in_table and self._row_is_shaded
            look = look._replace(background=None if is_unknown else state.shading or WHITE)
        is_quote = sum(state.indents) / 20 >= QUOTE_INDENT and not (
            state.is_item or state.indents[1]
        )
        mark = _Mark(look.hiding, state.is_deleted, state.is_aside, is_quote, ends_paragraph)
        return self.marks.setdefault(mark, chr(_FIRST_MARK + len(self.marks)))
