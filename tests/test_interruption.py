"""`add`, killed or run twice at once, leaves a whole library."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from crosstrace import Library
from crosstrace.indexes.tantivy_index import TantivyIndex
from servers import eventually
from topics import TOPICS, document, essay, innocent, write

# Kills the process just before or after one of the calls that write.
KILLED_ADD = """
import os, pkgutil, sys
owner, name = sys.argv.pop(1).rsplit(".", 1)
when, owner = sys.argv.pop(1), pkgutil.resolve_name(owner)
real = getattr(owner, name)
def dying(*arguments, **keywords):
    if when == "after":
        real(*arguments, **keywords)
    os.kill(os.getpid(), 9)
setattr(owner, name, dying)
from crosstrace_services.cli import main
main()
"""


def assert_whole(path, names):
    with Library(path) as library:
        sources = library.sources()
        assert [each.name for each in sources] == sorted(names)
        assert TantivyIndex(path / "index").count("default") == sum(s.sentences for s in sources)
        report = library.check(document(essay("bees", "de")))
        assert [match.source.name for match in report.matches] == ["bees.txt"]


@pytest.mark.parametrize(
    ("call", "when"),
    [
        ("alembic.op.create_index", "after"),
        ("crosstrace.store.database.Database.migrating", "before"),
        ("crosstrace.store.store.Store.set_fact", "before"),
        ("crosstrace.store.store.write_pieces", "after"),
        ("crosstrace.indexes.tantivy_index.TantivyIndex.add", "before"),
        ("crosstrace.indexes.tantivy_index.TantivyIndex.add", "after"),
        ("crosstrace.store.store.Store.publish", "after"),
    ],
)
def test_a_killed_add_is_finished_by_the_next(models, source_folder, tmp_path, call, when):
    arguments = ["add", source_folder, "--library", tmp_path]
    killed = subprocess.run([sys.executable, "-c", KILLED_ADD, call, when, *arguments])
    assert killed.returncode == -signal.SIGKILL
    Library(tmp_path).add(source_folder)
    assert_whole(tmp_path, [f"{topic}.txt" for topic in TOPICS])


def test_adds_at_the_same_moment_all_succeed(command, source_folder, tmp_path):
    extras = [write(tmp_path / f"more-{topic}.txt", innocent(topic, "en")) for topic in ("bees",)]
    library = tmp_path / "library"
    adds = [
        subprocess.Popen([command, "add", source_folder, *more, "--library", library])
        for more in ([], extras, extras)
    ]
    assert [add.wait(120) for add in adds] == [0, 0, 0]
    assert_whole(library, ["more-bees.txt", *(f"{topic}.txt" for topic in TOPICS)])


@pytest.mark.long
def test_an_add_killed_at_any_moment_is_finished_by_the_next(command, source_folder, tmp_path):
    names = [f"filler-{number}.txt" for number in range(150)]
    for name in names:
        write(tmp_path / "fillers" / name, f"{name}\n\n" + f"{innocent('bees', 'en')}\n\n" * 300)
    arguments = [command, "add", source_folder, tmp_path / "fillers", "--library", tmp_path / "l"]
    for tenths in range(5, 200, 2):
        add = subprocess.Popen(arguments)
        try:
            assert add.wait(tenths / 10) == 0
            break
        except subprocess.TimeoutExpired:
            add.kill()
            add.wait()
    subprocess.run(arguments, check=True)
    assert_whole(tmp_path / "l", [*names, *(f"{topic}.txt" for topic in TOPICS)])


@pytest.fixture
def many_sources(source_folder, tmp_path):
    """So much that other processes take over, before the bad files and the topics' own."""
    for number in range(50):
        write(tmp_path / "many" / f"{number}.txt", f"{innocent('bees', 'en')}\n\n" * 800)
    write(tmp_path / "many" / "short.txt", "Too short.")
    return [tmp_path / "many", source_folder]


def test_a_large_add_loses_nothing_to_its_helpers(models, many_sources, tmp_path):
    script = write(
        tmp_path / "unguarded.py",
        "import sys, crosstrace\n"
        "outcomes = crosstrace.Library(sys.argv[1]).add_each(sys.argv[2:])\n"
        "print([each.error.code for each in outcomes if isinstance(each, crosstrace.Failure)])",
    )
    done = subprocess.run(
        [sys.executable, script, tmp_path / "l", *many_sources],
        env=os.environ | {"CROSSTRACE_THREADS": "2"},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("['too_short']\n", "")
    assert_whole(tmp_path / "l", [f"{name}.txt" for name in (*range(50), *TOPICS)])


def test_the_helpers_of_a_killed_add_end_too(command, many_sources, tmp_path):
    arguments = [command, "add", *many_sources, "--library", tmp_path / "l"]
    add = psutil.Popen(arguments, env=os.environ | {"CROSSTRACE_THREADS": "2"})
    eventually(lambda: len(add.children()) > 2)
    helpers = add.children()
    add.kill()
    add.wait()

    def has_ended(helper):
        try:
            return helper.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(has_ended, helpers)))
