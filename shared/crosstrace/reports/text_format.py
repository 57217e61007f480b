"""A report for a terminal."""

import textwrap

import regex

from crosstrace.reports.report import Match, Passage, Report
from crosstrace.reports.wording import (
    MACHINE_TRANSLATION,
    RELATIONS,
    credit,
    percent,
    place,
    searched,
    standing,
    tally,
    untranslated,
)

_WIDTH = 100
# Of a long passage, this much of each end is shown.
_SHOWN = 220
# Controls and direction overrides would let a text or a file name redraw the terminal.
_UNSAFE = regex.compile(r"[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def render_text(report: Report) -> str:
    headline = f"{printable(report.name)}: {percent(report.similarity)} similarity, {tally(report)}"
    lines = [headline if report.complete else f"{headline}, INCOMPLETE"]
    lines += [f"  Not checked, {place(each)}: {each.detail}" for each in report.unchecked]
    lines += [f"  Flag, {place(flag)}: {printable(flag.detail)}" for flag in report.flags]
    for number, match in enumerate(report.matches, 1):
        lines += ["", *_match_lines(number, match, report)]
    lines += [
        "",
        f"Searched {searched(report)}.",
        f"Models: {', '.join(report.searched.models)}",
        f"SHA-256 of the file: {report.sha256}",
    ]
    if report.translation_model:
        lines.append(f"{MACHINE_TRANSLATION}: {printable(report.translation_model)}")
    lines += [f"Report {report.id}, version {report.version} of {report.versions}."] * bool(
        report.id
    )
    return "\n".join(lines) + "\n"


def _match_lines(number: int, match: Match, report: Report) -> list[str]:
    source, is_reference = match.source, match.source.relation == "reference"
    about = [
        ", ".join(
            filter(
                None,
                ["" if is_reference else RELATIONS[source.relation], *credit(source), source.url],
            )
        ),
        standing(match),
        match.note and f"Note: {match.note}",
        f"Match {match.id}" * bool(report.id),
        untranslated(report, match.submission),
        untranslated(report, source),
    ]
    link = " of" if is_reference else ", shared with"
    return [
        f"{number}. {match.kind}{link} {printable(source.name)} "
        f"(confidence {match.confidence:.2f})",
        *(f"   {printable(each)}" for each in about if each),
        *_passage_lines("Submission", match.submission),
        *_passage_lines("Source", match.source),
    ]


def _passage_lines(label: str, passage: Passage) -> list[str]:
    lines = [f"   {label} ({passage.language}), {place(passage)}:"]
    lines += _wrapped(passage.text, passage.language)
    if english := " ".join(each.english for each in passage.translation):
        lines += [f"   {MACHINE_TRANSLATION}, which may be wrong:", *_wrapped(english, "en")]
    return lines


def _wrapped(text: str, language: str) -> list[str]:
    text = " ".join(regex.sub(r"\p{Bidi_Control}", "", text).split())
    if len(text) > 3 * _SHOWN:
        text = f"{text[:_SHOWN]} […] {text[-_SHOWN:]}"
    # Chinese, Japanese and Korean characters take two columns.
    width = _WIDTH // 2 if language in ("zh", "ja", "ko") else _WIDTH
    return textwrap.wrap(printable(text), width, initial_indent="     ", subsequent_indent="     ")
