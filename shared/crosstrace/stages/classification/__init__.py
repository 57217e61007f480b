"""Classification: from candidates to the runs of sentences that truly correspond.

The lexicon scores the steps around each candidate, alignment chains them, and the encoder reads
only what is then still in doubt.
"""

from collections.abc import Callable, Sequence

from crosstrace.documents import Candidate, Part, Run
from crosstrace.models.classifier import Classifier
from crosstrace.models.lexicon import Lexicon
from crosstrace.sources import Sources
from crosstrace.stages.classification.grid import Grid
from crosstrace.stages.classification.judgement import judge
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
    encode: Encode,
) -> list[Run]:
    """`read` gives the submission's text for any span within the part."""
    thresholds = classifier.thresholds
    grid = Grid(part, {candidate.source for candidate in candidates}, sources, lexicon)
    grid.explore(grid.first_steps(candidates), classifier.step.log_odds, thresholds.promising)
    alignment, probabilities = judge(grid, Review(grid, read, sources, encode), classifier)
    runs = [
        run_of(grid, chain, probability)
        for chain, probability in zip(alignment.chains, probabilities.tolist(), strict=True)
        if probability >= thresholds.accepted
    ]
    return with_copies(runs, grid, part.span, read, sources, thresholds)
