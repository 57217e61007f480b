"""The papers' methods, embedded and at a gateway."""

import json

import pytest
import tantivy
from sqlalchemy import func, select

from crosstrace import Client, Label, Library, Settings, compare
from crosstrace.errors import Conflict, ModelUnavailable
from crosstrace.folder import LibraryFolder
from crosstrace.indexes.protocol import INDEXED, space
from crosstrace.methods import OWN_INDEX, Methods
from crosstrace.models.loader import FINGERPRINT, Models
from crosstrace.store import schema
from crosstrace_services.wiring import cluster_catalogue
from servers import Caller, eventually
from topics import TOPICS, document, essay, innocent, source, write

pytestmark = pytest.mark.usefixtures("paper_models")
each_method = pytest.mark.parametrize("name", OWN_INDEX)
OWN_TABLES = schema.translations, schema.analyses, schema.analysed_parts


def rows(database, ids=None):
    """In the translation cache and in the methods' own tables."""
    with database.reading() as connection:
        if ids is None:
            return [connection.scalar(select(func.count()).select_from(t)) for t in OWN_TABLES]
        chosen = select(func.count()).where(schema.documents.c.id.in_(ids))
        return [connection.scalar(chosen.join_from(schema.documents, t)) for t in OWN_TABLES[:2]]


def found(report):
    return [match.source.name for match in report.matches]


@pytest.mark.parametrize("name", ["translate-first", "simulated-embeddings"])
@pytest.mark.parametrize(("ours", "theirs"), [("en", "es"), ("de", "en")])
def test_a_translation_is_found_and_innocent_text_on_its_topic_is_not(methods, name, ours, theirs):
    text, original = essay("glaciers", ours), document(source("glaciers", theirs))
    [match] = compare(document(text), original, method=name).matches
    assert match.kind == "translation"
    assert match.submission.text in source("glaciers", ours)
    assert not compare(document(innocent("glaciers", ours)), original, method=name).matches


def test_fingerprints_need_twenty_chunks():
    words = source("bees", "en").split()
    for count, matches in (23, 0), (24, 1):
        ours = document(" ".join(words[:count]) + ". " + innocent("sleep", "en"))
        report = compare(ours, document(source("bees", "en")), method="fingerprints")
        assert len(report.matches) == matches


def test_the_neighbours_of_friend_are_its_translations(cli):
    nearest = set(cli("neighbours", "Friend").stdout.split())
    assert nearest & {"freund", "freundin"}
    assert nearest & {"amigo", "amiga"}


@each_method
def test_the_index_is_built_on_first_use_and_follows_the_library(name, source_folder, tmp_path):
    told, ours = [], write(tmp_path / "essay.txt", essay("bees", "en"))
    with Library(tmp_path / "l", method=name, progress=lambda *a: told.append(a)) as library:
        library.add(source_folder)
        report = library.check(ours)
        assert (found(report), report.matches[0].kind) == (["bees.txt"], "verbatim")
        assert (report.searched.method, report.complete) == (name, True)
        assert not any("LaBSE" in model for model in report.searched.models)
        assert (f"Building the index of {name}", 4, 4) in told
        library.remove("bees.txt")
        assert found(library.check(ours)) == []
        library.add(write(tmp_path / "new.txt", source("bees", "en")))
        assert found(library.check(ours)) == ["new.txt"]
        library.reindex()
        assert found(library.check(ours)) == ["new.txt"]


def test_an_erased_source_leaves_every_index_and_the_translations(source_folder, tmp_path):
    folder, ours = tmp_path / "library", write(tmp_path / "essay.txt", essay("bees", "en"))

    def state():
        for name in OWN_INDEX:
            with Library(folder, method=name) as library:
                assert "bees.txt" in found(library.check(ours))
        searcher = tantivy.Index.open(str(folder / "index")).searcher()
        return searcher.num_docs, rows(LibraryFolder(folder, False, FINGERPRINT).store.database)

    with Library(folder) as library:
        library.add(source_folder)
        before = state()
        library.add(write(tmp_path / "eis.txt", source("glaciers", "de")), label=Label(author="x"))
        assert state()[1][0] == 4
        library.privacy.erase("x")
    segments = json.loads((folder / "index" / "meta.json").read_bytes())["segments"]
    assert not any(segment.get("deletes") for segment in segments)
    assert state() == before


@each_method
def test_a_language_that_the_method_cannot_read_never_looks_clean(name, tmp_path):
    with Library(tmp_path / "library", method=name) as library:
        library.add(write(tmp_path / "en.txt", source("bees", "en")))
        assert not library.check(document(essay("bees", "ru"))).complete
        library.add(write(tmp_path / "ru.txt", source("sleep", "ru")))
        [doubt] = library.check(document(essay("sleep", "en"))).unchecked
        assert "Russian, the language of 1 source" in doubt.detail


@each_method
def test_peers_meet_and_a_template_scores_in_neither(name, tmp_path):
    template, shared = source("printing", "en"), source("sleep", "en")
    for author, topic in ("a", "bees"), ("b", "glaciers"):
        write(tmp_path / "in" / f"{author}.txt", f"{template} {shared}\n\n{source(topic, 'en')}")
    with Library(tmp_path / "library", method=name) as library:
        label = Label(assignment="A")
        library.add(write(tmp_path / "t.txt", template), label=label, template=True)
        for _, report in library.check_each([tmp_path / "in"], label, keep=True):
            assert [m.submission.text for m in report.matches if not m.excluded] == [shared]


def test_a_setting_goes_over_what_was_trained(tmp_path, monkeypatch):
    trained = {"method": "fingerprints", "parameters": {"merge_distance": 7, "gap": 9}}
    monkeypatch.setenv(
        "CROSSTRACE_FINGERPRINTS__TRAINED", str(write(tmp_path / "f", json.dumps(trained)))
    )
    monkeypatch.setenv("CROSSTRACE_FINGERPRINTS__GAP", "50")
    monkeypatch.setenv("CROSSTRACE_TRANSLATE_FIRST__TRAINED", str(tmp_path / "f"))
    methods = Methods(Models(Settings()))
    chosen = methods["fingerprints"].parameters
    assert (chosen.merge_distance, chosen.gap, chosen.matches) == (7, 50, 20)
    with pytest.raises(ModelUnavailable, match="--method translate-first"):
        methods["translate-first"]


def test_trec_names_each_subdocument_by_its_place_in_the_original(cli, tmp_path):
    text = f"Kurz.\r\n\r\n{source('glaciers', 'de')}\r\n"
    lines = cli("export", "trec", write(tmp_path / "a <b>.txt", text)).stdout.splitlines()
    assert lines[:2] == ["<DOC>", f"<DOCNO>a%20%3Cb%3E.txt:9:{len(text) - 11}</DOCNO>"]
    assert ("temperature" in lines[2], lines[3:]) == (True, ["</DOC>"])


def test_an_admin_enables_a_method_and_checks_wait_for_its_index(admin, place, tmp_path):
    reviewer, ours = (
        admin.colleague("review"),
        write(tmp_path / "essay.txt", essay("glaciers", "en")),
    )
    [spanish] = admin.client.add(write(tmp_path / "es.txt", source("glaciers", "es")))
    states = {each.name: each for each in admin.client.methods.all()}
    assert states["default"].is_enabled
    assert reviewer.http.put("/v1/methods/fingerprints").status_code == 403
    for name in OWN_INDEX:
        client = Client(place[0], reviewer.token, method=name)
        assert (states[name].sources_left, states[name].estimated_seconds > 0) == (5, True)
        with pytest.raises(Conflict, match="enable"):
            client.check(ours)
        admin.client.methods.enable(name)
        report = client.check(ours, keep=True)
        assert (report.searched.method, report.complete) == (name, True)
        assert {"glaciers.txt", "es.txt"} & set(found(report))
        assert found(client.compare(ours, write(tmp_path / "s.txt", source("glaciers", "en"))))
        admin.client.add(
            write(tmp_path / f"{name}.txt", source("bees", "en") + innocent("bees", "en") + name)
        )
        assert f"{name}.txt" in found(
            client.check(write(tmp_path / "b.txt", source("bees", "en") + innocent("bees", "en")))
        )
        admin.client.remove(f"{name}.txt")
    assert rows(place[1], [spanish.id]) == [4, 3]
    admin.client.remove("es.txt")
    assert rows(place[1], [spanish.id]) == [0, 0]
    admin.client.methods.disable("fingerprints")
    assert [each.name for each in admin.client.methods.all() if not each.is_enabled] == [
        "fingerprints"
    ]
    assert all(job["kind"] in ("source", "check", "comparison") for job in admin.client.jobs())


@pytest.mark.long
def test_a_removed_source_leaves_every_index_of_a_cluster(cluster, cluster_place, methods, cli):
    caller = Caller(*cluster_place)
    ids = [caller.send("sources", source(topic, "en"), topic, author="x") for topic in TOPICS]
    remote = {"CROSSTRACE_URL": cluster.url, "CROSSTRACE_API_KEY": caller.token}
    assert "--yes" in cli("methods", "enable", "fingerprints", **remote).stderr
    for name in OWN_INDEX:
        caller.client.methods.enable(name)
    index = cluster_catalogue(cluster.settings).searching(caller.tenant)[0]

    def counts():
        spaces = ((role, methods[name].analysis) for name in OWN_INDEX for role in INDEXED)
        return [index.count(space(caller.tenant, *each)) for each in spaces]

    eventually(lambda: counts() == [4, 0, 16, 0, 16, 0])
    caller.client.remove(ids[0])
    eventually(lambda: counts() == [3, 0, 12, 0, 12, 0])
    caller.client.privacy.erase("x")
    eventually(lambda: not any(counts()))
