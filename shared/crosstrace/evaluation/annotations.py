"""PAN's XML annotations, which state both true cases and detections."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from crosstrace.errors import Damaged, Empty, NotFound
from crosstrace.text.span import Span

# XML cannot hold these at all, even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Annotation:
    """`submission` and `source` are file names."""

    submission: str
    span: Span
    source: str
    source_span: Span
    language: str | None = None
    source_language: str | None = None
    obfuscation: str | None = None
    confidence: float | None = field(default=None, compare=False)


def read_annotations(folder: Path) -> list[Annotation]:
    """Those of every XML file under the folder."""
    if not folder.is_dir():
        raise NotFound(f"there is no folder {folder}")
    paths = sorted(folder.rglob("*.xml"))
    if not paths:
        raise Empty(f"{folder} has no XML files")
    return [annotation for path in paths for annotation in _read_file(path)]


def render_annotations(
    submission: str,
    feature: str,
    annotations: Iterable[Annotation],
    about: Mapping[str, str] | None = None,
) -> str:
    document = ElementTree.Element("document", {"reference": submission, **(about or {})})
    for each in annotations:
        attributes = {
            "name": feature,
            "obfuscation": each.obfuscation,
            "this_offset": each.span.start,
            "this_length": each.span.length,
            "this_language": each.language,
            "source_reference": each.source,
            "source_offset": each.source_span.start,
            "source_length": each.source_span.length,
            "source_language": each.source_language,
            "confidence": each.confidence,
        }
        given = {name: str(value) for name, value in attributes.items() if value is not None}
        ElementTree.SubElement(document, "feature", given)
    ElementTree.indent(document)
    body = _FORBIDDEN.sub("\ufffd", ElementTree.tostring(document, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _read_file(path: Path) -> list[Annotation]:
    try:
        document = ElementTree.parse(path).getroot()
        return [
            Annotation(
                submission=document.attrib["reference"],
                span=_span(feature, "this"),
                source=feature.attrib["source_reference"],
                source_span=_span(feature, "source"),
                language=feature.get("this_language"),
                source_language=feature.get("source_language"),
                obfuscation=feature.get("obfuscation") or feature.get("type"),
                confidence=float(given) if (given := feature.get("confidence")) else None,
            )
            for feature in document.iter("feature")
            # Intrinsic cases have no source, and are not ours to find.
            if feature.get("name", "").endswith("plagiarism") and "source_offset" in feature.attrib
        ]
    except KeyError as error:
        raise Damaged(f"{path} lacks the attribute {error}") from error
    except (ElementTree.ParseError, ValueError, OSError) as error:
        raise Damaged(f"{path} is not a PAN annotation file: {error}") from error


def _span(feature: ElementTree.Element, side: str) -> Span:
    start, length = int(feature.attrib[f"{side}_offset"]), int(feature.attrib[f"{side}_length"])
    if start < 0 or length < 0:
        raise ValueError(f"{side}_offset or {side}_length is negative")
    return Span(start, start + length)
