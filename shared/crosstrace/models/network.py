"""A small neural network that scikit-learn has fitted, as plain numbers."""

from functools import cached_property

import numpy as np
from pydantic import BaseModel

from crosstrace.arrays import Floats


class Layer(BaseModel, frozen=True):
    weights: list[list[float]]
    biases: list[float]


class Network(BaseModel, frozen=True):
    #: The name of each input, so that a model made for other features is refused.
    features: tuple[str, ...]
    layers: list[Layer]

    @cached_property
    def _arrays(self) -> list[tuple[Floats, Floats]]:
        return [(np.array(each.weights, "f4"), np.array(each.biases, "f4")) for each in self.layers]

    def log_odds(self, features: Floats) -> Floats:
        *hidden, (last_weights, last_biases) = self._arrays
        for weights, biases in hidden:
            features = np.maximum(features @ weights + biases, 0)
        return (features @ last_weights + last_biases)[:, 0]

    def probabilities(self, features: Floats) -> Floats:
        probabilities: Floats = (1 + np.tanh(self.log_odds(features).astype(float) / 2)) / 2
        return probabilities
