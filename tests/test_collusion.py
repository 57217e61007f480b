"""Kept submissions are sources for one another, alike in an embedded library and at a gateway."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from crosstrace import Decision, Label, Library
from servers import Caller
from topics import innocent, source, write

SHARED = innocent("bees", "en") + " " + innocent("printing", "en")
TRANSLATED = innocent("bees", "de") + " " + innocent("printing", "de")


@pytest.fixture(params=["embedded", "gateway"])
def target(request, source_folder, tmp_path, models):
    if request.param == "gateway":
        target = Caller(*request.getfixturevalue("cluster_place")).client
    else:
        target = Library(tmp_path / "library")
    with target:
        target.add(source_folder)
        yield target


@pytest.fixture
def keep(target, tmp_path):
    def check(text, author, assignment="A1", name=None, keep=True):
        path = write(tmp_path / (author or "nobody") / (name or f"{author}.txt"), text)
        return target.check(path, Label(author=author, assignment=assignment), keep)

    return check


def seen(report):
    return sorted((m.source.name, m.source.relation, m.excluded) for m in report.matches)


def test_a_later_submission_gives_the_earlier_report_a_new_version(target, keep):
    first = keep(SHARED, "s-1")
    assert (first.matches, first.versions) == ((), 1)
    assert seen(keep(SHARED, "s-3", keep=False)) == [("s-1.txt", "peer", None)]
    second = keep(TRANSLATED, "s-2")
    now = target.cases.report(first.id)
    assert (seen(second), seen(now)) == ([("s-1.txt", "peer", None)], [("s-2.txt", "peer", None)])
    assert (now.version, now.matches[0].kind, now.matches[0].source.text) == (
        2,
        "translation",
        TRANSLATED,
    )
    assert target.cases.report(first.id, version=1).matches == ()
    links = {frozenset(link.checks): link for link in target.cases.assignment("A1").links}
    link = links[frozenset((first.id, second.id))]
    assert (link.is_translated, link.shares) == (True, (1, 1))


def test_a_second_draft_still_shows_the_source_that_the_first_copied(target, keep):
    text = f"{SHARED}\n\n{source('sleep', 'en')}"
    first = keep(text, "s-1", name="first.txt")
    second = keep(f"{text} The end.", "s-1", name="second.txt")
    assert seen(second) == [("first.txt", "draft", "own_draft"), ("sleep.txt", "reference", None)]
    assert second.similarity == pytest.approx(first.similarity, abs=0.02)
    assert target.cases.report(first.id).similarity == first.similarity
    elsewhere = keep(text, "s-1", assignment="B2", name="third.txt")
    assert ("first.txt", "own", None) in seen(elsewhere)
    assert elsewhere.similarity == 1


def test_no_author_equals_nobody_and_a_file_never_matches_itself(keep, target):
    for _ in range(2):
        assert keep(SHARED, None, name="a.txt").matches == ()
    assert keep(SHARED, None, name="a.txt", keep=False).matches == ()
    assert seen(keep(SHARED, None, name="b.txt")) == [("a.txt", "peer", None)]
    assert len([each for each in target.sources() if each.role == "submission"]) == 2


def test_an_answer_that_thirty_handed_in_shows_for_all_thirty(target, tmp_path):
    lines = (
        json.dumps({"name": "answer.txt", "author": f"s-{n}", "text": SHARED}) for n in range(30)
    )
    outcomes = target.check_each(
        [write(tmp_path / "all.jsonl", "\n".join(lines))], Label(assignment="A1"), keep=True
    )
    reports = [report for _, report in outcomes]
    assert [(report.similarity, len(report.sources)) for report in reports] == [(1, 29)] * 30


def test_a_shared_template_links_nobody(target, keep, tmp_path):
    target.add(write(tmp_path / "sheet.txt", SHARED), label=Label(assignment="A1"), template=True)
    for topic in "sleep", "glaciers":
        report = keep(f"{SHARED}\n\n{innocent(topic, 'en')}", topic)
        assert (report.similarity, seen(report)) == (0, [("sheet.txt", "template", "template")])
    assert target.cases.assignment("A1").links == []


def test_a_decision_is_stored_and_the_assignment_follows(target, keep):
    first, second = keep(SHARED, "s-1"), keep(SHARED, "s-2")
    assert [check.figures.similarity for check in target.cases.assignment("A1").checks] == [1, 1]
    target.cases.decide(second.id, Decision(source=first.id, note="A joint project"))
    (match,) = target.cases.report(second.id).matches
    assert (match.excluded, match.note) == ("reviewer", "A joint project")
    assert [check.figures.similarity for check in target.cases.assignment("A1").checks] == [1, 0]


def test_an_essay_and_its_translation_at_the_same_moment_each_show_the_other(place):
    for _ in range(4):
        caller = Caller(*place)
        with ThreadPoolExecutor(2) as pool:
            ids = list(
                pool.map(
                    lambda text, c=caller: c.send("checks", text, keep="true"), (SHARED, TRANSLATED)
                )
            )
        assert [caller.ended(id_)["status"] for id_ in ids] == ["succeeded"] * 2
        reports = map(caller.client.report, ids)
        assert [[match.source.id for match in report.matches] for report in reports] == [
            ids[1:],
            ids[:1],
        ]


def test_the_commands_keep_review_and_erase(cli, tmp_path):
    where = "--library", tmp_path / "library"
    for author, text in ("s-1", SHARED), ("s-2", TRANSLATED):
        path = write(tmp_path / f"{author}.txt", text)
        done = cli(
            "check",
            path,
            *where,
            "--keep",
            "--author",
            author,
            "--assignment",
            "A1",
            "--format",
            "json",
        )
    id_ = json.loads(done.stdout)["id"]
    assert "share text, across languages" in cli("assignment", "A1", *where).stdout
    done = cli("exclude", id_, *where, "--rule", "small", "--words", "500")
    assert done.stdout == "s-2.txt: 0.0% similarity, 0 matches, and 1 excluded\n"
    assert "s-1" not in cli("report", id_, *where, "--blind").stdout
    assert cli("hold", id_, *where).returncode == 0
    assert "held: 0 erased, but 1 kept" in cli("erase", "--author", "s-1", *where).stderr
    cli("hold", id_, *where, "--release")
    assert cli("erase", "--author", "s-1", *where).stdout == "Erased 1 document.\n"
    actions = [
        entry["action"] for entry in json.loads(cli("audit", *where, "--format", "json").stdout)
    ]
    assert actions == ["erased", "released", "held", "viewed", "excluded", "viewed"]
