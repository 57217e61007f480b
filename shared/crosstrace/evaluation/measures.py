"""PAN's macro-averaged measures (Potthast and others, 2010)."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from crosstrace.evaluation.annotations import Annotation
from crosstrace.text.span import covered

#: The upper ends of Pereira's classes of length, in characters, after one for shorter cases.
_LENGTHS = {500: "up to 500", 1500: "501-1500", 5000: "1501-5000", math.inf: "over 5000"}
_CONFIDENCES = (0, 0.7, 0.85, 0.95, 0.99, 1)


@dataclass(frozen=True)
class Scores:
    cases: int
    detections: int
    precision: float
    recall: float
    granularity: float
    plagdet: float


@dataclass(frozen=True)
class Band:
    """Detections of about one confidence: how many, its mean, and the share that meet a case."""

    detections: int
    confidence: float
    true: float


@dataclass(frozen=True)
class Evaluation:
    """In a breakdown, a detection goes with the case that it detects, or else by its own traits."""

    overall: Scores
    by_length: dict[str, Scores]
    by_language: dict[str, Scores]
    by_source_language: dict[str, Scores]
    by_obfuscation: dict[str, Scores]
    calibration: dict[str, Band]


#: An annotation, and those of the other kind that overlap it in both texts.
_Met = tuple[Annotation, list[Annotation]]


def evaluate(cases: Sequence[Annotation], detections: Sequence[Annotation]) -> Evaluation:
    met_cases, met_detections = meet(cases, detections), meet(detections, cases)

    def breakdown(group_of: Callable[[Annotation], str | None]) -> dict[str, Scores]:
        groups: dict[str | None, tuple[list[_Met], list[_Met]]] = defaultdict(lambda: ([], []))
        for case, found in met_cases:
            groups[group_of(case)][0].append((case, found))
        for detection, true in met_detections:
            groups[group_of(true[0] if true else detection)][1].append((detection, true))
        named = {name: _scores(*group) for name, group in groups.items() if name and group[0]}
        return dict(sorted(named.items()))

    by_length = breakdown(
        lambda each: next(name for most, name in _LENGTHS.items() if each.span.length <= most)
    )
    return Evaluation(
        overall=_scores(met_cases, met_detections),
        by_length={name: by_length[name] for name in _LENGTHS.values() if name in by_length},
        by_language=breakdown(lambda each: each.language),
        by_source_language=breakdown(lambda each: each.source_language),
        by_obfuscation=breakdown(lambda each: each.obfuscation),
        calibration=_calibration(met_detections),
    )


def meet(these: Sequence[Annotation], others: Sequence[Annotation]) -> list[_Met]:
    by_files = defaultdict(list)
    for other in dict.fromkeys(others):
        by_files[_files(other)].append(other)
    return [
        (
            this,
            [
                other
                for other in by_files[_files(this)]
                if this.span.overlap(other.span) and this.source_span.overlap(other.source_span)
            ],
        )
        for this in dict.fromkeys(these)
    ]


def share_met(this: Annotation, others: Sequence[Annotation]) -> float:
    """The share of an annotation's characters, in both texts, that the others also mark."""
    if not others:
        return 0.0
    ours = covered(other.span.within(this.span) for other in others)
    theirs = covered(other.source_span.within(this.source_span) for other in others)
    return (ours + theirs) / (this.span.length + this.source_span.length)


def _calibration(detections: Sequence[_Met]) -> dict[str, Band]:
    rated = [(d.confidence, bool(true)) for d, true in detections if d.confidence is not None]
    bands = {}
    for low, high in pairwise(_CONFIDENCES):
        if own := [each for each in rated if low <= min(each[0], 0.9999) < high]:
            bands[f"{low}-{high}"] = Band(len(own), *map(fmean, zip(*own, strict=True)))
    return bands


def _files(annotation: Annotation) -> tuple[str, str]:
    """PAN's corpora name a file with or without its suffix."""
    return annotation.submission.removesuffix(".txt"), annotation.source.removesuffix(".txt")


def _scores(cases: Sequence[_Met], detections: Sequence[_Met]) -> Scores:
    if cases and detections:
        recall = fmean(share_met(*case) for case in cases)
        precision = fmean(share_met(*detection) for detection in detections)
    else:
        recall = precision = float(not cases and not detections)
    granularity = fmean([len(found) for _, found in cases if found] or [1])
    balance = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
    plagdet = balance / math.log2(1 + granularity)
    return Scores(len(cases), len(detections), precision, recall, granularity, plagdet)
