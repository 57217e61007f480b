"""The Python API for a library on this machine."""

import getpass
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from crosstrace.checking import Checker, keep_and_check
from crosstrace.comparison import compare_pairs
from crosstrace.documents import (
    NO_LABEL,
    Document,
    Failure,
    File,
    Label,
    Role,
    Source,
    require_assignment,
)
from crosstrace.errors import Ambiguous, InvalidInput, NotFound, Unwritable
from crosstrace.files import StrPath, attempt, raise_failures, read_file, read_files
from crosstrace.folder import TENANT, LibraryFolder
from crosstrace.formats.limits import Allowance
from crosstrace.importing import Added, take_in
from crosstrace.jobs.keys import Key, own_key
from crosstrace.jobs.sweeper import sweep_index
from crosstrace.methods import Methods, require_method
from crosstrace.models.loader import Models
from crosstrace.progress import Progress, silent
from crosstrace.reports.report import Report
from crosstrace.review.cases import Cases
from crosstrace.review.choices import MethodChoices
from crosstrace.review.privacy import Privacy
from crosstrace.review.translating import translated
from crosstrace.settings import Settings
from crosstrace.stages.extraction import extract_file
from crosstrace.stages.neural_translation import UNSTORED, Translations
from crosstrace.threads import count_some, map_in_order, with_spare


class Library:
    """A folder of sources. Any number of threads and processes may use it at once."""

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        method: str = "default",
        settings: Settings | None = None,
        progress: Progress = silent,
    ) -> None:
        self._settings = settings or Settings()
        self.path = self._settings.library if path is None else Path(path)
        require_method(method)
        self._method, self._methods = method, Methods(Models(self._settings, progress))
        self._progress = progress
        self._opened: LibraryFolder | None = None

    def add(self, *paths: StrPath, label: Label = NO_LABEL, template: bool = False) -> list[Source]:
        """Add files, folders and archives. Those that fail are raised last, as a group."""
        return [added.source for added in raise_failures(self.add_each(paths, label, template))]

    def add_each(
        self, paths: Iterable[StrPath], label: Label = NO_LABEL, template: bool = False
    ) -> list[Added | Failure]:
        """Like `add`, with an outcome for each file in place of an exception."""
        role: Role = "template" if template else "reference"
        require_assignment(role, label)
        folder, method = self._folder(create=True), self._methods.default
        files, allowance = self._read(paths, "Adding", lambda file: file.as_source(label))
        return take_in(folder, files, role, method, allowance, self._settings.threads)

    def check(
        self, submission: StrPath | Document, label: Label = NO_LABEL, keep: bool = False
    ) -> Report:
        """Check one file. Nothing of it is stored without `keep`, which takes a path."""
        if isinstance(submission, Document):
            if keep:
                raise InvalidInput("only a file can be kept; pass its path")
            return self._checker().report(
                replace(submission, label=submission.label.over(label)), self._settings.threads
            )
        file = read_file(submission).labelled(label)
        (outcome,) = self._check_all(iter([file]), self._settings.allowance(), keep)
        if isinstance(outcome, Failure):
            raise outcome.error
        return outcome[1]

    def check_each(
        self, paths: Iterable[StrPath], label: Label = NO_LABEL, keep: bool = False
    ) -> Iterator[tuple[Path, Report] | Failure]:
        """Check files, folders and archives, on all cores. Those that are kept meet one another."""
        self._folder(create=keep)
        task = "Keeping" if keep else "Checking"
        return self._check_all(*self._read(paths, task, lambda file: file.labelled(label)), keep)

    def compare_each(
        self, pairs: Sequence[tuple[Path, Path]]
    ) -> Iterator[tuple[Path, Path, Report] | Failure]:
        """Compare each (submission, source). The library's folder need not exist."""
        return compare_pairs(pairs, self._methods[self._method], self._settings, self._progress)

    def sources(self) -> list[Source]:
        return self._folder().store.list_sources(TENANT)

    def remove(self, *names: str) -> list[Source]:
        """Remove sources by name or id: all or, if one is unknown, ambiguous or held, none."""
        removed = choose_sources(self._folder().store.named(TENANT, names), names)
        self.privacy.remove([source.id for source in removed])
        sweep_index(self._folder())
        return removed

    @property
    def cases(self) -> Cases:
        """The reports of kept submissions."""
        return Cases(self._folder().store, self._key)

    @property
    def privacy(self) -> Privacy:
        return Privacy(
            self._folder(), self._key, self._methods.default, self._settings.retention_days
        )

    @property
    def methods(self) -> MethodChoices:
        """A check enables its method by itself."""
        return MethodChoices(self._folder(), self._methods, self._key)

    def translated(self, report: Report) -> Report:
        """With a machine translation into English of each matched passage."""
        models, store = self._methods.models, self._opened and self._opened.store

        def known(id_: str) -> Translations:
            model = self._settings.translation_model
            return store.translations(TENANT, id_, model) if store else UNSTORED

        return translated(report, models, known)

    def reindex(self) -> int:
        """Rebuild the index from the stored texts. Returns the number of sources."""
        return self._folder().rebuild(self._methods.default, self._progress)

    def close(self) -> None:
        if self._opened:
            self._opened.close()
        self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _key(self) -> Key:
        try:
            return own_key(TENANT, getpass.getuser())
        except (KeyError, OSError):
            return own_key(TENANT, f"user {os.getuid()}")

    def _folder(self, create: bool = False) -> LibraryFolder:
        if not self._opened:
            self._opened = LibraryFolder(self.path, create, self._methods.models.fingerprint)
            # An embedded library has nothing that runs between its commands.
            with suppress(Unwritable):
                self.privacy.expire()
        return self._opened

    def _read(
        self, paths: Iterable[StrPath], task: str, change: Callable[[File], File]
    ) -> tuple[Iterator[File | Failure], Allowance]:
        """Many files keep the cores busy by themselves; only a few need their parts spread."""
        found = read_files(paths, task, self._progress, self.path)
        files = (each if isinstance(each, Failure) else change(each) for each in found)
        count, every = count_some(files, self._settings.threads)
        return every, self._settings.allowance(count)

    def _checker(self) -> Checker:
        return Checker(self._folder(), self._methods, self._method, self._progress)

    def _check_all(
        self, files: Iterator[File | Failure], allowance: Allowance, keep: bool
    ) -> Iterator[tuple[Path, Report] | Failure]:
        threads = self._settings.threads
        if keep:
            return keep_and_check(
                self._folder(create=True),
                files,
                self._methods,
                self._method,
                allowance,
                threads,
                self._progress,
            )
        checker = self._checker()

        def check(file: File) -> tuple[Path, Report]:
            return file.path, checker.report(extract_file(file, allowance), allowance.threads)

        return map_in_order(partial(attempt, check), files, with_spare(threads))


def choose_sources(sources: Iterable[Source], names: Sequence[str]) -> list[Source]:
    """The one source that each name or id stands for."""
    known = defaultdict(list)
    for source in sources:
        known[source.name].append(source)
        known[source.id].append(source)
    for name in names:
        if not known[name]:
            raise NotFound(f"the library has no source named {name}")
        if len(known[name]) > 1:
            ids = ", ".join(source.id for source in known[name])
            raise Ambiguous(f"several sources are named {name}; give an id: {ids}")
    return list(dict.fromkeys(known[name][0] for name in names))
