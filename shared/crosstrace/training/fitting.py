"""Fits a network with scikit-learn."""

import warnings
from collections.abc import Callable, Iterable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from crosstrace.arrays import Flags, Floats, Ints
from crosstrace.errors import InvalidInput
from crosstrace.models.network import Layer, Network
from crosstrace.training.labels import UNSURE

_FEWEST_OF_A_CLASS = 2
_EASY_ONE_IN = 10
_BATCH = 256
_UPDATES = 12_000


def fit_network(
    names: tuple[str, ...],
    samples: Iterable[tuple[Floats, Ints]],
    hidden: int,
    penalty: float,
    seed: int,
    is_easy: Callable[[Floats], Flags] | None = None,
    members: int = 3,
) -> Network:
    """The mean of several networks, which disagree where the data is thin.

    Of the false samples that are easy, a few stand in for all.
    """
    features, labels = map(np.concatenate, zip(*samples, strict=True))
    features, labels = features[labels != UNSURE], labels[labels != UNSURE]
    if np.bincount(labels, minlength=2).min() < _FEWEST_OF_A_CLASS:
        raise InvalidInput("the collections are too small to train on; build larger ones")
    weights = np.where((labels == 0) & (is_easy(features) if is_easy else False), _EASY_ONE_IN, 1)
    kept = np.random.default_rng(seed).random(len(labels)) * weights < 1
    features, labels, weights = features[kept], labels[kept], weights[kept]
    mean, spread = features.mean(axis=0), np.maximum(features.std(axis=0), 0.02)
    epochs = int(np.clip(_UPDATES * _BATCH // len(labels), 5, 200))
    networks = [
        MLPClassifier(
            (hidden,),
            alpha=penalty,
            batch_size=min(_BATCH, len(labels)),
            learning_rate_init=0.002,
            max_iter=epochs,
            n_iter_no_change=epochs,
            random_state=seed + number,
        )
        for number in range(members)
    ]
    with warnings.catch_warnings():
        # The number of epochs is fixed on purpose.
        warnings.simplefilter("ignore", ConvergenceWarning)
        for member in networks:
            member.fit((features - mean) / spread, labels, sample_weight=weights)

    # Side by side, the members are one wider network. The scaling folds into its first layer.
    first = np.hstack([member.coefs_[0] for member in networks]) / spread[:, None]
    biases = np.concatenate([member.intercepts_[0] for member in networks]) - mean @ first
    last = np.vstack([member.coefs_[1] for member in networks]) / members
    last_bias = np.mean([member.intercepts_[1] for member in networks], axis=0)
    return Network(features=names, layers=[_layer(first, biases), _layer(last, last_bias)])


def _layer(weights: Floats, biases: Floats) -> Layer:
    return Layer(
        weights=weights.astype(float).round(5).tolist(),
        biases=biases.astype(float).round(5).tolist(),
    )
