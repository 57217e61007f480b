"""An institution's own term list: a column for each language, and a row for each concept."""

import csv
import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import regex

from crosstrace.errors import FileError, InvalidInput
from crosstrace.formats.plain import decode
from crosstrace.text.languages import MATCHABLE, language_name
from crosstrace.text.view import normal_text

_MOST_BYTES = 20_000_000
# A term this long is also found with an ending of a letter or two.
_INFLECTED_FROM, _ENDING = 5, 2
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNIT = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{Nd}}]--[{_UNSPACED}]]+", regex.V1)

_Term = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Glossary:
    #: Each has its terms by language, English among them.
    rows: tuple[Mapping[str, str], ...] = ()

    @classmethod
    def load(cls, path: Path | None) -> "Glossary":
        if path is None:
            return cls()
        try:
            if path.stat().st_size > _MOST_BYTES:
                raise ValueError(f"it is over {_MOST_BYTES // 10**6} MB")
            return cls(_rows(decode(path.read_bytes())))
        except (OSError, FileError, ValueError, csv.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise InvalidInput(f"cannot use the glossary {path}: {cause}") from error

    @cached_property
    def names(self) -> tuple[str, ...]:
        """For reports and fingerprints: one, or none if there is no glossary."""
        content = repr([sorted(row.items()) for row in self.rows]).encode()
        return (f"glossary-{hashlib.sha256(content).hexdigest()[:12]}",) * bool(self.rows)

    @cached_property
    def languages(self) -> frozenset[str]:
        return frozenset(language for row in self.rows for language in row)

    def apply(self, text: str, language: str) -> str:
        """A normalised text, with the English term in place of each that the glossary has."""
        if not (terms := self._terms.get(language)):
            return text
        units = list(_UNIT.finditer(text))
        words = [unit[0].lower() for unit in units]
        pieces, copied, at = [], 0, 0
        while at < len(words):
            length, english = _longest(terms, words, at)
            if english:
                pieces += [text[copied : units[at].start()], english]
                copied = units[at + length - 1].end()
            at += length
        return " ".join([*pieces, text[copied:]])

    @cached_property
    def _terms(self) -> dict[str, dict[_Term, str]]:
        """The beginning of a longer term has an empty translation."""
        terms: dict[str, dict[_Term, str]] = {}
        for row in reversed(self.rows):
            for language in row.keys() - {"en"}:
                known, term = terms.setdefault(language, {}), tuple(_UNIT.findall(row[language]))
                for length in range(1, len(term)):
                    known.setdefault(term[:length], "")
                known[term] = row["en"]
        return terms


def _longest(terms: Mapping[_Term, str], words: list[str], start: int) -> tuple[int, str]:
    """The length of the term that begins here, and its translation; or 1, and none."""
    found, term = (1, ""), _Term()
    for at in range(start, len(words)):
        word = words[at]
        shortest = min(max(len(word) - _ENDING, _INFLECTED_FROM), len(word))
        forms = ((*term, word[:end]) for end in range(len(word), shortest - 1, -1))
        if not (term := next((form for form in forms if form in terms), ())):
            break
        found = (len(term), terms[term]) if terms[term] else found
    return found


def _rows(text: str) -> tuple[dict[str, str], ...]:
    # Excel writes, and obeys, a first line that names the separator.
    text = regex.sub(r"\A\s*(?:sep=.\s*\n)?", "", text)
    separator = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, strict=separator != "\t"
    )
    heading = next(reader, [])
    codes = {name: code for code in MATCHABLE for name in (code, language_name(code).lower())}
    languages = [codes.get(regex.split(r"[-_(]", cell)[0].strip().lower()) for cell in heading]
    known = list(filter(None, languages))
    if "en" not in known or len(known) < 2:
        raise ValueError("its first row must name English and another language, such as en,de")
    if len(set(known)) < len(known):
        raise ValueError("it has two columns for one language; give a synonym a row of its own")
    rows = []
    for cells in reader:
        if any(cell.strip() for cell in cells[len(heading) :]):
            raise ValueError(f"line {reader.line_num} has more cells than the first row")
        terms = (" ".join(normal_text(cell).lower().split()) for cell in cells)
        row = {code: term for code, term in zip(languages, terms, strict=False) if code and term}
        rows += [row] * ("en" in row and len(row) > 1)
    if not rows:
        raise ValueError("no row has a term in English and in another language")
    return tuple(rows)
