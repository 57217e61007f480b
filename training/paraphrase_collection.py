"""Turns a collection of translations into one of paraphrases, by translating its sources.

    python training/paraphrase_collection.py COLLECTION OUT

The cases are a person's English, and the sources become the translation model's.
"""

import shutil
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import typer

from crosstrace import Settings
from crosstrace.evaluation.annotations import read_annotations, render_annotations
from crosstrace.models.loader import Models
from crosstrace.stages.extraction import read_document
from crosstrace.stages.language_id import identify_languages
from crosstrace.stages.neural_translation import UNSTORED, in_english
from crosstrace.text.span import Span


def main(collection: Path, out: Path) -> None:
    models, moved = Models(Settings()), {}
    shutil.copytree(collection, out)
    for path in sorted((out / "src").iterdir()):
        text = read_document(path).text
        sentences = identify_languages(text).sentences(text)
        english = [sentence + " " for sentence in in_english(sentences, models, UNSTORED)]
        path.write_bytes("".join(english).encode())
        spans = (
            Span(start, end - 1)
            for start, end in pairwise(accumulate(map(len, english), initial=0))
        )
        moved[path.name] = dict(zip((each.span for each in sentences), spans, strict=True))
    cases = defaultdict(list)
    for case in read_annotations(collection):
        own = [new for old, new in moved[case.source].items() if old.overlap(case.source_span)]
        span = own[0].hull(own[-1])
        cases[case.submission].append(replace(case, source_span=span, source_language="en"))
    for name, own_cases in cases.items():
        truth = render_annotations(name, "plagiarism", own_cases)
        (out / "truth" / name).with_suffix(".xml").write_bytes(truth.encode())


if __name__ == "__main__":
    typer.run(main)
