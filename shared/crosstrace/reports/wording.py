"""The words in which every format speaks of a report. None says who took what from whom."""

from crosstrace.documents import Relation
from crosstrace.layout import Flag, FlagKind, Unchecked, name_pages
from crosstrace.reports.report import Match, Passage, Report, SourcePassage
from crosstrace.text.languages import language_name

KINDS = {"verbatim": "Same words", "paraphrase": "Reworded", "translation": "Translated"}
RELATIONS: dict[Relation, str] = {
    "reference": "Library source",
    "template": "Assignment template",
    "peer": "Another submission",
    "draft": "The author's draft in this assignment",
    "own": "The author's own work, outside this assignment",
}
REASONS = {
    "template": "Assignment template",
    "quotation": "Quotation",
    "bibliography": "Bibliography",
    "own_draft": "The author's own draft",
    "stock": "Stock wording that many library sources have",
    "small": "Small match",
    "reviewer": "Set aside by a reviewer",
}
FLAGS: dict[FlagKind, str] = {
    "lookalike_letters": "Look-alike letters",
    "zero_width_characters": "Zero-width characters",
    "hidden_characters": "Hidden characters",
    "hidden_text": "Hidden text",
}
MACHINE_TRANSLATION = "Machine translation"
CAUTION = (
    "This report shows where two texts say the same. It does not say who wrote first, "
    "or whether anything wrong was done."
)


def percent(share: float) -> str:
    return f"{share:.1%}"


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def place(placed: Passage | Unchecked | Flag) -> str:
    start, end = placed.span
    pages = [name_pages(placed.pages)] if placed.pages else []
    return ", ".join(
        [*pages, f"characters {start}-{end}"] if end > start else pages or [f"at character {start}"]
    )


def tally(report: Report) -> str:
    excluded = sum(match.excluded is not None for match in report.matches)
    found = counted(len(report.matches) - excluded, "match", "matches")
    return found + f", and {excluded:,} excluded" * bool(excluded)


def standing(match: Match) -> str:
    """Why a match is excluded, or is counted although a rule would exclude it."""
    if match.excluded:
        return f"Excluded: {REASONS[match.excluded]}"
    return f"Counted on request: {REASONS[match.rules[0]]}" if match.rules else ""


def untranslated(report: Report, passage: Passage) -> str:
    """Why a passage lacks the machine translation that was asked for, if it does."""
    lacks = passage.text and passage.language != "en" and not passage.translation
    return (
        f"No machine translation from {language_name(passage.language)}"
        if report.translation_model and lacks
        else ""
    )


def credit(source: SourcePassage) -> list[str]:
    assignment = source.assignment and f"assignment {source.assignment}"
    return [each for each in (source.title, source.author, assignment) if each]


def searched(report: Report) -> str:
    covered = report.searched
    others = f" and {counted(covered.submissions, 'kept submission')}" * bool(covered.submissions)
    sources = counted(covered.sources - covered.submissions, "source")
    return f"{sources}{others} by the {covered.method} method"
