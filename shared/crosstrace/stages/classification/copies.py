"""Word n-grams: text that repeats a source word for word, to the word and in any order."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from crosstrace.arrays import Ints, kernel
from crosstrace.documents import Pair
from crosstrace.text.span import Span
from crosstrace.text.view import View, normalise
from crosstrace.text.words import Words, find_words, gram_hashes

# Shorter runs of words are shared by any two texts in one language.
_GRAM = 5
# In repetitive text, following every occurrence of an n-gram would take quadratic time.
_MOST_OCCURRENCES = 16
# Words that an edit may put between two pieces of one copy, on either side.
_LONGEST_EDIT = 6


@dataclass(frozen=True)
class Excerpt:
    """A span of a document, read as words."""

    start: int
    view: View
    words: Words

    @classmethod
    def read(cls, text: str, start: int) -> "Excerpt":
        view = normalise(text)
        return cls(start, view, find_words(view.text))

    @cached_property
    def grams(self) -> list[int]:
        return list(gram_hashes(self.words.hashes, _GRAM).tolist())

    @cached_property
    def places(self) -> dict[int, list[int]]:
        """Where each n-gram begins."""
        places = defaultdict(list)
        for place, gram in enumerate(self.grams):
            places[gram].append(place)
        return places

    def extent(self, words: Span) -> Span:
        """Where a range of words lies in the view."""
        return Span(int(self.words.spans[words.start, 0]), int(self.words.spans[words.end - 1, 1]))

    def original(self, span: Span) -> Span:
        start, end = self.view.original(span)
        return Span(self.start + start, self.start + end)


@dataclass(frozen=True)
class Copy:
    """Exact pieces that lie close together in both texts."""

    extent: Pair
    pieces: tuple[Pair, ...]
    #: The number of words in each piece.
    words: tuple[float, ...]


@kernel
def shares_words(spellings: Ints, others: Ints, count: int) -> bool:
    """Whether two sentences have `count` words in a row alike, or all of the shorter one."""
    ours, theirs = spellings[spellings != 0], others[others != 0]
    count = min(count, len(ours), len(theirs))
    for i in range(len(ours) - count + 1):
        for j in range(len(theirs) - count + 1):
            if _shared_length(ours[i : i + count], theirs[j:]) == count:
                return True
    return False


def find_copies(ours: Excerpt, theirs: Excerpt) -> list[Copy]:
    groups: list[tuple[Pair, list[Pair]]] = []
    for piece in _exact_pieces(ours, theirs):
        if groups and all(
            a.distance(b) <= _LONGEST_EDIT for a, b in zip(groups[-1][0], piece, strict=True)
        ):
            groups[-1] = groups[-1][0].hull(piece), [*groups[-1][1], piece]
        else:
            groups.append((piece, [piece]))
    return [
        Copy(
            _located(extent, ours, theirs),
            tuple(_located(piece, ours, theirs) for piece in pieces),
            tuple(float(ours.words.worth[slice(*piece.submission)].sum()) for piece in pieces),
        )
        for extent, pieces in groups
    ]


def _exact_pieces(ours: Excerpt, theirs: Excerpt) -> Iterator[Pair]:
    """As ranges of words: from left to right, the longest repeat at each place."""
    our_words, their_words = ours.words.hashes, theirs.words.hashes
    shared = ours.places.keys() & theirs.places.keys()
    reached = expected = 0
    for start in sorted(start for gram in shared for start in ours.places[gram]):
        if start < reached:
            continue
        options = []
        for place in theirs.places[ours.grams[start]][:_MOST_OCCURRENCES]:
            length = _shared_length(our_words[start:], their_words[place:])
            options.append((length, -abs(place - expected), place))
        length, _, place = max(options)
        if ours.words.worth[start : start + length].sum() >= _GRAM:
            reached, expected = start + length, place + length
            yield Pair(Span(start, reached), Span(place, expected))


@kernel
def _shared_length(one: Ints, other: Ints) -> int:
    length = 0
    while length < min(len(one), len(other)) and one[length] == other[length]:
        length += 1
    return length


def _located(words: Pair, ours: Excerpt, theirs: Excerpt) -> Pair:
    """Ranges of words as spans of the originals, with the punctuation that both have around."""
    (start, end), (their_start, their_end) = ours.extent(words[0]), theirs.extent(words[1])
    text, their_text = ours.view.text, theirs.view.text
    lead, their_lead = (
        text[max(start - 4, 0) : start],
        their_text[max(their_start - 4, 0) : their_start],
    )
    before = _shared_marks(lead[::-1], their_lead[::-1], ".。!?！？,，")
    after = _shared_marks(text[end : end + 4], their_text[their_end : their_end + 4], "")
    return Pair(
        ours.original(Span(start - before, end + after)),
        theirs.original(Span(their_start - before, their_end + after)),
    )


def _shared_marks(one: str, other: str, foreign: str) -> int:
    count = 0
    for mark, twin in zip(one, other, strict=False):
        if mark != twin or mark.isalnum() or mark.isspace() or mark in foreign:
            break
        count += 1
    return count
