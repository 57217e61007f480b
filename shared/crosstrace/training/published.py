"""Fits the papers' methods: the parameters that do not carry over, and Pereira's tree."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from crosstrace.arrays import Flags, Floats
from crosstrace.documents import Candidate, Pair, Part, Run
from crosstrace.errors import InvalidInput
from crosstrace.evaluation.measures import meet
from crosstrace.methods.published import Trained, side_by_side
from crosstrace.methods.translate_first import FEATURES, TranslateFirst, instances
from crosstrace.models.tree import Tree
from crosstrace.pipeline import submission_parts
from crosstrace.progress import Progress, tracked
from crosstrace.threads import map_in_order
from crosstrace.training.examples import Example, Training, mean_plagdet, read_examples, scores

_Grid = Mapping[str, Sequence[float]]
_Retrieved = list[tuple[Example, Part, list[Candidate]]]

_DISTANCES = {"merge_distance": (50, 150, 300, 500, 800, 1200, 2000, 3000)}
#: For each method, the values to try: for retrieval, for classification and for the merge.
_GRIDS: dict[str, tuple[_Grid, _Grid, _Grid]] = {
    "translate-first": ({"idf_threshold": (2.41, 2.0, 1.5, 1.0)}, {}, _DISTANCES),
    "simulated-embeddings": (
        {"word_similarity": (0.97, 0.85)},
        {"containment": (0.45, 0.4, 0.35, 0.3)},
        {
            "sentence_distance": (250, 500),
            "shortest_passage": (100, 140, 180, 220, 280),
            "merge_distance": (500, 1500, 3000),
        },
    ),
    "fingerprints": ({}, {}, _DISTANCES),
}
# The score threshold loses this share of the true pairs that retrieval has found.
_LOST_BY_SCORE = 0.01
_SMALLEST_LEAF, _PRUNING = 5, 0.0005


def train_published(
    collections: Sequence[Path], method: Any, most_pairs: int, seed: int, progress: Progress
) -> Training:
    threads, grids = method.models.settings.threads, _GRIDS[method.name]
    examples = [
        example
        for folder in tracked(collections, len(collections), "Reading", progress)
        for example in read_examples(folder, method, most_pairs, seed, threads)
    ]
    taught = [example for example in examples if not example.is_held_out(seed)]
    trials = tracked(_trials(method, taught, grids, seed), _count(grids), "Fitting", progress)
    _, best = max(trials, key=lambda trial: trial[0])
    names = [name for grid in grids for name in grid] + ["score_threshold"] * bool(best.tree)
    fitted = {name: getattr(best.parameters, name) for name in names}
    held_out = ((each, each.find(best)) for each in examples if each.is_held_out(seed))
    return Training(
        Trained(method=method.name, parameters=fitted, tree=best.tree), scores(held_out)
    )


def labelled_instances(retrieved: _Retrieved) -> tuple[Floats, Flags]:
    """Pereira's features of each candidate, and whether a case has both its sides."""
    rows, labels = [instances([])], []
    for example, part, candidates in retrieved:
        sides = list(side_by_side(part, candidates, example.sources))
        found = [example.annotation(c.source, Pair(a.span, b.span)) for c, a, b in sides]
        met = dict(meet(found, example.cases))
        rows.append(instances(sides))
        labels += [bool(met[each]) for each in found]
    return np.concatenate(rows), np.array(labels, dtype=bool)


def retrieve_all(method: Any, examples: Iterable[Example]) -> _Retrieved:
    parts = [(e, part) for e in examples for part in submission_parts(e.submission.sentences)]

    def retrieve(placed: tuple[Example, Part]) -> tuple[Example, Part, list[Candidate]]:
        return *placed, method.retrieve(placed[1], placed[0].sources.search)

    return list(map_in_order(retrieve, parts, method.models.settings.threads))


def _trials(
    method: Any, examples: list[Example], grids: Sequence[_Grid], seed: int
) -> Iterator[tuple[float, Any]]:
    """Each combination with its plagdet. A stage runs again only when its own values change."""
    for retriever in _variants(method, grids[0]):
        if isinstance(retriever, TranslateFirst):
            retriever = _with_tree(retriever, examples, seed)
        retrieved = retrieve_all(retriever, examples)
        for classifier in _variants(retriever, grids[1]):
            runs: dict[Example, list[Run]] = {example: [] for example in examples}
            for example, part, candidates in retrieved:
                read = example.submission.document.read
                runs[example] += classifier.classify(part, read, candidates, example.sources)
            for merger in _variants(classifier, grids[2]):
                merged = (
                    (
                        e,
                        merger.merge(
                            runs[e], len(e.submission.document.text), e.sources.search.is_pair
                        ),
                    )
                    for e in runs
                )
                yield mean_plagdet(merged), merger


def _variants(method: Any, grid: _Grid) -> Iterator[Any]:
    for values in product(*grid.values()):
        yield method.changed(**dict(zip(grid, values, strict=True)))


def _count(grids: Sequence[_Grid]) -> int:
    return int(np.prod([len(values) for grid in grids for values in grid.values()]))


def _with_tree(method: TranslateFirst, examples: list[Example], seed: int) -> TranslateFirst:
    features, labels = labelled_instances(retrieve_all(method.changed(score_threshold=0), examples))
    if labels.all() or not labels.any():
        raise InvalidInput("the collections are too small to train on; build larger ones")
    score = features[:, FEATURES.index("score")]
    least = np.floor(100 * float(np.quantile(score[labels], _LOST_BY_SCORE))) / 100
    model = DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=_SMALLEST_LEAF, ccp_alpha=_PRUNING, random_state=seed
    )
    nodes = model.fit(features[score >= least], labels[score >= least]).tree_
    tree = Tree(
        features=FEATURES,
        feature=nodes.feature.tolist(),
        threshold=nodes.threshold.round(5).tolist(),
        left=nodes.children_left.tolist(),
        right=nodes.children_right.tolist(),
        probability=nodes.value[:, 0, -1].round(4).tolist(),
    )
    return replace(method.changed(score_threshold=float(least)), tree=tree)
