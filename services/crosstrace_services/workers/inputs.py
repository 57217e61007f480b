"""The inputs that one stage leaves in the database for the next."""

from collections.abc import Sequence
from dataclasses import astuple

import msgpack
import numpy as np

from crosstrace.documents import Candidate, Outline, Part
from crosstrace.jobs.job import Stage
from crosstrace.pipeline import submission_parts
from crosstrace.result import Searched


def pack_outlines(outlines: Sequence[Outline]) -> bytes:
    return bytes(msgpack.packb([(each.spans.tolist(), each.languages) for each in outlines]))


def unpack_outlines(packed: bytes) -> list[Outline]:
    rows = msgpack.unpackb(packed, use_list=False)
    return [Outline(np.array(spans), languages, ()) for spans, languages in rows]


def to_retrieval(sentences: Part) -> tuple[Stage, dict[int, bytes]]:
    return Stage.retrieval, dict(enumerate(map(Part.pack, submission_parts(sentences))))


def pack_candidates(part: Part, candidates: Sequence[Candidate], searched: Searched) -> bytes:
    return bytes(msgpack.packb((part.pack(), candidates, astuple(searched))))


def unpack_candidates(packed: bytes) -> tuple[Part, list[Candidate], Searched]:
    part, candidates, searched = msgpack.unpackb(packed, use_list=False)
    return Part.unpack(part), [Candidate(*row) for row in candidates], Searched(*searched)
