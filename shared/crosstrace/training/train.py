"""Training: each network is fitted on what the ones before it actually find."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np

from crosstrace.arrays import Flags, Floats, Ints
from crosstrace.documents import Candidate, Part
from crosstrace.evaluation.annotations import Annotation
from crosstrace.evaluation.measures import meet
from crosstrace.methods.default import ByLexicon, DefaultMethod
from crosstrace.models.classifier import THOROUGH, Classifier, Effort, Thresholds
from crosstrace.models.loader import LEXICON_NAME, Models
from crosstrace.models.network import Network
from crosstrace.pipeline import submission_parts
from crosstrace.progress import Progress, silent, tracked
from crosstrace.stages.classification.context import CONTEXT_FEATURES, context_features, in_context
from crosstrace.stages.classification.doubts import settle
from crosstrace.stages.classification.evidence import PASSAGE_FEATURES
from crosstrace.stages.classification.features import CELL_FEATURES
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.judgement import gather, judge, weigh
from crosstrace.stages.classification.passages import Passage
from crosstrace.stages.classification.review import REVIEW_FEATURES, Encode, Review
from crosstrace.threads import map_in_order
from crosstrace.training import labels
from crosstrace.training.calibration import fit_calibration
from crosstrace.training.examples import Example, Training, read_examples, scores
from crosstrace.training.fitting import fit_network

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_Samples = tuple[Floats, Ints]

_CONTEXT_ROUNDS = 2
_DEFAULT = Effort()
# The encoder is most of the time that training takes, so only some parts are read thoroughly.
_THOROUGH_ONE_IN = 4


@dataclass(frozen=True)
class _Task:
    """One part of an example."""

    example: Example
    part: Part
    candidates: list[Candidate]
    boxes: list[labels.Box]
    links: labels.Links = field(default_factory=set)


@dataclass(frozen=True)
class _Explored:
    example: Example
    grid: Grid
    true: Ints
    efforts: tuple[Effort, ...]
    #: Reuse that the collection does not mark, and that is neither rewarded nor punished.
    unmarked: list[Annotation] = field(default_factory=list)

    def review(self, encode: Encode) -> Review:
        return Review(
            self.grid, self.example.submission.document.read, self.example.sources, encode
        )

    def set_unmarked_aside(self, passages: list[Passage], review: Review) -> None:
        true = labels.label_passages(self.grid, passages, self.example)
        for passage, label in zip(passages, true, strict=True):
            if not label and (links := labels.unmarked_links(self.grid, passage, review)):
                self.unmarked.append(labels.annotation(self.grid, passage, self.example))
                self.true[links] = np.where(self.true[links] == 1, 1, labels.UNSURE)

    def samples(self, passages: list[Passage], features: Floats) -> _Samples:
        true = labels.label_passages(self.grid, passages, self.example)
        found = [labels.annotation(self.grid, passage, self.example) for passage in passages]
        doubted = dict(meet(found, self.unmarked))
        true[
            [not label and bool(doubted[each]) for each, label in zip(found, true, strict=True)]
        ] = labels.UNSURE
        return features, true


def train(
    collections: Sequence[Path],
    models: Models,
    most_pairs: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> Training:
    def each(task: str, work: Callable[[_In], _Out], items: Sequence[_In]) -> list[_Out]:
        results = map_in_order(work, items, models.settings.threads)
        return list(tracked(results, len(items), task, progress))

    def read(folder: Path) -> list[Example]:
        return list(read_examples(folder, ByLexicon(models), most_pairs, seed))

    examples = [one for found in each("Reading", read, collections) for one in found]
    taught = [example for example in examples if not example.is_held_out(seed)]
    tasks = [t for own in each("Retrieving", partial(_tasks, models=models), taught) for t in own]

    samples = each("Aligning the cases", partial(_label, models=models), tasks)
    cell = fit_network(CELL_FEATURES, samples, 24, 0.001, seed, _is_plainly_false)
    explore = partial(_explore, models=models, cell=cell)
    explored = each("Scoring sentences", explore, list(enumerate(tasks)))

    encode = remembering(models.encode)

    def unread(one: _Explored, log_odds: Floats) -> _Samples:
        return one.samples(*gather(one.grid, log_odds, one.review(encode), one.efforts[-1]))

    def fit_passages(samples: Iterable[_Samples], members: int = 3) -> Network:
        return fit_network(PASSAGE_FEATURES, samples, 12, 0.5, seed, members=members)

    # The first pass only finds the unmarked reuse, so that the second is not taught to doubt it.
    for members in 1, 3:
        contexts: list[Network] = []
        for _ in range(_CONTEXT_ROUNDS):
            samples = each(
                "Reading neighbours", partial(_context_samples, before=contexts), explored
            )
            contexts.append(
                fit_network(CONTEXT_FEATURES, samples, 24, 0.003, seed, _is_plainly_false, members)
            )
        placed = [(one, in_context(one.grid, contexts)) for one in explored]
        passage = fit_passages(each("Finding passages", lambda one: unread(*one), placed), members)
        samples = each("Encoding", partial(_review, network=passage, encode=encode), placed)
    review = fit_network(REVIEW_FEATURES, samples, 24, 0.1, seed)
    first = each("Finding passages", lambda one: unread(*one), placed)
    classifier = Classifier(
        lexicon=LEXICON_NAME,
        cell=cell,
        contexts=tuple(contexts),
        review=review,
        passage=fit_passages(first),
        thresholds=Thresholds(),
    )
    # What is read depends on the passage network, which has yet to see a passage that was read.
    for members in 3, 9:
        judged = each("Judging", partial(_judged, classifier=classifier, encode=encode), placed)
        passage = fit_passages([*first, *chain.from_iterable(judged)], members)
        classifier = classifier.model_copy(update={"passage": passage})

    held_out = [example for example in examples if example.is_held_out(seed)]
    found = each(
        "Testing", partial(Example.find, method=DefaultMethod(models, classifier)), held_out
    )
    results = list(zip(held_out, found, strict=True))
    calibration = fit_calibration(results)
    return Training(classifier.model_copy(update={"calibration": calibration}), scores(results))


def remembering(encode: Encode) -> Encode:
    known: dict[str, Floats] = {}

    def remembered(texts: Sequence[str]) -> Floats:
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, encode(new), strict=True))
        return np.array([known[text] for text in texts])

    return remembered


def _is_plainly_false(features: Floats) -> Flags:
    return labels.rough_log_odds(features) < -6


def _tasks(example: Example, models: Models) -> list[_Task]:
    boxes, search = labels.find_boxes(example), example.sources.search
    return [
        _Task(example, part, ByLexicon(models).retrieve(part, search), boxes)
        for part in submission_parts(example.submission.sentences)
    ]


def _grid(task: _Task, models: Models, more_sources: Iterable[str] = ()) -> Grid:
    ids = {candidate.source for candidate in task.candidates}.union(more_sources)
    return Grid(task.part, ids, task.example.sources, models.lexicon)


def _label(task: _Task, models: Models) -> _Samples:
    """Also fills `task.links`."""
    grid = _grid(task, models, (box.source for box in task.boxes))
    cells = np.concatenate([grid.first_cells(task.candidates), labels.cells_of(grid, task.boxes)])
    grid.explore(cells, labels.rough_log_odds, 0)
    task.links.update(labels.true_links(grid, task.boxes))
    return grid.features, labels.label_cells(grid, task.boxes, task.links)


def _explore(numbered: tuple[int, _Task], models: Models, cell: Network) -> _Explored:
    number, task = numbered
    efforts = (_DEFAULT,) if number % _THOROUGH_ONE_IN else (_DEFAULT, THOROUGH)
    grid = _grid(task, models)
    grid.explore(grid.first_cells(task.candidates), cell.log_odds, efforts[-1].promising)
    grid.pool.drop_vectors()
    return _Explored(task.example, grid, labels.label_cells(grid, task.boxes, task.links), efforts)


def _context_samples(one: _Explored, before: Sequence[Network]) -> _Samples:
    cells, features = context_features(one.grid, in_context(one.grid, before))
    return features, one.true[cells]


def _review(placed: tuple[_Explored, Floats], network: Network, encode: Encode) -> _Samples:
    """Samples for the review network."""
    one, log_odds = placed
    grid, review, effort = one.grid, one.review(encode), one.efforts[-1]
    verdict = weigh(grid, log_odds, review, network, effort)
    for _ in range(2):
        settle(grid, verdict, log_odds, review, effort)
    # A false passage is read however sure it looks: the surer, the likelier it is unmarked reuse.
    true = labels.label_passages(grid, verdict.passages, one.example)
    sure = [
        p for (p, chance), label in zip(verdict, true, strict=True) if not label and chance > 0.3
    ]
    review.ask(link for passage in sure for pair in passage.pairs[:5] for link in pair)
    cells, findings = review.findings(log_odds)
    one.set_unmarked_aside(verdict.passages, review)
    return findings, one.true[cells]


def _judged(
    placed: tuple[_Explored, Floats], classifier: Classifier, encode: Encode
) -> list[_Samples]:
    """The passages that the encoder has read."""
    (one, log_odds), samples = placed, []
    for effort in one.efforts:
        verdict = judge(one.grid, log_odds, review := one.review(encode), classifier, effort)
        one.set_unmarked_aside(verdict.passages, review)
        features, true = one.samples(verdict.passages, verdict.features)
        is_encoded = features[:, PASSAGE_FEATURES.index("is_encoded")] > 0
        samples.append((features[is_encoded], true[is_encoded]))
    return samples
