"""Training: each network is fitted on what the ones before it actually find."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from crosstrace.arrays import Floats, Ints
from crosstrace.documents import Candidate, Part, Run
from crosstrace.evaluation.annotations import Annotation
from crosstrace.methods.default import ByLexicon, DefaultMethod
from crosstrace.models.classifier import Classifier, Thresholds
from crosstrace.models.loader import LEXICON_NAME, Models
from crosstrace.models.network import Network
from crosstrace.pipeline import submission_parts
from crosstrace.progress import Progress, silent, tracked
from crosstrace.stages.classification.chains import CHAIN_FEATURES
from crosstrace.stages.classification.features import FEATURE, STEP_FEATURES
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.judgement import (
    Alignment,
    align_grid,
    doubtful_steps,
    judge,
)
from crosstrace.stages.classification.review import REVIEW_FEATURES, Review
from crosstrace.stages.classification.runs import run_of
from crosstrace.stages.merge import merge
from crosstrace.threads import map_in_order
from crosstrace.training import labels
from crosstrace.training.examples import Example, Training, mean_plagdet, read_examples, scores
from crosstrace.training.fitting import fit_network

_In = TypeVar("_In")
_Out = TypeVar("_Out")

_ACCEPTANCE = np.arange(0.3, 0.91, 0.05).round(2).tolist()
# Of thresholds this near the best plagdet, the highest is taken: it accuses the fewest.
_NEAR_BEST = 0.005


@dataclass(frozen=True)
class _Task:
    """One part of an example, and the true steps in it."""

    example: Example
    part: Part
    candidates: list[Candidate]
    true: dict[str, Ints]


@dataclass(frozen=True)
class _Explored:
    task: _Task
    grid: Grid
    review: Review
    first: Alignment
    #: Reuse that the collection does not mark, and that is neither rewarded nor punished.
    unmarked: list[Annotation] = field(default_factory=list)

    def chain_samples(self, alignment: Alignment) -> tuple[Floats, Ints]:
        true = labels.label_chains(self.grid, alignment.chains, self.task.example, self.unmarked)
        return alignment.features, true


def train(
    collections: Sequence[Path],
    models: Models,
    most_pairs: int = 600,
    seed: int = 0,
    progress: Progress = silent,
) -> Training:
    def each(task: str, work: Callable[[_In], _Out], items: Sequence[_In]) -> list[_Out]:
        results = map_in_order(work, items, models.settings.threads)
        return list(tracked(results, len(items), task, progress))

    by_lexicon = ByLexicon(models)

    def read(folder: Path) -> list[Example]:
        return list(read_examples(folder, by_lexicon, most_pairs, seed))

    def retrieve(example: Example) -> list[_Task]:
        return [
            _Task(example, part, by_lexicon.retrieve(part, example.sources.search), {})
            for part in submission_parts(example.submission.sentences)
        ]

    examples = [one for found in each("Reading", read, collections) for one in found]
    held_out = [example for example in examples if example.is_held_out(seed)]
    taught = [example for example in examples if not example.is_held_out(seed)]
    parts = [task for tasks in each("Retrieving", retrieve, taught) for task in tasks]

    labelled = each("Aligning the cases", partial(_label, models=models), parts)
    step = fit_network(
        STEP_FEATURES, (sample for _, sample in labelled), 24, 0.001, seed, _emphasis
    )

    explore = partial(_explore, models=models, step=step)
    explored = each("Scoring sentences", explore, [task for task, _ in labelled])
    chain = fit_network(
        CHAIN_FEATURES, (one.chain_samples(one.first) for one in explored), 12, 0.05, seed
    )

    samples = each("Encoding the doubtful", partial(_review, chain=chain), explored)
    review = fit_network(REVIEW_FEATURES, samples, 8, 0.05, seed, _review_emphasis)
    chain_samples = [one.chain_samples(one.first) for one in explored]
    chain = fit_network(CHAIN_FEATURES, chain_samples, 12, 0.05, seed)
    classifier = Classifier(
        lexicon=LEXICON_NAME, step=step, review=review, chain=chain, thresholds=Thresholds()
    )

    finals = each("Judging", lambda one: judge(one.grid, one.review, classifier)[0], explored)
    for one, final in zip(explored, finals, strict=True):
        features, true = one.chain_samples(final)
        is_encoded = features[:, CHAIN_FEATURES.index("is_encoded")] > 0
        chain_samples.append((features[is_encoded], true[is_encoded]))
    chain = fit_network(CHAIN_FEATURES, chain_samples, 12, 0.05, seed)
    accepted = _fit_acceptance(zip(explored, finals, strict=True), chain)
    fitted = Thresholds(accepted=accepted)
    classifier = classifier.model_copy(update={"chain": chain, "thresholds": fitted})

    found = each(
        "Testing", partial(Example.find, method=DefaultMethod(models, classifier)), held_out
    )
    return Training(classifier, scores(zip(held_out, found, strict=True)))


def _emphasis(features: Floats) -> Floats:
    """One step in fifty is true. But what alignment asks is whether a step *continues a chain*,
    and there a pair of sentences is true more often than not, and a join fairly often.
    """
    is_joined = features[:, [FEATURE["extra_rows"], FEATURE["extra_columns"]]].any(axis=1)
    return np.where(is_joined, 6.0, 25.0)


def _review_emphasis(features: Floats) -> Floats:
    """Most steps among encoded sentences are chance pairings, which no chain would take."""
    return np.full(len(features), 2.5)


def _grid(task: _Task, models: Models, more_sources: Iterable[str] = ()) -> Grid:
    ids = {candidate.source for candidate in task.candidates}.union(more_sources)
    return Grid(task.part, ids, task.example.sources, models.lexicon)


def _label(task: _Task, models: Models) -> tuple[_Task, tuple[Floats, Ints]]:
    boxes = labels.find_boxes(task.example)
    grid = _grid(task, models, (box.source for box in boxes))
    steps = np.concatenate([grid.first_steps(task.candidates), labels.band_steps(grid, boxes)])
    grid.explore(steps, labels.rough_log_odds, Thresholds().promising)
    true = labels.true_steps(grid, boxes)
    return replace(task, true=true), (grid.features, labels.label_steps(grid, true))


def _explore(task: _Task, models: Models, step: Network) -> _Explored:
    grid, example = _grid(task, models), task.example
    grid.explore(grid.first_steps(task.candidates), step.log_odds, Thresholds().promising)
    grid.pool.drop_vectors()
    review = Review(grid, example.submission.document.read, example.sources, models.encode)
    return _Explored(task, grid, review, align_grid(grid, grid.log_odds))


def _review(one: _Explored, chain: Network) -> tuple[Floats, Ints]:
    """Samples for the review network. Also fills `one.unmarked`."""
    grid, chains = one.grid, one.first.chains
    true = one.chain_samples(one.first)[1]
    # A false chain is read however sure it looks: the surer, the likelier it is unmarked reuse.
    probabilities = chain.probabilities(one.first.features)
    probabilities = np.where(true, probabilities, np.minimum(probabilities, 0.5))
    one.review.ask(doubtful_steps(grid, one.first, probabilities, Thresholds()))
    steps, findings = one.review.findings()
    step_labels = labels.label_steps(grid, one.task.true)
    for reused in labels.unmarked_reuse(grid, chains, one.review.cosines(steps, findings), true):
        one.unmarked.append(labels.chain_annotation(grid, reused, one.task.example))
        step_labels[reused] = labels.UNSURE
    return findings, step_labels[steps]


def _fit_acceptance(judged: Iterable[tuple[_Explored, Alignment]], chain: Network) -> float:
    runs: dict[int, tuple[Example, list[Run]]] = {}
    for one, final in judged:
        example = one.task.example
        probabilities = chain.probabilities(final.features).tolist()
        runs.setdefault(id(example), (example, []))[1].extend(
            run_of(one.grid, steps, probability)
            for steps, probability, label in zip(
                final.chains, probabilities, one.chain_samples(final)[1], strict=True
            )
            if probability >= _ACCEPTANCE[0] and label != labels.UNSURE
        )

    def plagdet(least: float) -> float:
        return mean_plagdet(
            (example, merge(run for run in found if run.confidence >= least))
            for example, found in runs.values()
        )

    results = {least: plagdet(least) for least in _ACCEPTANCE}
    best = max(results.values())
    return float(max(least for least, result in results.items() if result >= best - _NEAR_BEST))
