"""Opens a database, brings it to the current format, and names its failures."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError

from crosstrace.errors import DamagedLibrary, NewerLibrary, Unwritable
from crosstrace.store.schema import FORMAT_VERSION

_CANNOT_WRITE = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
}


class Database:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @classmethod
    def sqlite(cls, path: Path) -> "Database":
        engine = create_engine(
            URL.create("sqlite", database=str(path)), connect_args={"timeout": 60}, max_overflow=-1
        )

        @event.listens_for(engine, "connect")
        def configure(connection: sqlite3.Connection, _: object) -> None:
            # Left to itself the driver begins no transaction for DDL, so a kill could leave
            # half a migration.
            connection.isolation_level = None
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")

        @event.listens_for(engine, "begin")
        def begin(connection: Connection) -> None:
            # A reader that turns writer fails at once if another has written meanwhile.
            writes = connection.get_execution_options().get("writes")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

        return cls(engine)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with _failures_named(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.reading() as connection, connection.execution_options(writes=True).begin():
            yield connection

    def format_version(self) -> int:
        """0 for a database with no tables yet."""
        with self.reading() as connection:
            if not inspect(connection).has_table("alembic_version"):
                return 0
            found = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if not str(found).isdecimal():
            raise DamagedLibrary("the database has no format version; restore it from a backup")
        if int(found) > FORMAT_VERSION:
            raise NewerLibrary(
                f"the library has format {found}, and this Crosstrace reads up to "
                f"{FORMAT_VERSION}; upgrade Crosstrace"
            )
        return int(found)

    def migrate(self) -> None:
        """All or nothing. The caller keeps two processes from doing this at once."""
        from alembic import command
        from alembic.config import Config

        self._pragma("journal_mode = WAL")
        config = Config()
        config.set_main_option("script_location", "crosstrace.store:migrations")
        with self.writing() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    def scrub(self) -> None:
        """Deleted text stays in the write-ahead log until that is emptied."""
        self._pragma("wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _pragma(self, pragma: str) -> None:
        # These cannot run inside a transaction, which SQLAlchemy would begin.
        with self.reading() as connection:
            connection.connection.cursor().execute(f"PRAGMA {pragma}")


@contextmanager
def _failures_named() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "orig", error)
        if getattr(cause, "sqlite_errorcode", 0) & 0xFF in _CANNOT_WRITE:
            raise Unwritable(f"cannot use the library's database: {cause}") from error
        raise DamagedLibrary(f"the database is damaged ({cause}); restore a backup") from error
