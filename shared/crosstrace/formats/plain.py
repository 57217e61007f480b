"""A text file's bytes to its characters."""

import chardet

from crosstrace.errors import Damaged, Unsupported

_CONTROLS = bytes([*range(9), *range(14, 32)])
_MOST_CONTROLS = 0.17


def decode(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True)
    if found["encoding"] is None and _is_binary(data, found["mime_type"]):
        raise Unsupported("this is no kind of document that is read; save it as PDF, DOCX or text")
    try:
        text = data.decode(found["encoding"] or "ascii").removeprefix("\ufeff")
    except UnicodeError as error:
        raise Damaged(f"the text is not valid {found['encoding']}; save it as UTF-8") from error
    if not (found["encoding"] or "").lower().startswith("utf"):
        _refuse_mixed(data)
    return text


def _refuse_mixed(data: bytes) -> None:
    """One foreign byte makes UTF-8 pass for a code page, in which it would match nothing."""
    text = data.decode(errors="replace")
    foreign, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
    if 0 < 5 * foreign < beyond_ascii:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise Damaged(f"the text is UTF-8, but line {line} has bytes that are not; save it again")


def _is_binary(data: bytes, media_type: str | None) -> bool:
    """chardet also gives up on ASCII with a few control characters, as PDF converters write it."""
    controls = len(data) - len(data.translate(None, _CONTROLS))
    is_text = data.isascii() and controls < _MOST_CONTROLS * len(data)
    return media_type != "application/octet-stream" or not is_text
