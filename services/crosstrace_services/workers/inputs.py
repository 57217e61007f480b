"""The inputs that one stage leaves in the database for the next."""

from collections.abc import Sequence

import msgpack
import numpy as np

from crosstrace.documents import Candidate, Outline, Part


def pack_outlines(outlines: Sequence[Outline]) -> bytes:
    return bytes(msgpack.packb([(each.spans.tolist(), each.languages) for each in outlines]))


def unpack_outlines(packed: bytes) -> list[Outline]:
    rows = msgpack.unpackb(packed, use_list=False)
    return [Outline(np.array(spans), languages, ()) for spans, languages in rows]


def pack_candidates(part: Part, candidates: Sequence[Candidate], sources: int) -> bytes:
    """`sources` is the number that were searched."""
    return bytes(msgpack.packb((part.pack(), candidates, sources)))


def unpack_candidates(packed: bytes) -> tuple[Part, list[Candidate], int]:
    part, candidates, sources = msgpack.unpackb(packed)
    return Part.unpack(part), [Candidate(*row) for row in candidates], sources
