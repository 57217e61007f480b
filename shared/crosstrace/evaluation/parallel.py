"""Parallel text: JSON Lines of `{"paragraphs": [[{"en": "…", "fr": "…"}, …], …]}`."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from crosstrace.errors import Damaged, NotFound

#: One sentence, by language.
Segment = dict[str, str]
Paragraph = list[Segment]


class _Line(BaseModel):
    paragraphs: list[Paragraph]


def read_parallel(path: Path) -> list[list[Paragraph]]:
    """The paragraphs of each document."""
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise NotFound(f"cannot read {path}: {error.strerror}") from error
    documents = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                documents.append(_Line.model_validate_json(line).paragraphs)
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise Damaged(f"{path}, line {number}, is not parallel text: {cause}") from error
    return documents
