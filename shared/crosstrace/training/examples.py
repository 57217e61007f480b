"""Reads collections into submissions whose cases are known, and scores what is found in them."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from crosstrace import pipeline
from crosstrace.documents import Pair, Run
from crosstrace.errors import FileError, NotFound
from crosstrace.evaluation.annotations import Annotation, read_annotations
from crosstrace.evaluation.measures import Scores, evaluate
from crosstrace.evaluation.pairs import read_pairs
from crosstrace.memory import SourcesInMemory
from crosstrace.methods.protocol import Analyser, Method
from crosstrace.pipeline import Prepared
from crosstrace.result import Searched
from crosstrace.shelf import Shelf
from crosstrace.stages.extraction import read_document
from crosstrace.threads import map_in_order

_HELD_OUT_ONE_IN = 5


@dataclass(frozen=True, eq=False)
class Example:
    collection: str
    submission: Prepared
    sources: SourcesInMemory
    cases: list[Annotation]

    def is_held_out(self, seed: int) -> bool:
        digest = hashlib.sha256(f"{seed} {self.submission.document.sha256}".encode()).digest()
        return int.from_bytes(digest) % _HELD_OUT_ONE_IN == 0

    def annotation(self, source: str, extent: Pair) -> Annotation:
        name = self.sources.held[source].document.name
        return Annotation(self.submission.document.name, extent.submission, name, extent.source)

    def find(self, method: Method) -> Sequence[Run]:
        shelf = Shelf([self.sources.search], self.sources, Searched(0, method.name, ()))
        return pipeline.check(self.submission, shelf, method).runs


@dataclass(frozen=True)
class Training:
    fitted: BaseModel
    #: For each collection, the scores on the submissions that were not trained on.
    held_out: dict[str, Scores]


def scores(results: Iterable[tuple[Example, Iterable[Run]]]) -> dict[str, Scores]:
    groups: dict[str, tuple[list[Annotation], list[Annotation]]] = defaultdict(lambda: ([], []))
    for example, runs in results:
        cases, detections = groups[example.collection]
        cases += example.cases
        detections += (example.annotation(run.source, run.extent) for run in runs)
    return {name: evaluate(*group).overall for name, group in groups.items()}


def mean_plagdet(results: Iterable[tuple[Example, Iterable[Run]]]) -> float:
    return fmean([each.plagdet for each in scores(results).values()] or [0])


def read_examples(
    folder: Path, method: Analyser, most_pairs: int, seed: int, threads: int = 1
) -> Iterator[Example]:
    """A folder with a `pairs` file gives a sample of those. Otherwise `src` is one library."""
    if not (folder / "src").is_dir() or not (folder / "susp").is_dir():
        raise NotFound(f"{folder} is not a collection: it needs the folders src and susp")
    cases = defaultdict(list)
    for case in read_annotations(folder):
        cases[case.submission].append(case)

    if (folder / "pairs").exists():
        # Each kind of obfuscation gets an equal share, however rare it is.
        kinds = {(c.submission, c.source): c.obfuscation for own in cases.values() for c in own}
        by_kind = defaultdict(list)
        for pair in read_pairs(folder / "pairs", folder / "susp", folder / "src"):
            by_kind[kinds.get((pair[0].name, pair[1].name))].append(pair)
        chance, share = random.Random(seed), -(-most_pairs // len(by_kind))
        sample = [p for own in by_kind.values() for p in chance.sample(own, min(share, len(own)))]
        trials = [([submission], [source]) for submission, source in sample]
    else:
        trials = [(sorted((folder / "susp").iterdir()), sorted((folder / "src").iterdir()))]

    prepare = partial(_prepare, method=method)
    for submissions, source_paths in trials:
        prepared = list(map_in_order(prepare, source_paths, threads))
        sources = SourcesInMemory(prepared, method.index_entries)
        names = {path.name for path in source_paths}
        for submission in map_in_order(prepare, submissions, threads):
            own = [case for case in cases[submission.document.name] if case.source in names]
            yield Example(folder.name, submission, sources, own)


def _prepare(path: Path, method: Analyser) -> Prepared:
    try:
        document = read_document(path)
    except FileError as error:
        raise type(error)(f"{path}: {error}") from error
    return pipeline.prepare(document, method)
