"""A report laid out for people, as plain data that the HTML and the PDF both show."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import regex

from crosstrace.documents import Pair
from crosstrace.reports import wording
from crosstrace.reports.report import ERASED_SOURCE, Match, Passage, Report
from crosstrace.text.languages import language_name
from crosstrace.text.span import Span, joined

Shown = dict[str, Any]

# Sources beyond this many share the last colour, and are told apart by their numbers.
_COLOURS = 8
# Controls have no glyph, and an override in one name would turn round the words after it.
_UNSHOWN = regex.compile(
    r"[[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\u202a-\u202e\u2066-\u2069]--[\n\t]]", regex.V1
)
_BREAK = regex.compile(r"\n[ \t\r]*+\n\s*|(?<=\p{Sentence_Terminal})[ \t\r]*\n")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}\s+|。")
_BLANKS = regex.compile(r"[ \t\r\n]+")
# A browser and a typesetter each lay out a paragraph as a whole.
_LONGEST_PARAGRAPH = 6000
# What the web page needs for its controls.
_STATE = ("version", "versions", "is_held", "rules_off", "small_words")
_LEFTWARDS = ("ar", "fa", "he", "ur", "yi", "ug", "ku")


def present(report: Report) -> Shown:
    numbers = {source.id: number for number, source in enumerate(report.sources, 1)}
    first = {match.source.id: at for at, match in reversed(list(enumerate(report.matches, 1)))}
    sources = [
        {
            "id": source.id,
            "number": number,
            "colour": min(number, _COLOURS) if source.share else 0,
            "name": _plain(source.name),
            "credit": [_plain(each) for each in wording.credit(passage)],
            "url": _plain(passage.url or ""),
            "relation": wording.RELATIONS[source.relation],
            "language": language_name(passage.language),
            "share": wording.percent(source.share),
            "excluded": wording.percent(source.excluded_share) if source.excluded_share else "",
            "matches": wording.counted(source.matches, "match", "matches"),
            "first": first[source.id],
        }
        for number, source in enumerate(report.sources, 1)
        for passage in [report.matches[first[source.id] - 1].source]
    ]
    matches = [
        _match(number, match, sources[numbers[match.source.id] - 1], report)
        for number, match in enumerate(report.matches, 1)
    ]
    owners = _owners(report, numbers)
    return {
        "name": _plain(report.name),
        "similarity": wording.percent(report.similarity),
        "tally": wording.tally(report),
        "excluded": wording.percent(report.excluded_share) if report.excluded_share else "",
        "caution": wording.CAUTION,
        "is_empty": not report.searched.sources,
        "unchecked": [{"place": wording.place(u), "detail": u.detail} for u in report.unchecked],
        "flags": [
            {"kind": wording.FLAGS[f.kind], "place": wording.place(f), "detail": _plain(f.detail)}
            for f in report.flags
        ],
        "sources": sources,
        "matches": matches,
        "strip": list(_strip(report, owners, matches)),
        "paragraphs": list(_paragraphs(report, owners, matches)),
        **_tongue(report.language),
        "facts": list(_facts(report)),
        "sha256": report.sha256,
        "state": {name: getattr(report, name) for name in _STATE},
    }


def _match(number: int, match: Match, source: Shown, report: Report) -> Shown:
    ours, theirs = match.submission, match.source
    missing = (
        "The source has been erased." if theirs.name == ERASED_SOURCE else "Not shown to this key."
    )
    rows = [
        {
            "ours": _cut(ours, pair.submission),
            "theirs": _cut(theirs, pair.source),
            "ours_english": _english(ours, pair.submission),
            "theirs_english": _english(theirs, pair.source),
        }
        for pair in (_rows(match) if theirs.text else [Pair(ours.span, theirs.span)])
    ]
    return {
        "id": match.id,
        "number": number,
        "source": {key: source[key] for key in ("id", "number", "name", "relation")},
        "colour": 0 if match.excluded else source["colour"],
        "kind": wording.KINDS[match.kind],
        "confidence": f"{match.confidence:.2f}",
        "is_excluded": match.excluded is not None,
        "standing": wording.standing(match),
        "untranslated": [
            note for side in (ours, theirs) if (note := wording.untranslated(report, side))
        ],
        "note": _plain(match.note or ""),
        "ours": {"place": wording.place(ours), **_tongue(ours.language)},
        "theirs": {"place": wording.place(theirs), **_tongue(theirs.language)},
        "missing": "" if theirs.text else missing,
        "rows": [row for row in rows if row["ours"] or row["theirs"]],
    }


def _rows(match: Match) -> Iterator[Pair]:
    """The pairs, with what lies between them in the submission beside nothing."""
    reached, nothing = match.submission.start, Span(match.source.start, match.source.start)
    for ours, theirs in match.pairs:
        if ours.end > reached:
            yield Pair(Span(reached, max(ours.start, reached)), nothing)
            yield Pair(Span(max(ours.start, reached), ours.end), theirs)
            reached = ours.end
    yield Pair(Span(reached, match.submission.end), nothing if match.pairs else match.source.span)


def _owners(report: Report, numbers: dict[str, int]) -> np.ndarray:
    """The number of the match that marks each character. One that counts goes before one that is
    excluded, then a library source before a submission, and then the larger source.
    """

    def rank(numbered: tuple[int, Match]) -> tuple[bool, bool, int]:
        source = numbered[1].source
        return bool(numbered[1].excluded), source.relation != "reference", numbers[source.id]

    owners = np.zeros(report.characters, np.int32)
    ranked = sorted(enumerate(report.matches, 1), key=rank)
    for number, match in reversed(ranked):
        owners[slice(*match.submission.span)] = number
    return owners


def _stretches(owners: np.ndarray, within: Span) -> Iterator[tuple[Span, int]]:
    changes = np.flatnonzero(np.diff(owners[slice(*within)])) + within.start + 1
    for start, end in pairwise([within.start, *changes.tolist(), within.end]):
        yield Span(start, end), int(owners[start])


def _strip(report: Report, owners: np.ndarray, matches: list[Shown]) -> Iterator[Shown]:
    """In percent of the text. What is unchecked has the colour -1."""

    def bar(span: Span, colour: int, number: int) -> Shown:
        left, width = (
            round(100 * each / report.characters, 3) for each in (span.start, span.length)
        )
        return {
            "left": min(left, 99.8),
            "width": max(width, 0.2),
            "colour": colour,
            "match": number,
        }

    yield from (
        bar(span, -1, 0) for span in joined(u.span for u in report.unchecked if u.span.length)
    )
    for span, number in _stretches(owners, Span(0, report.characters)):
        if number:
            yield bar(span, matches[number - 1]["colour"], number)


def _paragraphs(report: Report, owners: np.ndarray, matches: list[Shown]) -> Iterator[list[Shown]]:
    """Each as stretches of text. The first stretch of a match carries its source's number."""
    text, start, seen = report.text, 0, set[int]()
    for end in (*(found.end() for found in _BREAK.finditer(text)), len(text)):
        while start < end:
            stop = _SENTENCE_END.search(text, start + _LONGEST_PARAGRAPH // 2, end)
            cut = end if end - start < _LONGEST_PARAGRAPH or not stop else stop.end()
            stretches = []
            for span, number in _stretches(owners, Span(start, cut)):
                stretch = {"text": _plain(_BLANKS.sub(" ", span.cut(text))), "match": number}
                if number:
                    match = matches[number - 1]
                    tag = 0 if number in seen else match["source"]["number"]
                    stretch |= {"colour": match["colour"], "tag": tag}
                    seen.add(number)
                stretches.append(stretch)
            yield stretches
            start = cut


def _facts(report: Report) -> Iterator[tuple[str, str]]:
    off = ", ".join(wording.REASONS[rule] for rule in report.rules_off)
    facts = {
        "File": report.name,
        "Author": report.author,
        "Assignment": report.assignment,
        "Received": f"{report.received_at:%Y-%m-%d %H:%M:%S} UTC",
        "SHA-256 of the file": report.sha256,
        "Length": wording.counted(report.characters, "character"),
        "Searched": wording.searched(report),
        "Models": ", ".join(report.searched.models),
        wording.MACHINE_TRANSLATION: report.translation_model
        and f"{report.translation_model}. It may be wrong, and is no evidence.",
        "Small matches": f"Under {report.small_words} words",
        "Exclusions turned off": off,
        "Report": report.id and f"{report.id}, version {report.version} of {report.versions}",
        "Hold": report.is_held and "Held for an open case",
    }
    return ((name, _plain(value)) for name, value in facts.items() if value)


def _tongue(code: str) -> Shown:
    return {
        "code": code,
        "language": language_name(code),
        "is_leftwards": code in _LEFTWARDS,
    }


def _cut(passage: Passage, span: Span) -> str:
    text = passage.text[max(span.start - passage.start, 0) : max(span.end - passage.start, 0)]
    return _plain(" ".join(text.split()))


def _english(passage: Passage, span: Span) -> str:
    """Of the sentences whose middle lies in the span."""
    own = (s.english for s in passage.translation if span.start <= (s.start + s.end) / 2 < span.end)
    return _plain(" ".join(own))


def _plain(text: str) -> str:
    return _UNSHOWN.sub("", text)
