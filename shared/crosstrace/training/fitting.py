"""Fits a network with scikit-learn."""

import warnings
from collections.abc import Callable, Iterable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neural_network import MLPClassifier

from crosstrace.arrays import Floats, Ints
from crosstrace.errors import InvalidInput
from crosstrace.models.network import Layer, Network
from crosstrace.training.labels import UNSURE

_FEWEST_OF_A_CLASS = 2
# Networks from different seeds disagree where the data is thin. Their mean is steadier.
_MEMBERS = 3
_PARAPHRASES_ONE_IN = 2
_ALIKE = ("weight", "steps", "is_encoded", "is_joined", "extra_rows", "extra_columns")
_BATCH = 256
_UPDATES = 12_000


def fit_network(
    names: tuple[str, ...],
    samples: Iterable[tuple[Floats, Ints]],
    hidden: int,
    penalty: float,
    seed: int,
    emphasis: Callable[[Floats], Floats] | None = None,
) -> Network:
    """`emphasis` gives the weight of true samples, from their features. False ones weigh 1."""
    features, labels = map(np.concatenate, zip(*samples, strict=True))
    features, labels = features[labels != UNSURE], labels[labels != UNSURE]
    features, labels = _with_paraphrases(names, features, labels, seed)
    if np.bincount(labels, minlength=2).min() < _FEWEST_OF_A_CLASS:
        raise InvalidInput("the collections are too small to train on; build larger ones")
    weights = np.where(labels, emphasis(features) if emphasis else 1, 1)
    mean, spread = features.mean(axis=0), np.maximum(features.std(axis=0), 0.02)
    epochs = int(np.clip(_UPDATES * _BATCH // len(labels), 5, 200))
    members = [
        MLPClassifier(
            (hidden,),
            alpha=penalty,
            batch_size=min(_BATCH, len(labels)),
            learning_rate_init=0.002,
            max_iter=epochs,
            n_iter_no_change=epochs,
            random_state=seed + number,
        )
        for number in range(_MEMBERS)
    ]
    with warnings.catch_warnings():
        # The number of epochs is fixed on purpose.
        warnings.simplefilter("ignore", ConvergenceWarning)
        for member in members:
            member.fit((features - mean) / spread, labels, sample_weight=weights)

    # Side by side, the members are one wider network. The scaling folds into its first layer.
    first = np.hstack([member.coefs_[0] for member in members]) / spread[:, None]
    biases = np.concatenate([member.intercepts_[0] for member in members]) - mean @ first
    last = np.vstack([member.coefs_[1] for member in members]) / _MEMBERS
    last_bias = np.mean([member.intercepts_[1] for member in members], axis=0)
    return Network(features=names, layers=[_layer(first, biases), _layer(last, last_bias)])


def _with_paraphrases(
    names: tuple[str, ...], features: Floats, labels: Ints, seed: int
) -> tuple[Floats, Ints]:
    """Adds true samples that lie between a translation and a copy of the same size.

    Parallel text has no paraphrases. To the lexicon a thorough one looks like a translation, and
    a light one almost like a copy.
    """
    same = names.index("same_language")
    translations = features[(labels == 1) & (features[:, same] == 0)][::_PARAPHRASES_ONE_IN]
    copies = features[(labels == 1) & (features[:, same] == 1)]
    if not len(copies) or not len(translations):
        return features, labels
    alike = [names.index(name) for name in _ALIKE if name in names]
    nearest = pairwise_distances_argmin(translations[:, alike], copies[:, alike])
    share = np.random.default_rng(seed).uniform(0, 0.8, (len(translations), 1)).astype("f4")
    extra = translations + share * (copies[nearest] - translations)
    extra[:, alike], extra[:, same] = translations[:, alike], 1
    return np.concatenate([features, extra]), np.append(labels, np.ones(len(extra), labels.dtype))


def _layer(weights: Floats, biases: Floats) -> Layer:
    return Layer(
        weights=weights.astype(float).round(5).tolist(),
        biases=biases.astype(float).round(5).tolist(),
    )
