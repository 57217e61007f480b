import shutil
import sqlite3
from contextlib import closing

import pytest

from crosstrace import Library, Settings
from crosstrace.errors import (
    Ambiguous,
    DamagedLibrary,
    NewerLibrary,
    NotFound,
    OutdatedIndex,
)
from crosstrace.stages.classification import grid
from crosstrace.stages.classification.features import cell_features
from topics import TOPICS, document, essay, innocent, sentences, source, write

ESSAY = document(essay("bees", "de"))


@pytest.fixture
def own(models, source_folder, tmp_path):
    with Library(tmp_path / "library") as library:
        library.add(source_folder)
        yield library


def matched(library, submission=ESSAY):
    return [match.source.name for match in library.check(submission).matches]


def alter(library, statement):
    library.close()
    with closing(sqlite3.connect(library.path / "library.sqlite")) as database, database:
        database.execute(statement)


def stored_bytes(library):
    return b"".join(path.read_bytes() for path in library.path.rglob("*") if path.is_file())


def test_adding_a_file_again_changes_nothing(own, source_folder):
    before = own.sources()
    assert own.add(source_folder, source_folder) == before * 2
    assert own.sources() == before


def test_a_file_named_twice_in_one_run_is_added_once(own, tmp_path):
    path = write(tmp_path / "new.txt", innocent("bees", "en"))
    assert [outcome.is_new for outcome in own.add_each([path, path])] == [True, False]


def test_bad_files_are_raised_after_the_good_ones_are_added(own, tmp_path):
    good = write(tmp_path / "good.txt", innocent("bees", "en"))
    with pytest.raises(ExceptionGroup) as raised:
        own.add(tmp_path / "missing.txt", good)
    assert [error.code for error in raised.value.exceptions] == ["not_found"]
    assert "good.txt" in [each.name for each in own.sources()]


def test_a_library_inside_the_added_folder_is_not_added_to_itself(models, tmp_path):
    write(tmp_path / "bees.txt", source("bees", "en"))
    write(tmp_path / ".DS_Store", "")
    library = Library(tmp_path / "library")
    assert library.add(tmp_path) == library.add(tmp_path) == library.sources()


def test_every_source_of_a_passage_is_reported(own, tmp_path):
    copies = [write(tmp_path / f"copy-{number}.txt", source("bees", "en")) for number in range(5)]
    own.add(*copies, write(tmp_path / "abejas.txt", source("bees", "es")))
    report = own.check(ESSAY)
    assert len({match.source.name for match in report.matches}) == 7
    assert report.similarity == pytest.approx(len(source("bees", "de")) / len(ESSAY.text.strip()))


def test_a_passage_longer_than_a_part_is_one_match(own, tmp_path):
    pool = [s for topic in TOPICS for s in sentences(topic, "innocent", "en")]
    text = " ".join(f"In year {1000 + n}, {pool[n * 7 % len(pool)]}" for n in range(700))
    own.add(write(tmp_path / "long.txt", text))
    [match] = own.check(document(text)).matches
    assert (match.kind, match.submission.text, match.source.text) == ("verbatim", text, text)


def test_a_text_that_repeats_one_sentence_is_matched_without_trying_every_pair(
    own, tmp_path, monkeypatch
):
    measured = []

    def counting(pool, rows, columns):
        measured.append(len(rows))
        assert sum(measured) < 300 * 1000
        return cell_features(pool, rows, columns)

    monkeypatch.setattr(grid, "cell_features", counting)
    sentence = sentences("bees", "innocent", "en")[0]
    own.add(write(tmp_path / "repeats.txt", f"{sentence} " * 5000))
    assert own.check(document(f"{sentence} " * 300)).similarity > 0.95


def test_a_check_stores_nothing(own):
    own.check(document(essay("bees", "en") + " Zanzibarmarker."))
    assert b"Zanzibarmarker" not in stored_bytes(own)


def test_a_removed_source_is_neither_matched_nor_on_disk(own):
    assert b"beekeeper" in stored_bytes(own)
    own.remove("bees.txt")
    assert matched(own) == []
    assert b"beekeeper" not in stored_bytes(own)


def test_an_ambiguous_name_is_refused_with_the_ids(own, tmp_path):
    [second] = own.add(write(tmp_path / "bees.txt", source("bees", "es")))
    with pytest.raises(Ambiguous, match=second.id):
        own.remove("sleep.txt", "bees.txt")
    assert len(own.sources()) == 5
    assert own.remove(second.id) == [second]


def test_an_open_library_sees_what_another_has_added(own, tmp_path):
    submission = document(innocent("sleep", "es"))
    assert matched(own, submission) == []
    Library(own.path).add(write(tmp_path / "new.txt", innocent("sleep", "en")))
    assert matched(own, submission) == ["new.txt"]


def test_a_missing_library_never_reads_as_clean(tmp_path):
    with pytest.raises(NotFound):
        Library(tmp_path / "typo").check(ESSAY)
    assert not (tmp_path / "typo").exists()


def test_a_report_says_when_the_library_was_empty(own):
    own.remove(*(each.name for each in own.sources()))
    assert own.check(ESSAY).searched.sources == 0


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 3] ^= 0xFF
    path.write_bytes(data)


INDEX_DAMAGE = {
    "deleted": lambda index: shutil.rmtree(index),
    "no meta": lambda index: (index / "meta.json").unlink(),
    "bad meta": lambda index: (index / "meta.json").write_text("[]"),
    "no postings": lambda index: next(index.glob("*.idx")).unlink(),
    "emptied": lambda index: next(index.glob("*.term")).write_bytes(b""),
    "flipped": lambda index: flip_a_byte(next(index.glob("*.idx"))),
}


@pytest.mark.parametrize("damage", INDEX_DAMAGE)
def test_a_damaged_index_is_named_and_can_be_rebuilt(own, damage):
    own.close()
    INDEX_DAMAGE[damage](own.path / "index")
    with pytest.raises(DamagedLibrary, match="reindex"):
        own.check(ESSAY)
    own.reindex()
    assert matched(own) == ["bees.txt"]


DATABASE_DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"not a database " * 999),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "edited": lambda path: path.write_bytes(path.read_bytes().replace(b"queen", b"king.")),
}


@pytest.mark.parametrize("damage", DATABASE_DAMAGE)
def test_a_damaged_database_is_named(own, damage):
    own.close()
    DATABASE_DAMAGE[damage](own.path / "library.sqlite")
    with pytest.raises(DamagedLibrary):
        own.check(ESSAY)


def test_missing_parts_are_damage_and_not_fewer_matches(own):
    alter(own, "DELETE FROM parts")
    with pytest.raises(DamagedLibrary):
        own.check(ESSAY)


def test_an_index_from_other_models_is_refused_until_it_is_rebuilt(own):
    alter(own, "UPDATE facts SET value = 'older' WHERE name = 'fingerprint'")
    with pytest.raises(OutdatedIndex):
        own.check(ESSAY)
    own.reindex()
    assert matched(own) == ["bees.txt"]


def test_checks_go_on_during_a_rebuild_and_after_it(own):
    found = [matched(own)]
    Library(own.path, progress=lambda *_: found.append(matched(own))).reindex()
    assert [*found, matched(own)] == [["bees.txt"]] * (len(TOPICS) + 3)


def test_a_rebuild_for_other_settings_that_is_cut_short_serves_neither(own, tmp_path):
    def interrupt(task, done, total):
        if done:
            raise KeyboardInterrupt

    settings = Settings(glossary=write(tmp_path / "terms.csv", "en,de\nhive,Beute"))
    with pytest.raises(KeyboardInterrupt):
        Library(own.path, settings=settings, progress=interrupt).reindex()
    with pytest.raises(OutdatedIndex, match="unfinished"):
        own.check(ESSAY)
    own.reindex()
    assert matched(own) == ["bees.txt"]
    assert [path.name for path in own.path.glob("index*")] == ["index"]


def test_other_users_cannot_read_a_library_in_a_folder_that_is_open_to_them(
    models, source_folder, tmp_path
):
    tmp_path.chmod(0o755)
    Library(tmp_path).add(source_folder)
    open_to_others = [
        p for p in tmp_path.iterdir() if p.stat().st_mode & 0o077 and p.stat().st_size
    ]
    assert open_to_others == []


def test_a_library_from_a_newer_version_is_refused(own):
    alter(own, "UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(NewerLibrary):
        own.sources()
