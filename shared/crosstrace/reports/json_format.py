"""A report for programs."""

import json
from dataclasses import asdict
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from crosstrace.layout import Flag, Unchecked
from crosstrace.reports.report import Match, Report
from crosstrace.text.span import Span


def report_as_dict(report: Report) -> dict[str, Any]:
    return {
        "name": report.name,
        "similarity": report.similarity,
        "complete": report.complete,
        "excluded_share": report.excluded_share,
        "id": report.id,
        "version": report.version,
        "versions": report.versions,
        "is_held": report.is_held,
        "author": report.author,
        "assignment": report.assignment,
        "sha256": report.sha256,
        "received_at": report.received_at.isoformat(),
        "language": report.language,
        "characters": report.characters,
        "unchecked": list(map(placed_as_dict, report.unchecked)),
        "flags": list(map(placed_as_dict, report.flags)),
        "sources": list(map(asdict, report.sources)),
        "matches": list(map(_match_as_dict, report.matches)),
        "rules_off": report.rules_off,
        "small_words": report.small_words,
        "searched": asdict(report.searched),
        "translation_model": report.translation_model,
        "text": report.text,
    }


def placed_as_dict(placed: Unchecked | Flag) -> dict[str, Any]:
    fields = asdict(placed)
    return {**fields.pop("span")._asdict(), **fields}


def report_from_dict(fields: dict[str, Any]) -> Report:
    def span(each: dict[str, Any]) -> Span:
        return Span(each["start"], each["end"])

    def with_spans(match: dict[str, Any]) -> dict[str, Any]:
        pairs = [(span(pair["submission"]), span(pair["source"])) for pair in match["pairs"]]
        return match | {"pairs": pairs}

    placed = {key: [e | {"span": span(e)} for e in fields[key]] for key in ("unchecked", "flags")}
    matches = list(map(with_spans, fields["matches"]))
    return _adapter().validate_python(fields | placed | {"matches": matches})


@cache
def _adapter() -> TypeAdapter[Report]:
    return TypeAdapter(Report)


def render_json(report: Report) -> str:
    """One line, so that the reports of several files are JSON Lines."""
    return json.dumps(report_as_dict(report), ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


# JSON lets these stand as they are, but some readers would split a line at them.
_LINE_BREAKS = {point: f"\\u{point:04x}" for point in (0x85, 0x2028, 0x2029)}


def _match_as_dict(match: Match) -> dict[str, Any]:
    pairs = [{side: s._asdict() for side, s in pair._asdict().items()} for pair in match.pairs]
    return asdict(match) | {"pairs": pairs}
