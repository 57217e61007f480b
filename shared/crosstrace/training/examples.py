"""Reads collections into submissions that are ready for classification."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crosstrace.documents import Candidate, Part
from crosstrace.errors import FileError, NotFound
from crosstrace.evaluation.annotations import Annotation, read_annotations
from crosstrace.evaluation.pairs import read_pairs
from crosstrace.memory import SourcesInMemory
from crosstrace.models.lexicon import Lexicon
from crosstrace.pipeline import Prepared, submission_parts
from crosstrace.stages.extraction import read_document
from crosstrace.stages.indexing import index_entries
from crosstrace.stages.language_id import identify_languages
from crosstrace.stages.retrieval import retrieve
from crosstrace.stages.translation import translate


@dataclass(frozen=True)
class Example:
    collection: str
    submission: Prepared
    sources: SourcesInMemory
    cases: list[Annotation]
    parts: list[tuple[Part, list[Candidate]]]


def read_examples(folder: Path, lexicon: Lexicon, most_pairs: int, seed: int) -> Iterator[Example]:
    """A folder with a `pairs` file gives a sample of those. Otherwise `src` is one library."""
    if not (folder / "src").is_dir() or not (folder / "susp").is_dir():
        raise NotFound(f"{folder} is not a collection: it needs the folders src and susp")
    cases = defaultdict(list)
    for case in read_annotations(folder):
        cases[case.submission].append(case)

    if (folder / "pairs").exists():
        # A summary has no sentences that correspond one to one, so it would teach the wrong thing.
        summaries = {(c.submission, c.source) for g in cases.values() for c in g if _is_summary(c)}
        pairs = read_pairs(folder / "pairs", folder / "susp", folder / "src")
        pairs = [pair for pair in pairs if (pair[0].name, pair[1].name) not in summaries]
        sample = random.Random(seed).sample(pairs, min(most_pairs, len(pairs)))
        trials = [([submission], [source]) for submission, source in sample]
    else:
        trials = [(sorted((folder / "susp").iterdir()), sorted((folder / "src").iterdir()))]

    for submissions, source_paths in trials:
        prepared = [_prepare(path, lexicon) for path in source_paths]
        sources = SourcesInMemory(prepared, partial(index_entries, lexicon=lexicon))
        names = {path.name for path in source_paths}
        for path in submissions:
            submission = _prepare(path, lexicon)
            parts = submission_parts(submission.sentences)
            yield Example(
                collection=folder.name,
                submission=submission,
                sources=sources,
                cases=[case for case in cases[path.name] if case.source in names],
                parts=[(part, retrieve(part, lexicon, sources.search)) for part in parts],
            )


def _is_summary(case: Annotation) -> bool:
    return "summary" in (case.obfuscation or "")


def _prepare(path: Path, lexicon: Lexicon) -> Prepared:
    try:
        document = read_document(path)
    except FileError as error:
        raise type(error)(f"{path}: {error}") from error
    outline = identify_languages(document.text)
    return Prepared(document, translate(document.text, outline, lexicon), outline.unchecked)
