"""Classification: from candidates to the passages that truly correspond.

A *cell* is a sentence of the submission beside one of a source, and a *link* is a cell whose
sentences share content. The lexicon scores each cell by itself and then among its neighbours.
Links that lie together are a passage, and the encoder reads only what is then still in doubt.
"""

from collections.abc import Callable, Sequence

from crosstrace.documents import Candidate, Part, Run
from crosstrace.models.classifier import Classifier, Effort
from crosstrace.models.lexicon import Lexicon
from crosstrace.sources import Sources
from crosstrace.stages.classification.answers import reworded_answers
from crosstrace.stages.classification.context import in_context
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.judgement import judge
from crosstrace.stages.classification.passages import separated
from crosstrace.stages.classification.review import Encode, Review
from crosstrace.stages.classification.runs import run_of, with_copies
from crosstrace.text.span import Span


def classify(
    part: Part,
    read: Callable[[Span], str],
    candidates: Sequence[Candidate],
    sources: Sources,
    lexicon: Lexicon,
    classifier: Classifier,
    effort: Effort,
    encode: Encode,
) -> list[Run]:
    """`read` gives the submission's text for any span within the part."""
    thresholds = classifier.thresholds
    grid = Grid(part, {candidate.source for candidate in candidates}, sources, lexicon)
    grid.explore(grid.first_cells(candidates), classifier.cell.log_odds, effort.promising)
    log_odds = in_context(grid, classifier.contexts)
    verdict = judge(grid, log_odds, Review(grid, read, sources, encode), classifier, effort)
    runs = [
        run_of(grid, piece, probability)
        for passage, probability in verdict
        if probability >= thresholds.accepted
        for piece in separated(grid, passage, verdict.log_odds)
    ]
    runs += reworded_answers(grid, part, log_odds, sources, thresholds)
    return with_copies(runs, grid, part.span, read, sources, thresholds)
