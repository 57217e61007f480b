"""Checks against an embedded library, in this process."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from itertools import chain
from pathlib import Path

from crosstrace import own_indexes, pipeline
from crosstrace.documents import Document, Failure, File
from crosstrace.errors import FileError, SourceRemoved
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.formats.limits import Allowance
from crosstrace.importing import Added, take_in
from crosstrace.jobs.access import find_job
from crosstrace.methods import Methods
from crosstrace.progress import Progress, tracked
from crosstrace.reports.building import build_report
from crosstrace.reports.report import Report
from crosstrace.result import Result
from crosstrace.review.keeping import record_check
from crosstrace.review.reading import stored_report
from crosstrace.review.versions import tell_the_others, versions_of
from crosstrace.shelf import shelve
from crosstrace.stages.neural_translation import UNSTORED
from crosstrace.store.analyses import Analyses
from crosstrace.threads import map_in_order


class Checker:
    """Against the library as it is when this is made."""

    def __init__(
        self, folder: LibraryFolder, methods: Methods, name: str, progress: Progress
    ) -> None:
        self._store, self._method = store, method = folder.store, methods[name]
        settings = methods.models.settings
        self._known = partial(store.translations, TENANT, model=settings.translation_model)
        self._templates = cache(partial(store.templates, TENANT))
        # The lock keeps a source from coming between the method's index and the count.
        with folder.writing() if method.analysis else nullcontext():
            ready_index(folder, methods, name, progress)
            self._index, self._counts = folder.searching(TENANT)

    def report(self, document: Document, threads: int) -> Report:
        received_at = datetime.now(UTC)
        twin = self._counts["submission"] and self._store.find(TENANT, document, "submission")
        found = self.find(document, twin.id if twin else None, threads)
        return build_report(document, found, self._store.sources(TENANT), received_at)

    def find(self, document: Document, itself: str | None, threads: int) -> Result:
        label, method = document.label, self._method
        known = self._known(itself) if itself else UNSTORED
        prepared = pipeline.prepare(document, method, self._templates(label.assignment), known)
        doubts = own_indexes.doubts(self._store, TENANT, method, len(document.text))
        prepared = replace(prepared, unchecked=prepared.unchecked + doubts)
        shelf = shelve(self._store, self._index, self._counts, TENANT, label, itself, method)
        return pipeline.check(prepared, shelf, method, threads)


def ready_index(folder: LibraryFolder, methods: Methods, name: str, progress: Progress) -> None:
    """Makes the method's own index, if it has one, or adds the sources that it lacks."""
    store, method, settings = folder.store, methods[name], methods.models.settings
    if method.analysis:
        known = partial(store.translations, TENANT, model=settings.translation_model)
        with folder.writing() as (index,):
            own_indexes.enable(store, [index], TENANT, method)
            own_indexes.catch_up(store, index, TENANT, method, known, settings.threads, progress)
            own_indexes.verify(index, Analyses(store.database, TENANT, method.analysis))


def keep_and_check(
    folder: LibraryFolder,
    files: Iterator[File | Failure],
    methods: Methods,
    name: str,
    allowance: Allowance,
    threads: int,
    progress: Progress,
) -> Iterator[tuple[Path, Report] | Failure]:
    """All are kept before any is checked, and checked before any is reported, so that their order
    changes nothing.
    """
    store, database = folder.store, folder.store.database

    def check(id_: str) -> tuple[str, FileError | None]:
        try:
            document = store.document(TENANT, id_)
            found = checker.find(document, id_, allowance.threads)
        except FileError as error:
            return id_, error
        record_check(database, TENANT, id_, document, found, folder.fingerprint)
        return id_, None

    # Another run waits until these have reports, in which it can show its own.
    with folder.writing():
        # A method that cannot run fails here, before anything is kept.
        ready_index(folder, methods, name, progress)
        templates = cache(partial(store.templates, TENANT))
        taken = take_in(folder, files, "submission", methods.default, allowance, threads, templates)
        ids = list(dict.fromkeys(each.source.id for each in taken if isinstance(each, Added)))
        checker = Checker(folder, methods, name, progress)
        errors = dict(tracked(map_in_order(check, ids, threads), len(ids), "Checking", progress))
        for job in filter(None, (find_job(database, id_) for id_ in ids)):
            tell_the_others(database, TENANT, job.id, chain(*versions_of(database, job)))
    for each in taken:
        if isinstance(each, Failure):
            yield each
        elif not errors[each.source.id] and (done := find_job(database, each.source.id)):
            yield each.path, stored_report(store, done)
        else:
            yield Failure(each.path, errors[each.source.id] or SourceRemoved())
