"""Keeps the index of a method that has its own in step with a tenant's sources.

A source is added to it after it has become searchable, and a check waits until none is lacking.
It leaves every index at once.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from sqlalchemy import delete, insert, select

from crosstrace import pipeline
from crosstrace.documents import Outline, Part, Role
from crosstrace.errors import SourceRemoved
from crosstrace.indexes.protocol import INDEXED, Entry, Index, require_entries, space
from crosstrace.layout import Unchecked
from crosstrace.methods import Method
from crosstrace.progress import Progress, tracked
from crosstrace.reports.wording import counted
from crosstrace.stages.indexing import own_entries
from crosstrace.stages.language_id import identify_languages
from crosstrace.stages.neural_translation import Translations
from crosstrace.store.analyses import AnalysedSources, Analyses
from crosstrace.store.schema import enabled_methods
from crosstrace.store.store import Store
from crosstrace.text.languages import MATCHABLE, language_name
from crosstrace.text.span import Span
from crosstrace.threads import map_in_order

# So many sources are indexed in one commit.
_BATCH = 200


def enabled(store: Store, tenant: str | None = None) -> list[tuple[str, str, str]]:
    """The tenant, the method and its analysis, for one tenant or for all."""
    query = select(enabled_methods.c.tenant, enabled_methods.c.name, enabled_methods.c.analysis)
    query = query if tenant is None else query.where(enabled_methods.c.tenant == tenant)
    with store.database.reading() as connection:
        return [(tenant, name, analysis) for tenant, name, analysis in connection.execute(query)]


def is_enabled(store: Store, tenant: str, method: Method) -> bool:
    """An index that was made with other settings does not count."""
    return not method.analysis or (tenant, method.name, method.analysis) in enabled(store, tenant)


def enable(store: Store, indexes: Sequence[Index], tenant: str, method: Method) -> None:
    if not is_enabled(store, tenant, method):
        disable(store, indexes, tenant, method.name)
        row = {"tenant": tenant, "name": method.name, "analysis": method.analysis}
        with store.database.writing() as connection:
            store.database.take_turn(f"methods {tenant}")
            if not is_enabled(store, tenant, method):
                connection.execute(insert(enabled_methods), row)


def disable(store: Store, indexes: Sequence[Index], tenant: str, name: str) -> None:
    """Its row goes last, so that doing this again finishes what an outage has cut short."""
    for analysis in (each for _, method, each in enabled(store, tenant) if method == name):
        Analyses(store.database, tenant, analysis).drop()
        for index in indexes:
            for role in INDEXED:
                index.clear(space(tenant, role, analysis))
    chosen = (enabled_methods.c.tenant == tenant) & (enabled_methods.c.name == name)
    with store.database.writing() as connection:
        connection.execute(delete(enabled_methods).where(chosen))


def outline_of(store: Store, tenant: str, id_: str, text: str, outline: Outline) -> Outline:
    """A kept submission's is without its assignment's template."""
    templates = store.templates_in(tenant, store.sources(tenant).about(id_))
    return pipeline.set_templates_aside(text, outline, templates)[0]


def save_analysis(store: Store, tenant: str, id_: str, part: Part, method: Method) -> None:
    if not method.analysis:
        store.save_parts(tenant, id_, part)
        return
    is_readable = part.language in method.languages or part.language not in MATCHABLE
    Analyses(store.database, tenant, method.analysis).save(id_, part, is_readable)


def entries_of(analyses: Analyses, id_: str) -> list[Entry]:
    """None for a source that has been removed."""
    try:
        parts = AnalysedSources(analyses, [id_]).all_parts(id_)
    except SourceRemoved:
        return []
    return [entry for part in parts for entry in own_entries(part)]


def write(index: Index, analyses: Analyses, sources: Iterable[tuple[str, Role]]) -> None:
    listed = list(sources)
    for role in INDEXED:
        if ids := [id_ for id_, own in listed if own == role]:
            entries = ((id_, entries_of(analyses, id_)) for id_ in ids)
            index.add(space(analyses.tenant, role, analyses.name), entries)


def write_again(store: Store, index: Index, among: set[str] | None = None) -> None:
    """From the stored parts of every method, for all sources or for some."""
    for tenant, _, name in enabled(store):
        analyses = Analyses(store.database, tenant, name)
        indexed = analyses.indexed().items()
        write(index, analyses, (each for each in indexed if among is None or each[0] in among))


def catch_up(
    store: Store,
    index: Index,
    tenant: str,
    method: Method,
    known: Callable[[str], Translations],
    threads: int,
    progress: Progress,
) -> None:
    """In this process, as a cluster's workers do by jobs. The caller keeps other writers out."""
    analyses = Analyses(store.database, tenant, method.analysis)

    def analyse(id_: str) -> tuple[str, Role]:
        reader = store.sources(tenant)
        if not analyses.locate([id_]):
            text = reader.whole_text(id_)
            outline = outline_of(store, tenant, id_, text, identify_languages(text))
            save_analysis(store, tenant, id_, method.translate(text, outline, known(id_)), method)
        return id_, reader.about(id_).role

    if lacking := analyses.lacking():
        task = f"Building the index of {method.name}"
        done = tracked(map_in_order(analyse, lacking, threads), len(lacking), task, progress)
        while batch := dict(islice(done, _BATCH)):
            write(index, analyses, batch.items())
            analyses.mark_indexed(batch)


def verify(index: Index, analyses: Analyses) -> None:
    def entries_in(role: Role) -> int:
        return analyses.totals().get(role, 0)

    for role, entries in analyses.totals().items():
        own = space(analyses.tenant, role, analyses.name)
        require_entries(index, own, entries, partial(entries_in, role))


def doubts(store: Store, tenant: str, method: Method, characters: int) -> tuple[Unchecked, ...]:
    """Sources that the method cannot read leave all of a submission in doubt."""
    if not method.analysis:
        return ()
    return tuple(
        Unchecked(
            Span(0, characters),
            "unsupported_language",
            f"{method.name} cannot match across {language_name(language)}, "
            f"the language of {counted(count, 'source')}",
        )
        for language, count in Analyses(store.database, tenant, method.analysis)
        .unreadable()
        .items()
    )
