"""Trains the simulated embeddings (Thompson and Bowerman, section 4.1)."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import regex
from gensim.models import Word2Vec

from crosstrace.arrays import Floats, Ints, unit_rows
from crosstrace.errors import InvalidInput
from crosstrace.models.embeddings import Embeddings
from crosstrace.models.glossary import Glossary
from crosstrace.models.lexicon import Lexicon
from crosstrace.models.lexicon_recipe import whole_words
from crosstrace.parameters import EmbeddingParameters
from crosstrace.progress import Progress
from crosstrace.text.languages import WORD_LISTS
from crosstrace.threads import map_in_order

# Below this, a word's nearest in another language is seldom its translation.
_LEAST_COSINE = 0.6
_NEAREST = 96
_CHUNK = 512
_WORD = regex.compile(r"[\p{L}\p{M}]+")


def train_embeddings(
    chosen: EmbeddingParameters,
    lexicon: Lexicon,
    glossary: Glossary,
    threads: int,
    progress: Progress,
) -> Embeddings:
    task = "Preparing the simulated embeddings"
    progress(task, 0, 2)
    contexts = [_WORD.findall(" ".join(row.values())) for row in glossary.rows]
    if chosen.translations == "lexicon":
        contexts += _lexicon_contexts(chosen, lexicon, threads)
    if not contexts or chosen.replicas < chosen.min_count:
        raise InvalidInput("the embeddings would have no words: see their settings")
    model = _word2vec(contexts, chosen, threads)
    progress(task, 1, 2)
    vectors = unit_rows(model.wv.vectors)
    nearest, cosines = _nearest(vectors, vectors, min(_NEAREST + 1, len(vectors)), threads)
    progress(task, 2, 2)
    return Embeddings(np.array(model.wv.index_to_key), nearest[:, 1:], cosines[:, 1:])


def _lexicon_contexts(
    chosen: EmbeddingParameters, lexicon: Lexicon, threads: int
) -> Iterator[list[str]]:
    """An English word, with the words of each language that are nearest to it, or it to them."""

    def vocabulary(language: str) -> tuple[list[str], Floats]:
        if language not in WORD_LISTS:
            raise InvalidInput(f"the lexicon has no words of the language {language!r}")
        words, table = whole_words(WORD_LISTS[language]), lexicon[language]
        kept = slice(chosen.stop_words, None)
        return words[kept], table.vectors(np.arange(len(words))[kept] + len(table.base.vectors))

    english, english_vectors = vocabulary("en")
    contexts = [[word] for word in english]
    for language in chosen.languages:
        words, vectors = vocabulary(language)
        forth = _translations(english_vectors, vectors, threads)
        back = ((ours, theirs) for theirs, ours in _translations(vectors, english_vectors, threads))
        for ours, theirs in sorted({*forth, *back}):
            contexts[ours].append(words[theirs])
    wanted = contexts[: max(chosen.words - chosen.stop_words, 0)]
    return (context for words in wanted if len(context := list(dict.fromkeys(words))) > 1)


def _translations(these: Floats, others: Floats, threads: int) -> list[tuple[int, int]]:
    nearest, cosines = _nearest(these, others, 1, threads)
    rows = np.flatnonzero(cosines[:, 0] >= _LEAST_COSINE)
    return list(zip(rows.tolist(), nearest[rows, 0].tolist(), strict=True))


def _word2vec(contexts: list[list[str]], chosen: EmbeddingParameters, threads: int) -> Word2Vec:
    """Each replica is shuffled, so that words at a long context's two ends meet in a window.

    A line has two replicas. With one, a word would never have the same neighbours as its
    translation, which is what makes two vectors alike.
    """
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        with (corpus := Path(folder, "contexts")).open("w", encoding="utf-8") as file:
            for _ in range(0, chosen.replicas, 2):
                file.writelines(" ".join(2 * chance.sample(c, len(c))) + "\n" for c in contexts)
        return Word2Vec(
            corpus_file=str(corpus),
            sg=0,
            vector_size=chosen.dimensions,
            window=chosen.window,
            negative=chosen.negative,
            min_count=chosen.min_count,
            # Every word of a small glossary would count as frequent, and be skipped.
            sample=0,
            workers=threads,
        )


def _nearest(these: Floats, others: Floats, count: int, threads: int) -> tuple[Ints, Floats]:
    def search(start: int) -> tuple[Ints, Floats]:
        cosines = these[start : start + _CHUNK] @ others.T
        best = np.argpartition(cosines, -count, axis=1)[:, -count:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(cosines, best, 1)), 1)
        return best.astype(np.int32), np.take_along_axis(cosines, best, 1)

    nearest, cosines = zip(
        *map_in_order(search, range(0, len(these), _CHUNK), threads), strict=True
    )
    return np.concatenate(nearest), np.concatenate(cosines)
