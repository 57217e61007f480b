"""Builds the lexicon's tables from LaBSE and `wordfreq`.

A frequent word is run through the whole encoder by itself. Every other word is cut into LaBSE's
pieces, whose input embeddings a linear map carries into the same space.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import regex
import Stemmer
import wordfreq
from safetensors import safe_open

from crosstrace.arrays import Floats, Ints, unit_rows
from crosstrace.models.encoder import Encoder
from crosstrace.models.lexicon import Arrays, LanguageLexicon, Table
from crosstrace.progress import Progress, tracked
from crosstrace.text.tokens import CONTINUATION, UNKNOWN, cut_tokens, entry_keys
from crosstrace.text.view import normal_letters
from crosstrace.threads import map_in_order

# As good as all 768 at telling translations from other sentences, and three times as fast.
_DIMENSIONS = 256
# Each thousand costs a few seconds on a language's first use, and covers less than the last.
_WHOLE_WORDS = 16_000
_ENGLISH_WORDS = 20_000
# Pieces of every script, so that the map fitted on them suits more than English.
_SAMPLED_PIECES = 5_000
# A word's own pieces add a little to its encoding.
_SHARE_OF_PIECES = 0.5
# Endings are rare in word lists, yet say little.
_CONTINUATION_WEIGHT = 0.5
_STOP_WORDS = 100
_TERMS = 3
_LEAST_COSINE = 0.35
# A unit vector of this many dimensions rarely has a component above 127 / 400.
_SCALE = 400
_CHUNK = 2048

_ENTRY = regex.compile(rf"(?:{CONTINUATION})?[\p{{L}}\p{{M}}\p{{Nd}}]+")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")


@dataclass(frozen=True)
class Space(Arrays):
    """What a language's table is built against."""

    #: From the encoder's vectors to the lexicon's.
    projection: Floats
    #: English stems: the vector of each one's commonest word, its term (0 for a stop word)
    #: and its weight.
    stem_vectors: Floats
    stem_terms: Ints
    stem_weights: Floats
    #: The encoded English words, kept so that the English table need not encode them again.
    english: Floats
    is_continuation: np.typing.NDArray[np.bool_]


def build_base(
    published: Path, encoder: Encoder, threads: int, progress: Progress
) -> tuple[Table, Space]:
    vocabulary = json.loads((published / "tokenizer.json").read_bytes())["model"]["vocab"]
    # Of the pieces that differ only in case, the lower-case one serves for all.
    names = sorted(filter(_ENTRY.fullmatch, vocabulary), key=lambda name: name != name.lower())
    keys, chosen = np.unique(
        entry_keys([normal_letters(name).text for name in names]), return_index=True
    )
    pieces = ["[UNK]", *(names[number] for number in chosen)]
    entries = np.arange(1, len(pieces), dtype=np.int32)
    is_continuation = np.array([piece.startswith(CONTINUATION) for piece in pieces])

    weights_file: Any = safe_open(published / "model.safetensors", "np")
    embeddings = weights_file.get_tensor("embeddings.word_embeddings.weight")
    rows, centre = np.array([vocabulary[piece] for piece in pieces]), embeddings.mean(axis=0)

    def embedded(tokens: Ints) -> Floats:
        return unit_rows(embeddings[rows[tokens]] - centre)

    words = whole_words("en")
    english = _encode_centred(words, encoder, "Preparing the lexicon: English", progress)
    initial = np.flatnonzero(~is_continuation)
    sample = initial[1 :: len(initial) // _SAMPLED_PIECES]
    sampled = _encode_centred(
        [pieces[token] for token in sample], encoder, "Preparing the lexicon: pieces", progress
    )
    projection = np.linalg.svd(english.T @ english)[0][:, :_DIMENSIONS]
    tokens, _, bounds = cut_tokens(words, keys, entries)
    is_piece = np.diff(bounds) == 1
    given = embedded(np.concatenate([tokens[bounds[:-1][is_piece]], sample]))
    wanted = np.concatenate([english[is_piece], sampled]) @ projection
    ridge = np.linalg.solve(given.T @ given + np.eye(len(centre), dtype="f4"), given.T @ wanted)
    vectors = np.concatenate(
        [
            _quantised(embedded(chunk) @ ridge)
            for chunk in np.array_split(np.arange(len(pieces)), len(pieces) // _CHUNK)
        ]
    )
    vectors[UNKNOWN] = 0

    english = english @ projection
    stems, first = np.unique(Stemmer.Stemmer("english").stemWords(words), return_index=True)
    frequencies = _frequencies("en")
    space = Space(
        projection=projection,
        stem_vectors=_word_vectors(words, english, keys, entries, vectors)[first],
        stem_terms=np.where(first < _STOP_WORDS, 0, entry_keys(stems.tolist())).astype(np.uint32),
        stem_weights=_weights(np.array([frequencies[words[number]] for number in first])),
        english=english,
        is_continuation=is_continuation,
    )
    stem_numbers, cosines = _nearest_stems(vectors, space, threads, progress)
    # With no word list to say how common a piece is, its English neighbour says it.
    weights = space.stem_weights[stem_numbers[:, 0]] * _piece_discount(is_continuation)
    weights *= np.minimum(1, np.array([len(p.encode().lstrip(b"#")) for p in pieces]) / 5)
    weights[UNKNOWN] = 0
    mean = vectors.mean(axis=0, dtype=np.float32)
    terms = _terms(stem_numbers, cosines, space)
    return Table(keys, entries, weights, mean, vectors, terms, cosines), space


def build_table(
    word_list: str, base: Table, space: Space, encoder: Encoder, threads: int, progress: Progress
) -> Table:
    words = whole_words(word_list)
    if word_list == "en":
        encoded = space.english
    else:
        task = f"Preparing the lexicon: {word_list}"
        encoded = _encode_centred(words, encoder, task, progress) @ space.projection
    vectors = _quantised(_word_vectors(words, encoded, base.keys, base.entries, base.vectors))
    stem_numbers, cosines = _nearest_stems(vectors, space, threads, progress)
    terms = _terms(stem_numbers, cosines, space)

    # `np.unique` keeps the first of equal keys, so a whole word replaces the piece spelled alike.
    keys, kept = np.unique(np.concatenate([entry_keys(words), base.keys]), return_index=True)
    own = np.arange(len(words), dtype=np.int32) + len(base.vectors)
    entries = np.concatenate([own, base.entries])[kept]

    frequencies = _frequencies(word_list)
    tokens, _, bounds = cut_tokens(list(frequencies), keys, entries)
    shares = np.bincount(
        tokens, np.repeat(list(frequencies.values()), np.diff(bounds)), own[-1] + 1
    )
    weights = _weights(shares.astype(float))
    weights[: len(base.vectors)] *= _piece_discount(space.is_continuation)
    weights[UNKNOWN] = 0

    uncentred = Table(keys, entries, weights, np.zeros(_DIMENSIONS, "f4"), vectors, terms, cosines)
    used = np.flatnonzero(shares)
    used_vectors = LanguageLexicon(base, uncentred).vectors(used)
    mean = _SCALE * np.average(used_vectors, axis=0, weights=(shares * weights)[used])
    return Table(keys, entries, weights, mean.astype(np.float32), vectors, terms, cosines)


def _frequencies(word_list: str) -> dict[str, float]:
    """Commonest first."""
    frequencies: dict[str, float] = {}
    for word, share in wordfreq.get_frequency_dict(word_list, "small").items():
        word = normal_letters(word).text
        frequencies[word] = frequencies.get(word, 0) + share
    return frequencies


def whole_words(word_list: str) -> list[str]:
    """Those of a language's table, in the order of their tokens."""
    return frequent_words(word_list, _ENGLISH_WORDS if word_list == "en" else _WHOLE_WORDS)


def frequent_words(word_list: str, count: int) -> list[str]:
    return list(filter(_WORD.fullmatch, _frequencies(word_list)))[:count]


def _encode_centred(words: list[str], encoder: Encoder, task: str, progress: Progress) -> Floats:
    vectors = encoder.encode(words, task, progress)
    return unit_rows(vectors - vectors.mean(axis=0))


def _word_vectors(
    words: list[str], encoded: Floats, keys: Ints, entries: Ints, piece_vectors: Ints
) -> Floats:
    tokens, _, bounds = cut_tokens(words, keys, entries)
    summed = np.add.reduceat(piece_vectors[tokens].astype(np.float32), bounds[:-1])
    return unit_rows(unit_rows(encoded) + _SHARE_OF_PIECES * unit_rows(summed))


def _quantised(vectors: Floats) -> Ints:
    return np.clip(np.rint(unit_rows(vectors) * _SCALE), -127, 127).astype(np.int8)


def _weights(shares: Floats) -> Floats:
    weights: Floats = np.clip(-np.log10(shares + 1e-9) - 2, 0, 3).astype(np.float32)
    return weights


def _piece_discount(is_continuation: np.typing.NDArray[np.bool_]) -> Floats:
    return np.where(is_continuation, _CONTINUATION_WEIGHT, 1).astype(np.float32)


def _nearest_stems(
    vectors: Ints, space: Space, threads: int, progress: Progress
) -> tuple[Ints, Floats]:
    def nearest(start: int) -> tuple[Ints, Floats]:
        cosines = unit_rows(vectors[start : start + _CHUNK].astype("f4")) @ space.stem_vectors.T
        rows = np.arange(len(cosines))
        numbers, best = np.empty((len(rows), _TERMS), int), np.empty((len(rows), _TERMS), "f2")
        for rank in range(_TERMS):
            numbers[:, rank] = cosines.argmax(axis=1)
            best[:, rank] = cosines[rows, numbers[:, rank]]
            cosines[rows, numbers[:, rank]] = -1
        return numbers, best

    starts = range(0, len(vectors), _CHUNK)
    task = "Preparing the lexicon: terms"
    found = list(tracked(map_in_order(nearest, starts, threads), len(starts), task, progress))
    return np.concatenate([n for n, _ in found]), np.concatenate([c for _, c in found])


def _terms(stem_numbers: Ints, cosines: Floats, space: Space) -> Ints:
    """A token whose nearest stem is a stop word is one itself, and has no term at all."""
    terms = space.stem_terms[stem_numbers]
    return np.where((cosines >= _LEAST_COSINE) & (terms[:, :1] != 0), terms, 0)
