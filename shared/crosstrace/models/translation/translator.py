"""Sentences to English. Nothing is cut off: what is too long is split, and translated in pieces."""

from collections.abc import Sequence
from pathlib import Path

import ctranslate2
from sentencepiece import SentencePieceProcessor

from crosstrace.models.engine import engine_options
from crosstrace.models.translation.families import Family
from crosstrace.settings import Device

_END, _SPACE = "</s>", "▁"
# The models were trained on sentences, and drop clauses from much longer input.
_MOST_TOKENS = 128
# Each step of decoding reads all the weights, so the more sentences share it the better.
_BATCH_TOKENS = 4096
# Output longer than this many times the longest input is a model that repeats itself.
_MOST_GROWTH, _SLACK = 1.6, 12
# Output with less than this share of the input's characters has dropped a clause.
_LEAST_SHARE = 0.6
_FEWEST_TO_SPLIT = 8

_Piece = tuple[str, list[str]]


class Translator:
    def __init__(self, folder: Path, family: Family, threads: int, device: Device) -> None:
        self._family = family
        self._pieces = SentencePieceProcessor(model_file=str(family.pieces))
        self._model = ctranslate2.Translator(str(folder), **engine_options(device, threads))

    def translate(self, sentences: Sequence[tuple[str, str]]) -> list[str]:
        """Each is a language and a text in it."""
        cut = [(language, self._pieces.encode(text, out_type=str)) for language, text in sentences]
        return self._translate(cut)

    def _translate(self, pieces: Sequence[_Piece]) -> list[str]:
        fitting = [at for at, (_, tokens) in enumerate(pieces) if 0 < len(tokens) <= _MOST_TOKENS]
        english = dict(zip(fitting, self._run([pieces[at] for at in fitting]), strict=True))
        left = [
            at
            for at, (_, tokens) in enumerate(pieces)
            if len(tokens) >= _FEWEST_TO_SPLIT and _is_cut(english.get(at), _text(tokens))
        ]
        if left:
            halves = self._translate([half for at in left for half in _halves(pieces[at])])
            english |= {at: " ".join(halves[2 * n : 2 * n + 2]) for n, at in enumerate(left)}
        # A few words that the model cannot finish stay as they are.
        return [english.get(at) or _text(tokens) for at, (_, tokens) in enumerate(pieces)]

    def _run(self, pieces: Sequence[_Piece]) -> list[str | None]:
        """None for each that the model did not finish."""
        family, opening = self._family, list(self._family.opening)
        inputs = [
            family.tags(language)
            + self._pieces.encode(family.prompt(language), out_type=str)
            + [*tokens, _END]
            for language, tokens in pieces
        ]
        batches: list[list[int]] = []
        for at in sorted(range(len(inputs)), key=lambda at: -len(inputs[at])):
            if not batches or (len(batches[-1]) + 1) * len(inputs[batches[-1][0]]) > _BATCH_TOKENS:
                batches.append([])
            batches[-1].append(at)
        running = [
            self._model.translate_batch(
                [inputs[at] for at in batch],
                [opening] * len(batch) if opening else None,
                asynchronous=True,
                beam_size=1,
                max_input_length=0,
                max_decoding_length=int(_MOST_GROWTH * len(inputs[batch[0]])) + _SLACK,
                return_end_token=True,
                disable_unk=True,
            )
            for batch in batches
        ]
        english: list[str | None] = [None] * len(inputs)
        for batch, results in zip(batches, running, strict=True):
            for at, result in zip(batch, results, strict=True):
                *tokens, last = result.result().hypotheses[0]
                english[at] = _text(tokens[len(opening) :]) if last == _END else None
        return english


def _is_cut(english: str | None, original: str) -> bool:
    return not english or len(english) < _LEAST_SHARE * len(original) - _SLACK


def _halves(piece: _Piece) -> tuple[_Piece, _Piece]:
    """Cut in the middle half: after punctuation if there is any, else between words."""
    language, tokens = piece

    def awkwardness(at: int) -> tuple[bool, bool, int]:
        ends_clause = tokens[at - 1][-1] in ",;:.!?，；、。"
        return not ends_clause, not tokens[at].startswith(_SPACE), abs(2 * at - len(tokens))

    middle = min(range(len(tokens) // 4, 3 * len(tokens) // 4), key=awkwardness)
    return (language, tokens[:middle]), (language, tokens[middle:])


def _text(tokens: Sequence[str]) -> str:
    return "".join(tokens).replace(_SPACE, " ").strip()
