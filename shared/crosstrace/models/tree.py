"""A decision tree that scikit-learn has fitted, as plain numbers."""

import numpy as np
from pydantic import BaseModel

from crosstrace.arrays import Floats


class Tree(BaseModel, frozen=True):
    """Each list has an item for each node. A leaf's children are -1."""

    features: tuple[str, ...]
    feature: list[int]
    threshold: list[float]
    left: list[int]
    right: list[int]
    #: The share of true samples that reached the node.
    probability: list[float]

    def probabilities(self, features: Floats) -> Floats:
        feature, threshold, left, right = map(
            np.array, (self.feature, self.threshold, self.left, self.right)
        )
        nodes = np.zeros(len(features), dtype=np.int64)
        while len(rows := np.flatnonzero(left[nodes] >= 0)):
            at = nodes[rows]
            nodes[rows] = np.where(
                features[rows, feature[at]] <= threshold[at], left[at], right[at]
            )
        return np.array(self.probability)[nodes]
