"""The dense baseline: LaBSE on every sentence, exact nearest neighbours, local alignment.

It shares Crosstrace's sentence splitter and encoder.
Its thresholds are fixed here, and not tuned to each collection.
"""

import random
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from alignment import align

from crosstrace.arrays import Floats, Ints, unit_rows
from crosstrace.evaluation.annotations import Annotation
from crosstrace.models.loader import Models
from crosstrace.stages.classification.review import Encode
from crosstrace.stages.extraction import read_document
from crosstrace.stages.language_id import identify_languages
from crosstrace.text.span import Span

SAMPLE_BYTES = 60_000
SEED_COSINE, CHANCE_COSINE = 0.65, 0.6
LEAST_GAIN, LEAST_CHARACTERS = 0.3, 40
#: Sentences around a seed in which steps are sought.
REACH = 3
#: Brings cosines to the scale of `align`, whose smallest gap then costs 0.11 of a cosine.
GAIN_SCALE = 15


@dataclass(frozen=True)
class Encoded:
    name: str
    spans: Ints
    #: Each sentence's vector, times its length.
    vectors: Floats

    def joined(self, first: Ints, count: int) -> Floats:
        return unit_rows(np.sum([self.vectors[first + at] for at in range(count)], axis=0))

    def span(self, first: int, end: int) -> Span:
        return Span(int(self.spans[first, 0]), int(self.spans[end - 1, 1]))


def speed(folder: Path, models: Models) -> float:
    """Bytes a second, on a seeded sample of the folder's sentences. Only encoding is timed."""
    sentences = [text for path in sorted(folder.iterdir()) for text in _sentences(path)[1]]
    random.Random(0).shuffle(sentences)
    sizes = np.cumsum([len(text.encode()) for text in sentences])
    count = min(int(np.searchsorted(sizes, SAMPLE_BYTES)) + 1, len(sentences))
    models.encode(sentences[-20:])
    start = time.perf_counter()
    models.encode(sentences[:count])
    return float(sizes[count - 1]) / (time.perf_counter() - start)


def detect(collection: Path, encode: Encode) -> list[Annotation]:
    sources = [_encode(path, encode) for path in sorted((collection / "src").iterdir())]
    every = unit_rows(np.concatenate([source.vectors for source in sources]))
    starts = np.cumsum([0, *(len(source.spans) for source in sources)])
    found = []
    for path in sorted((collection / "susp").iterdir()):
        submission = _encode(path, encode)
        cosines = unit_rows(submission.vectors) @ every.T
        rows = np.flatnonzero(cosines.max(axis=1) > SEED_COSINE)
        nearest = cosines.argmax(axis=1)[rows]
        owners = np.searchsorted(starts, nearest, side="right") - 1
        runs = []
        for owner in np.unique(owners):
            seeds = np.column_stack([rows, nearest - starts[owner]])[owners == owner]
            runs += _runs(submission, sources[owner], seeds)
        kept: list[Annotation] = []
        for _, run in sorted(runs, key=lambda scored: -scored[0]):
            if not any(run.span.overlap(other.span) for other in kept):
                kept.append(run)
        found += kept
    return found


def _runs(ours: Encoded, theirs: Encoded, seeds: Ints) -> list[tuple[float, Annotation]]:
    offsets = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1).T
    cells = np.unique((seeds[:, None] + offsets).reshape(-1, 2), axis=0)
    all_steps, all_gains = [], []
    for rows, columns in ((1, 1), (1, 2), (2, 1)):
        last = (len(ours.spans) - rows, len(theirs.spans) - columns)
        row, column = cells[((cells >= 0) & (cells <= last)).all(axis=1)].T
        cosines = np.einsum("ij,ij->i", ours.joined(row, rows), theirs.joined(column, columns))
        all_steps.append(np.column_stack(np.broadcast_arrays(0, row, rows, column, columns)))
        all_gains.append(cosines - CHANCE_COSINE)
    steps, gains = np.concatenate(all_steps), np.concatenate(all_gains)
    runs = []
    for chain in align(steps, GAIN_SCALE * gains):
        (_, top, _, left, _), (_, row, rows, column, columns) = steps[chain[0]], steps[chain[-1]]
        span, source_span = ours.span(top, row + rows), theirs.span(left, column + columns)
        gain = float(gains[chain].sum())
        if gain >= LEAST_GAIN and span.length >= LEAST_CHARACTERS:
            runs.append((gain, Annotation(ours.name, span, theirs.name, source_span)))
    return runs


def _sentences(path: Path) -> tuple[Ints, list[str]]:
    text = read_document(path).text
    spans = identify_languages(text).spans
    return spans, [text[start:end] for start, end in spans.tolist()]


def _encode(path: Path, encode: Encode) -> Encoded:
    spans, sentences = _sentences(path)
    return Encoded(path.name, spans, encode(sentences) * np.diff(spans).astype(np.float32))
