"""What reviewers decide about matches. It changes the similarity without a new check."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from crosstrace.reports.report import Match, Report, Rule
from crosstrace.text.view import normal_text
from crosstrace.text.words import count_words


class Decision(BaseModel, frozen=True, extra="forbid"):
    """On one match, all matches of one source, or one rule. Stored as JSON."""

    match: Annotated[str | None, Field(pattern=r"^[0-9a-f]{16}-\d{1,9}$")] = None
    source: Annotated[str | None, Field(pattern=r"^[0-9a-f]{16}$")] = None
    rule: Rule | None = None
    excluded: bool = True
    note: Annotated[str | None, Field(max_length=2000, pattern=r"^[^\x00]*$")] = None
    words: Annotated[int | None, Field(ge=0, le=10_000, description="For the rule `small`.")] = None

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if [self.match, self.source, self.rule].count(None) != 2:
            raise ValueError("name one of match, source and rule")
        if self.words is not None and self.rule != "small":
            raise ValueError("words belongs to the rule small")
        return self

    @property
    def subject(self) -> str:
        """In words, without the note."""
        named = self.model_dump(exclude_none=True, exclude={"excluded", "note"})
        return ", ".join(f"{name} {value}" for name, value in named.items())

    @property
    def source_id(self) -> str | None:
        return self.match.partition("-")[0] if self.match else self.source


def decided(report: Report, decisions: Sequence[Decision]) -> Report:
    """A later decision overrides an earlier one."""
    for decision in decisions:
        before = report
        if decision.rule:
            off = tuple(rule for rule in report.rules_off if rule != decision.rule)
            words = report.small_words if decision.words is None else decision.words
            report = replace(
                report,
                rules_off=off + (decision.rule,) * (not decision.excluded),
                small_words=words,
            )
        report = replace(
            report, matches=tuple(_changed(m, decision, before, report) for m in report.matches)
        )
    return report


def ruled(match: Match, small_words: int, off: Collection[Rule] = ()) -> Match:
    """As the rules alone would have it."""
    rules: tuple[Rule, ...] = tuple(rule for rule in match.rules if rule != "small")
    # Most matches show enough words at once, which saves reading all of them.
    samples = match.submission.text[: 30 * small_words], match.submission.text
    if all(count_words(normal_text(sample)) < small_words for sample in samples):
        rules += ("small",)
    return replace(match, rules=rules, excluded=next((r for r in rules if r not in off), None))


def _changed(match: Match, decision: Decision, before: Report, after: Report) -> Match:
    if decision.rule:
        # A rule leaves alone what a reviewer has decided against the rules.
        was, now = (ruled(match, each.small_words, each.rules_off) for each in (before, after))
        return now if match.excluded == was.excluded else replace(match, rules=now.rules)
    if decision.match != match.id and decision.source != match.source.id:
        return match
    if decision.excluded:
        return replace(match, excluded="reviewer", note=decision.note)
    # Taking back a source that was set aside leaves its quotations what they were.
    if decision.source and match.excluded == "reviewer":
        return replace(ruled(match, after.small_words, after.rules_off), note=decision.note)
    return replace(match, excluded=None, note=decision.note)
