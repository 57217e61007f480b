"""Which methods a tenant may use, and what it takes to enable one."""

import math

from pydantic import BaseModel, Field
from sqlalchemy import delete, func, select

from crosstrace import own_indexes
from crosstrace.catalogue import Catalogue
from crosstrace.errors import Cancelled, InvalidInput, NotFound
from crosstrace.jobs.access import require
from crosstrace.jobs.endings import end_jobs
from crosstrace.jobs.errands import analyses_of, failure
from crosstrace.jobs.keys import Key, Role
from crosstrace.methods import NAMES, Method, Methods
from crosstrace.review import audit
from crosstrace.store.analyses import Analyses
from crosstrace.store.schema import documents, jobs, translations

# Characters a second on one core, as docs/methods.md measures them with flan-t5-base.
_TRANSLATED, _ANALYSED = 800, 200_000


class MethodState(BaseModel):
    name: str
    is_enabled: bool
    has_own_index: bool = Field(description="If not, it is always enabled.")
    sources_left: int = Field(
        default=0, description="Those that its own index lacks. Checks wait for them."
    )
    estimated_seconds: int = Field(default=0, description="To index those, for one core.")
    error: str | None = Field(default=None, description="Why one could not be indexed.")


class MethodChoices:
    def __init__(self, catalogue: Catalogue, methods: Methods, key: Key) -> None:
        self._catalogue, self._store = catalogue, catalogue.store
        self._methods, self._key, self._tenant = methods, key, key.tenant

    def all(self) -> list[MethodState]:
        """Only an admin is shown the figures."""
        return [self._state(self._methods[name]) for name in NAMES]

    def enable(self, name: str) -> MethodState:
        """Doing it again gives the sources that have failed another try."""
        method = self._method(name)
        if not own_indexes.is_enabled(self._store, self._tenant, method):
            self._stop(name)
            with self._catalogue.writing() as indexes:
                own_indexes.enable(self._store, indexes, self._tenant, method)
            audit.record(self._store.database, self._key, "enabled", [name])
        with self._store.database.writing() as connection:
            failed = analyses_of(self._tenant, name) & (jobs.c.status == "failed")
            connection.execute(delete(jobs).where(failed))
        return self._state(method)

    def disable(self, name: str) -> None:
        """Deletes its index, and cancels its unfinished checks. Translations stay."""
        if not self._method(name).analysis:
            raise InvalidInput(f"the method {name} is always enabled")
        self._stop(name)
        with self._catalogue.writing() as indexes:
            own_indexes.disable(self._store, indexes, self._tenant, name)
        self._stop(name)
        audit.record(self._store.database, self._key, "disabled", [name])

    def _method(self, name: str) -> Method:
        require(self._key, Role.admin)
        if name not in NAMES:
            raise NotFound("there is no such method")
        return self._methods[name]

    def _stop(self, name: str) -> None:
        unfinished = select(jobs.c.id).where(
            jobs.c.tenant == self._tenant, jobs.c.method == name, jobs.c.finished_at.is_(None)
        )
        with self._store.database.writing() as connection:
            connection.execute(delete(jobs).where(analyses_of(self._tenant, name)))
            ids = connection.scalars(unfinished).all()
            end_jobs(connection, ids, Cancelled(f"the method {name} was disabled"))

    def _state(self, method: Method) -> MethodState:
        is_enabled = own_indexes.is_enabled(self._store, self._tenant, method)
        if not method.analysis or not self._key.may(Role.admin):
            return MethodState(
                name=method.name, is_enabled=is_enabled, has_own_index=bool(method.analysis)
            )
        model = self._methods.models.settings.translation_model
        own = (translations.c.document == documents.c.serial) & (translations.c.model == model)
        translated = select(func.coalesce(func.sum(translations.c.end - translations.c.start), 0))
        foreign = documents.c.characters - translated.where(own).scalar_subquery()
        query = select(
            func.count(),
            func.sum(documents.c.characters),
            func.sum(foreign).filter(documents.c.language != "en"),
        ).where(Analyses(self._store.database, self._tenant, method.analysis).is_lacking)
        with self._store.database.reading() as connection:
            count, characters, left = (int(each or 0) for each in connection.execute(query).one())
        return MethodState(
            name=method.name,
            is_enabled=is_enabled,
            has_own_index=True,
            sources_left=count,
            estimated_seconds=math.ceil(
                characters / _ANALYSED + method.is_neural * max(left, 0) / _TRANSLATED
            ),
            error=failure(self._store, self._tenant, method),
        )
