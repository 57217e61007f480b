"""A report for a terminal."""

import textwrap

import regex

from crosstrace.layout import Flag, Unchecked, name_pages
from crosstrace.reports.report import Match, Passage, Report

_WIDTH = 100
# Of a long passage, this much of each end is shown.
_SHOWN = 220
# Controls and direction overrides would let a text or a file name redraw the terminal.
_UNSAFE = regex.compile(r"[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def place(placed: Passage | Unchecked | Flag) -> str:
    start, end = placed.span
    pages = [name_pages(placed.pages)] if placed.pages else []
    return ", ".join(
        [*pages, f"characters {start}-{end}"] if end > start else pages or [f"at character {start}"]
    )


def render_text(report: Report) -> str:
    found = counted(len(report.matches), "match", "matches")
    headline = f"{printable(report.name)}: {report.similarity:.1%} similarity, {found}"
    lines = [headline if report.complete else f"{headline}, INCOMPLETE"]
    lines += [f"  Not checked, {place(each)}: {each.detail}" for each in report.unchecked]
    lines += [f"  Flag, {place(flag)}: {printable(flag.detail)}" for flag in report.flags]
    for number, match in enumerate(report.matches, 1):
        lines += ["", *_match_lines(number, match)]
    searched = report.searched
    lines += [
        "",
        f"Searched {counted(searched.sources, 'source')} by the {searched.method} method.",
        f"Models: {', '.join(searched.models)}",
        f"SHA-256 of the file: {report.sha256}",
    ]
    return "\n".join(lines) + "\n"


def _match_lines(number: int, match: Match) -> list[str]:
    source = match.source
    return [
        f"{number}. {match.kind} of {printable(match.source.name)} "
        f"(confidence {match.confidence:.2f})",
        *(f"   {printable(each)}" for each in (source.title, source.author, source.url) if each),
        *_passage_lines("Submission", match.submission),
        *_passage_lines("Source", match.source),
    ]


def _passage_lines(label: str, passage: Passage) -> list[str]:
    text = " ".join(regex.sub(r"\p{Bidi_Control}", "", passage.text).split())
    if len(text) > 3 * _SHOWN:
        text = f"{text[:_SHOWN]} […] {text[-_SHOWN:]}"
    # Chinese, Japanese and Korean characters take two columns.
    width = _WIDTH // 2 if passage.language in ("zh", "ja", "ko") else _WIDTH
    body = textwrap.wrap(printable(text), width, initial_indent="     ", subsequent_indent="     ")
    return [f"   {label} ({passage.language}), {place(passage)}:", *body]
