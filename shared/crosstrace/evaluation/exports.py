"""Pereira's intermediate files, for Terrier and Weka: TREC subdocuments and ARFF instances."""

from collections.abc import Iterator
from urllib.parse import quote
from xml.sax.saxutils import escape

from crosstrace.arrays import Flags, Floats
from crosstrace.documents import Document
from crosstrace.methods.translate_first import FEATURES, TranslateFirst
from crosstrace.stages.language_id import identify_languages
from crosstrace.stages.neural_translation import UNSTORED


def trec_lines(document: Document, method: TranslateFirst) -> Iterator[str]:
    """The paragraphs that the method would index, in English, named as in his figure 3.5."""
    outline = identify_languages(document.text)
    for span, _, english in method.subdocuments(document.text, outline, UNSTORED):
        if span.length > method.parameters.subdocument_length:
            number = f"{quote(document.name)}:{span.start}:{span.length}"
            yield f"<DOC>\n<DOCNO>{number}</DOCNO>\n{escape(' '.join(english.split()))}\n</DOC>\n"


def arff_lines(features: Floats, labels: Flags) -> Iterator[str]:
    yield "@relation plagiarism-cases\n\n"
    yield from (f"@attribute {name} real\n" for name in FEATURES)
    yield "@attribute isPlagiarism {true, false}\n\n@data\n"
    for row, label in zip(features.tolist(), labels.tolist(), strict=True):
        yield ",".join([*(f"{value:.6g}" for value in row), str(label).lower()]) + "\n"
