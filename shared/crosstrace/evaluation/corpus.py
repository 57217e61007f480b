"""Builds a test collection from parallel text, by the recipe of Pereira (2010), chapter 4.

Neighbouring stretches of text are dealt to the sources and to the suspicious documents, so the
innocent text is on the sources' own topics. One seed gives the same cases in any source language.
"""

import random
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from crosstrace.errors import InvalidInput, Unwritable
from crosstrace.evaluation.annotations import Annotation, render_annotations
from crosstrace.evaluation.obfuscation import Obfuscation, Synonyms, obfuscated
from crosstrace.evaluation.parallel import Paragraph, Segment, read_parallel
from crosstrace.text.span import Span

#: Rows of (lowest, highest, share).
Distribution = Sequence[tuple[int, int, float]]

# Tables 4.1 to 4.4.
_SOURCE_SHARE = 348 / 648
_UNUSED_SOURCE_SHARE = 100 / 348
_SOURCES_PER_DOCUMENT: Distribution = ((1, 2, 60), (3, 3, 20), (4, 5, 20))
_PASSAGES_PER_SOURCE: Distribution = ((1, 2, 20), (3, 7, 65), (8, 10, 10), (11, 15, 5))
PEREIRA_LENGTHS: Distribution = ((500, 1500, 30), (1501, 5000, 60), (5001, 15000, 10))

# His documents are 300 KB. In smaller ones the tables would leave hardly any innocent text.
_MOST_INSERTED = 0.5
_DEALT_PARAGRAPHS = 4
# A sentence this long is used only once: its repeat would be an unmarked case.
_REUSED_CHARACTERS = 80
# Cases this close in both texts would be one case.
_APART = 3


@dataclass(frozen=True)
class Recipe:
    languages: tuple[str, ...]
    source_languages: tuple[str, ...]
    #: Insert a source's own words, not a translation.
    verbatim: bool = False
    documents: int = 60
    #: Of a source, and of a suspicious document before its cases.
    sentences: int = 200
    lengths: Distribution = PEREIRA_LENGTHS
    seed: int = 0
    obfuscation: Obfuscation | None = None


@dataclass(frozen=True)
class _Text:
    """Sentences, each with whether it opens a paragraph."""

    sentences: list[tuple[Segment, bool]]

    def has(self, language: str) -> bool:
        return all(language in segment for segment, _ in self.sentences)

    def write(self, language: str) -> tuple[str, list[Span]]:
        space = "" if language in ("zh", "ja") else " "
        pieces: list[str] = []
        spans, length = [], 0
        for segment, opens in self.sentences:
            lead = ("\n\n" if opens else space) if pieces else ""
            pieces += [lead, segment[language]]
            spans.append(Span(length + len(lead), length := length + len(lead + segment[language])))
        return "".join(pieces) + "\n", spans


@dataclass(frozen=True)
class _Source:
    name: str
    language: str
    text: _Text
    spans: list[Span]


def build_corpus(
    files: Sequence[Path], folder: Path, recipe: Recipe, synonyms: Synonyms = lambda *_: []
) -> int:
    """Write `src`, `susp` and `truth` into an empty folder. Returns the number of cases."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidInput(f"{folder} is not an empty folder")
    chance, language_chance = random.Random(recipe.seed), random.Random(recipe.seed)
    source_texts, hosts = _deal(files, recipe, chance)
    try:
        for name in ("src", "susp", "truth"):
            (folder / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Unwritable(f"cannot write into {folder}: {error.strerror}") from error

    sources = []
    for number, text in enumerate(source_texts, 1):
        language = language_chance.choice(list(filter(text.has, recipe.source_languages)))
        written, spans = text.write(language)
        sources.append(_Source(f"source-document{number:05}.txt", language, text, spans))
        (folder / "src" / sources[-1].name).write_bytes(written.encode())
    used = chance.sample(sources, len(sources) - int(len(sources) * _UNUSED_SOURCE_SHARE))

    chance.shuffle(hosts)
    total = 0
    for number in range(recipe.documents):
        host, name = hosts[number % len(hosts)], f"suspicious-document{number + 1:05}"
        language = language_chance.choice(list(filter(host.has, recipe.languages)))
        fitting = [
            source
            for source in used
            if source.text.has(language) and (source.language == language) == recipe.verbatim
        ]
        passages = _passages(host, language, fitting, recipe, chance) if number % 3 else []
        written, cases = _insert(f"{name}.txt", host, language, passages, recipe, synonyms, chance)
        (folder / "susp" / f"{name}.txt").write_bytes(written.encode())
        truth = render_annotations(f"{name}.txt", "plagiarism", cases)
        (folder / "truth" / f"{name}.xml").write_bytes(truth.encode())
        total += len(cases)
    return total


def _deal(
    files: Sequence[Path], recipe: Recipe, chance: random.Random
) -> tuple[list[_Text], list[_Text]]:
    """The sources' texts, and the innocent texts."""
    sources, hosts = [], []
    seen: set[str] = set()

    def is_first(segment: Segment) -> bool:
        long = {sentence for sentence in segment.values() if len(sentence) >= _REUSED_CHARACTERS}
        first = seen.isdisjoint(long)
        seen.update(long)
        return first

    for path in files:
        piles: tuple[list[Paragraph], list[Paragraph]] = [], []
        for document in read_parallel(path):
            paragraphs = [list(filter(is_first, paragraph)) for paragraph in document]
            for start in range(0, len(paragraphs), _DEALT_PARAGRAPHS):
                is_innocent = chance.random() > _SOURCE_SHARE
                piles[is_innocent].extend(paragraphs[start : start + _DEALT_PARAGRAPHS])
        sources += _texts(piles[0], recipe.sentences, recipe.source_languages)
        hosts += _texts(piles[1], recipe.sentences, recipe.languages)
    for texts, languages in (sources, recipe.source_languages), (hosts, recipe.languages):
        if not texts:
            raise InvalidInput(f"the files have too little text in {', '.join(languages)}")
    return sources, hosts


def _texts(paragraphs: list[Paragraph], size: int, languages: Sequence[str]) -> list[_Text]:
    sentences = [(s, at == 0) for paragraph in paragraphs for at, s in enumerate(paragraph)]
    # What is left over joins the last text, so that none is too short to check.
    starts = range(0, max(len(sentences) - size // 2, min(len(sentences), 1)), size)
    ends = [*starts[1:], len(sentences)]
    texts = [_Text(sentences[start:end]) for start, end in zip(starts, ends, strict=False)]
    return [text for text in texts if any(map(text.has, languages))]


def _draw(distribution: Distribution, chance: random.Random) -> int:
    [(lowest, highest, _)] = chance.choices(distribution, [row[2] for row in distribution])
    return chance.randint(lowest, highest)


def _passages(
    host: _Text, language: str, sources: list[_Source], recipe: Recipe, chance: random.Random
) -> list[tuple[_Source, Span]]:
    """Each as a range of a source's sentences."""
    room = _MOST_INSERTED * sum(len(segment[language]) for segment, _ in host.sentences)
    chosen = chance.sample(sources, min(_draw(_SOURCES_PER_DOCUMENT, chance), len(sources)))
    wanted = [each for each in chosen for _ in range(_draw(_PASSAGES_PER_SOURCE, chance))]
    chance.shuffle(wanted)
    passages: list[tuple[_Source, Span]] = []
    for source in wanted:
        ends = [0, *accumulate(len(segment[language]) for segment, _ in source.text.sentences)]
        length = min(max(_draw(recipe.lengths, chance), 1), ends[-1])
        if room <= 0:
            break
        start = chance.randrange(bisect_right(ends, ends[-1] - length))
        passage = Span(start, max(bisect_left(ends, ends[start] + length), start + 1))
        if recipe.obfuscation == Obfuscation.single:
            start = max(range(*passage), key=lambda at: ends[at + 1] - ends[at])
            passage = Span(start, start + 1)
        if all(passage.distance(span) >= _APART for other, span in passages if other is source):
            passages.append((source, passage))
            room -= length
    return passages[: len(host.sentences)]


def _insert(
    name: str,
    host: _Text,
    language: str,
    passages: list[tuple[_Source, Span]],
    recipe: Recipe,
    synonyms: Synonyms,
    chance: random.Random,
) -> tuple[str, list[Annotation]]:
    blocks = [[passage] for passage in passages]
    if recipe.obfuscation == Obfuscation.interleaved:
        blocks = _two_by_two(passages)
    places = dict(zip(chance.sample(range(len(host.sentences)), len(blocks)), blocks, strict=True))
    sentences: list[tuple[Segment, bool]] = []
    inserted: dict[tuple[str, Span], tuple[_Source, list[int]]] = {}
    for place, sentence in enumerate(host.sentences):
        sentences.append(sentence)
        taken = []
        for source, passage in places.get(place, ()):
            own = [(s[language], opens) for s, opens in source.text.sentences[slice(*passage)]]
            own = obfuscated(own, language, recipe.obfuscation, synonyms, chance)
            taken += [(turn, source, passage, *each) for turn, each in enumerate(own)]
        for turn, source, passage, text, opens in sorted(taken, key=lambda each: each[0]):
            inserted.setdefault((source.name, passage), (source, []))[1].append(len(sentences))
            sentences.append(({language: text}, opens and turn > 0))
    text, spans = _Text(sentences).write(language)
    return text, [
        Annotation(
            submission=name,
            span=spans[numbers[0]].hull(spans[numbers[-1]]),
            source=source.name,
            source_span=source.spans[start].hull(source.spans[end - 1]),
            language=language,
            source_language=source.language,
            obfuscation=recipe.obfuscation
            or ("none" if source.language == language else "translation"),
        )
        for (_, (start, end)), (source, numbers) in inserted.items()
    ]


def _two_by_two(passages: list[tuple[_Source, Span]]) -> list[list[tuple[_Source, Span]]]:
    """Of different sources. Those that find no partner are left out."""
    waiting, blocks = list(passages), []
    while waiting:
        first = waiting.pop()
        if second := next((each for each in waiting if each[0] is not first[0]), None):
            waiting.remove(second)
            blocks.append([first, second])
    return blocks
