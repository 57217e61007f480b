"""LaBSE on CTranslate2: texts to vectors that are close when the texts mean the same."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from crosstrace.arrays import Floats, unit_rows
from crosstrace.models.engine import engine_options
from crosstrace.models.wordpieces import WordPieces
from crosstrace.progress import Progress, silent, tracked
from crosstrace.settings import Device
from crosstrace.threads import map_in_order

DIMENSIONS = 768
# LaBSE's own limit. Sentences are cut so that only symbols or unknown scripts can reach it.
_MOST_TOKENS = 256
# Larger batches are no faster on a CPU, and small ones keep every core busy on one essay.
_BATCH_TOKENS = {"cpu": 256, "cuda": 8192}
# A few sentences are shared between the cores, with this much padding. Each batch reads all the
# weights, which is most of the work for fewer tokens than this.
_SLACK, _FEWEST = 16, 96


class Encoder:
    def __init__(self, folder: Path, pieces: WordPieces, threads: int, device: Device) -> None:
        import ctranslate2
        from safetensors.numpy import load_file

        self._pieces, self._threads, self._batch_tokens = pieces, threads, _BATCH_TOKENS[device]
        self._model = ctranslate2.Encoder(str(folder), **engine_options(device, threads))
        self._cores = threads if device == "cpu" else 1
        self._host = ctranslate2.Device.cpu
        dense = load_file(folder / "dense.safetensors")
        self._weight, self._bias = dense["linear.weight"].T, dense["linear.bias"]

    def encode(
        self, texts: Sequence[str], task: str = "Encoding", progress: Progress = silent
    ) -> Floats:
        """A unit vector for each text."""
        tokens = [self._pieces.tokenise(text, _MOST_TOKENS) for text in texts]
        batches: list[list[int]] = []
        most = min(self._batch_tokens, max(sum(map(len, tokens)) // self._cores + _SLACK, _FEWEST))
        for number in sorted(range(len(texts)), key=lambda number: len(tokens[number])):
            if not batches or (len(batches[-1]) + 1) * len(tokens[number]) > most:
                batches.append([])
            batches[-1].append(number)

        def run(batch: list[int]) -> tuple[list[int], Floats]:
            pooled = self._model.forward_batch([tokens[number] for number in batch]).pooler_output
            return batch, np.array(pooled.to_device(self._host))

        pooled = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
        results = map_in_order(run, batches, self._threads)
        for batch, vectors in tracked(results, len(batches), task, progress):
            pooled[batch] = vectors
        return unit_rows(np.tanh(pooled @ self._weight + self._bias))
