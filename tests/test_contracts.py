"""What every index and every database must do."""

import secrets
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from crosstrace import Label, pipeline
from crosstrace.errors import InvalidInput
from crosstrace.indexes.opensearch_index import OpenSearchIndex, connect
from crosstrace.indexes.protocol import FORBIDDEN, Entry, space
from crosstrace.indexes.tantivy_index import TantivyIndex
from crosstrace.sources import PART_SENTENCES
from crosstrace.store.database import Database
from crosstrace.store.schema import FORMAT_VERSION, metadata
from crosstrace.store.store import Store, identity
from crosstrace.text.span import Span
from servers import new_database
from topics import document, source

A, B = "00000000000000aa", "ffffffffffffffbb"
# More than a statement may have as parameters, or one of OpenSearch's queries as terms.
MANY = [f"{number:016x}" for number in range(1000, 71_000)]
TEXT = "\r\n\x00😀 ".join([source("bees", "es"), source("sleep", "zh")] * 20)


@pytest.fixture(params=["tantivy", "opensearch"])
def index(request, tmp_path):
    if request.param == "tantivy":
        yield TantivyIndex(tmp_path)
        return
    url = request.getfixturevalue("cluster").variables["CROSSTRACE_OPENSEARCH_URL"]
    index = OpenSearchIndex(connect(url), f"test-{secrets.token_hex(4)}")
    index.create(shards=1)
    yield index
    index.drop()


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    if request.param == "sqlite":
        database = Database.sqlite(tmp_path / "odd ?name#.sqlite")
    else:
        database = Database.postgresql(new_database(request.getfixturevalue("cluster")))
    with database.migrating():
        pass
    yield database
    database.close()


@pytest.fixture(scope="module")
def prepared(method):
    return pipeline.prepare(document(TEXT), method)


def entries(*sentences):
    return [Entry(n, np.array(terms, dtype=np.uint32)) for n, terms in enumerate(sentences)]


def found(index, tenant, *terms, limit=10):
    [hits] = index.search(tenant, [dict.fromkeys(terms, 1.0)], limit)
    return [(hit.source, hit.sentence) for hit in hits]


def stored(store, tenant, prepared):
    store.record(tenant, A, prepared.document, "reference", "recorded")
    store.save_parts(tenant, A, prepared.sentences)
    store.publish(tenant, A, identity(tenant, prepared.document, "reference"))
    return store.find(tenant, prepared.document, "reference")


def test_the_sentence_with_more_of_the_terms_comes_first(index):
    index.add("t", [(A, entries([1, 7], [], [8, 9])), (B, entries([1, 2**32 - 1]))])
    assert found(index, "t", 1, 2**32 - 1) == [(B, 0), (A, 0)]
    assert found(index, "t", 5) == found(index, "t") == []


def test_a_score_by_boosts_is_their_sum_and_frequencies_are_the_tenants_own(index):
    index.add("t", [(A, entries([1, 1, 7], [7], [8]))])
    index.add("u", [(B, entries([7]))])
    [hits] = index.search("t", [{1: 2.5, 7: 0.25}], 10, by_boosts=True)
    assert [(hit.sentence, hit.score) for hit in hits] == [(0, 2.75), (1, 0.25)]
    assert index.frequencies("t", [1, 7, 9]) == [1, 2, 0]


@pytest.mark.parametrize("bounds", [{}, {"among": [A]}, {"without": [B]}])
def test_a_forbidden_term_is_in_no_hit(index, bounds):
    index.add("t", [(A, entries([1, 2, 7], [1], [7], [9]))])
    [hits] = index.search("t", [{1: 1.0, 2: 1.0, 7: FORBIDDEN}], 1, **bounds)
    assert [hit.sentence for hit in hits] == [1]


def test_a_removed_source_leaves_every_space_of_its_tenant_and_a_cleared_space_no_other(index):
    spaces = [space("t", "reference"), space("t", "submission", "x"), space("t", "reference", "x")]
    for each in spaces:
        index.add(each, [(A, entries([1])), (B, entries([1]))])
    index.remove("u", [B])
    index.remove("t", [A])
    index.clear(spaces[2])
    assert [found(index, each, 1) for each in spaces] == [[(B, 0)], [(B, 0)], []]


def test_adding_and_removing_twice_change_nothing(index):
    for _ in range(2):
        index.add("t", [(A, entries([1])), (B, entries([2]))])
    assert found(index, "t", 1) == [(A, 0)]
    for _ in range(2):
        index.remove("t", [A])
    assert found(index, "t", 1, 2) == [(B, 0)]
    assert (index.count("t"), index.count("other")) == (1, 0)


def test_sources_are_chosen_before_the_best_hits_are(index):
    index.add("t", [(A, entries([1, 5, 6], [7])), (B, entries(*[[1, 2]] * 50))])
    for chosen in {"among": [A]}, {"without": [B]}:
        [hits] = index.search("t", [{1: 1.0, 2: 1.0}], 3, **chosen)
        assert [(hit.source, hit.sentence) for hit in hits] == [(A, 0)]


def test_another_tenants_better_hits_neither_show_nor_crowd_out(index):
    index.add("theirs", [(B, entries(*[[1, 2]] * 50))])
    index.add("ours", [(A, entries([1, 5, 6]))])
    index.remove("theirs", [A])
    assert found(index, "ours", 1, 2, limit=1) == [(A, 0)]


def test_any_number_of_sources_can_be_named(index):
    index.add("t", [(A, entries([1])), (B, entries([1]))])
    [hits] = index.search("t", [{1: 1.0}], 3, among=[*MANY, A], without=[*MANY, B])
    index.remove("t", [*MANY, A])
    assert ([hit.source for hit in hits], found(index, "t", 1)) == ([A], [(B, 0)])


def test_any_number_of_documents_can_be_named(database, prepared):
    store = Store(database)
    added = stored(store, "t", prepared)
    assert store.sources("t").describe([*MANY, A]) == {A: added}
    assert store.named("t", [*MANY, "essay.txt"]) == [added]
    assert store.named("t", []) == []
    store.mark_swept("t", [*MANY, A], again_at=0)
    assert store.due_for_sweeping(10) == [("t", A, "swept")]


def test_a_database_that_cannot_hold_every_name_is_refused(cluster):
    url = new_database(cluster, "TEMPLATE template0 ENCODING LATIN1")
    with pytest.raises(InvalidInput, match="ENCODING UTF8"), Database.postgresql(url).migrating():
        pass


def test_the_migrations_build_the_schema(database):
    assert database.format_version() == FORMAT_VERSION
    with database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(start=st.integers(0, len(TEXT)), length=st.integers(0, 7000))
def test_any_span_of_a_stored_text_can_be_read(database, prepared, start, length):
    store = Store(database)
    added = store.find("t", prepared.document, "reference") or stored(store, "t", prepared)
    sources = store.sources("t")
    sources.describe([added.id])
    assert sources.text(added.id, Span(start, start + length)) == TEXT[start : start + length]


def test_stored_parts_give_back_every_sentence(database, prepared):
    store = Store(database)
    added, sources = stored(store, "t", prepared), store.sources("t")
    assert sources.describe([added.id]) == {added.id: added}
    for number in prepared.sentences.numbers:
        [part] = sources.parts([(added.id, number // PART_SENTENCES)]).values()
        np.testing.assert_equal(part.sentence(number), prepared.sentences.sentence(number))


def test_a_tenant_can_neither_see_nor_change_anothers_source(database, prepared):
    store = Store(database)
    added = stored(store, "ours", prepared)
    assert store.find("theirs", prepared.document, "reference") is None
    assert store.sources("theirs").describe([added.id]) == {}
    store.remove("theirs", [added.id])
    store.delete("theirs", [added.id])
    assert (store.list_sources("ours"), store.list_sources("theirs")) == ([added], [])


def test_a_source_is_not_searched_until_it_is_published(database, prepared):
    store = Store(database)
    store.record("t", A, prepared.document, "reference", "recorded")
    assert store.sources("t").describe([A]) == {}
    assert store.find("t", prepared.document, "reference") is None
    assert store.totals("t", ["reference"]) == {"reference": (0, 0)}


def test_a_removed_source_cannot_be_brought_back_by_a_late_worker(database, prepared):
    store = Store(database)
    store.record("t", A, prepared.document, "reference", "recorded")
    store.remove("t", [A])
    store.save_parts("t", A, prepared.sentences)
    store.publish("t", A, "identity")
    assert store.sources("t", [A]).describe([A]) == {}
    assert store.due_for_sweeping(10) == [("t", A, "removed")]


def test_writes_inside_one_transaction_fail_together(database, prepared):
    store = Store(database)
    with suppress(KeyError), database.writing():
        stored(store, "t", prepared)
        raise KeyError
    assert store.tenants() == []


def test_two_authors_identical_files_are_two_documents(prepared):
    labels = [Label(), Label(author="None"), Label(author="a"), Label(author="a", assignment="b")]
    sent = [(replace(prepared.document, label=label), key) for label in labels for key in "kl"]
    assert len({identity("t", each, "submission", key) for each, key in sent}) == 5
