"""LaBSE on CTranslate2: texts to vectors that are close when the texts mean the same."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from crosstrace.arrays import Floats, unit_rows
from crosstrace.progress import Progress, silent, tracked
from crosstrace.threads import map_in_order

DIMENSIONS = 768
# LaBSE's own limit. Sentences are cut so that only symbols or unknown scripts can reach it.
_MOST_TOKENS = 256
# Larger batches are no faster on a CPU, and small ones keep every core busy on one essay.
_BATCH_TOKENS = 256


class Encoder:
    def __init__(self, folder: Path, threads: int) -> None:
        import ctranslate2
        from safetensors.numpy import load_file
        from tokenizers import Tokenizer

        self._threads = threads
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._model = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=threads, intra_threads=1
        )
        dense = load_file(folder / "dense.safetensors")
        self._weight, self._bias = dense["linear.weight"].T, dense["linear.bias"]

    def encode(
        self, texts: Sequence[str], task: str = "Encoding", progress: Progress = silent
    ) -> Floats:
        """A unit vector for each text."""
        encodings = self._tokenizer.encode_batch(texts, encode_special_tokens=True)
        tokens = [(ids := each.ids)[:-1][: _MOST_TOKENS - 1] + ids[-1:] for each in encodings]
        batches: list[list[int]] = []
        for number in sorted(range(len(texts)), key=lambda number: len(tokens[number])):
            if not batches or (len(batches[-1]) + 1) * len(tokens[number]) > _BATCH_TOKENS:
                batches.append([])
            batches[-1].append(number)

        def run(batch: list[int]) -> tuple[list[int], Floats]:
            output = self._model.forward_batch([tokens[number] for number in batch])
            return batch, np.array(output.pooler_output)

        pooled = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
        results = map_in_order(run, batches, self._threads)
        for batch, vectors in tracked(results, len(batches), task, progress):
            pooled[batch] = vectors
        return unit_rows(np.tanh(pooled @ self._weight + self._bias))
