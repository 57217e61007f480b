"""Opens a database, brings it to the current format, and names its failures."""

import selectors
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.exc import (
    ArgumentError,
    DBAPIError,
    DisconnectionError,
    IntegrityError,
    InterfaceError,
    OperationalError,
)
from sqlalchemy.exc import TimeoutError as PoolTimeout

from crosstrace.errors import DamagedLibrary, InvalidInput, NewerLibrary, Unavailable, Unwritable
from crosstrace.store.schema import FORMAT_VERSION

# With another process that has SQLite's lock.
_PATIENCE_SECONDS = 60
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
        self._open = threading.local()
        self._writer = engine.execution_options(writes=True)
        # SQLite has one writer, and the others would poll for their turn, sleeping ever longer.
        self._writer_turn = threading.Lock() if self.is_sqlite else nullcontext()
        # A read needs no transaction, which would cost PostgreSQL two more round trips.
        self._reader = (
            engine if self.is_sqlite else engine.execution_options(isolation_level="AUTOCOMMIT")
        )

    @classmethod
    def sqlite(cls, path: Path) -> "Database":
        engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _PATIENCE_SECONDS},
            max_overflow=-1,
            hide_parameters=True,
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

    @classmethod
    def postgresql(cls, url: str) -> "Database":
        try:
            address = make_url(url).set(drivername="postgresql+psycopg")
        except (ArgumentError, ValueError) as error:
            raise InvalidInput("CROSSTRACE_DATABASE_URL is not a URL") from error
        # Without these a server that vanishes, rather than closes, would hang its callers.
        timeouts = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
        engine = create_engine(
            address,
            connect_args=timeouts | {"client_encoding": "utf8"},
            pool_size=10,
            hide_parameters=True,
        )

        @event.listens_for(engine, "connect")
        def configure(connection: Any, _: object) -> None:
            # Statements are prepared, and a plan made while a table was empty would go on
            # scanning all of it. Every frequent statement has an index.
            connection.execute("SET enable_seqscan = off; SET jit = off")
            connection.commit()

        @event.listens_for(engine, "checkout")
        def refuse_closed(connection: Any, *_: object) -> None:
            # An idle connection has something to read only if the server has closed it. Looking
            # costs no round trip, as a ping would.
            with selectors.PollSelector() as selector:
                selector.register(connection.fileno(), selectors.EVENT_READ)
                if selector.select(0):
                    raise DisconnectionError

        return cls(engine)

    @property
    def is_sqlite(self) -> bool:
        return self.engine.dialect.name == "sqlite"

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        if joined := getattr(self._open, "connection", None):
            yield joined
            return
        with self._failures_named(), self._reader.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which all reading and writing inside it on this thread joins."""
        if joined := getattr(self._open, "connection", None):
            yield joined
            return
        with self._writer_turn, self._failures_named(), self._writer.begin() as connection:
            self._open.connection = connection
            try:
                yield connection
            finally:
                self._open.connection = None

    @contextmanager
    def exclusively(self, purpose: str) -> Iterator[None]:
        """Waits for others with this purpose. With SQLite, the library folder's lock does that."""
        if self.is_sqlite:
            yield
            return
        with self._failures_named(), self._writer.begin() as connection:
            _wait_for_turn(connection, purpose)
            yield

    def take_turn(self, purpose: str) -> None:
        """Inside `writing`: waits for others with this purpose, as SQLite does for all."""
        if not self.is_sqlite:
            _wait_for_turn(self._open.connection, purpose)

    def require_current(self) -> None:
        if self.format_version() < FORMAT_VERSION:
            raise Unavailable(
                "the database is not ready for this version; run `crosstrace migrate`"
            )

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

    @contextmanager
    def migrating(self) -> Iterator[None]:
        """All or nothing, with what is written inside. The caller keeps other processes out."""
        from alembic import command
        from alembic.config import Config

        self._pragma("journal_mode = WAL")
        config = Config()
        config.set_main_option("script_location", "crosstrace.store:migrations")
        with self.writing() as connection:
            self._require_unicode(connection)
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
            yield

    def scrub(self) -> bool:
        """Deleted text stays in the write-ahead log until that is emptied. Says whether it was."""
        return not self._pragma("wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _require_unicode(self, connection: Connection) -> None:
        if not self.is_sqlite and connection.scalar(text("SHOW server_encoding")) != "UTF8":
            raise InvalidInput("the database cannot hold every name; create it with ENCODING UTF8")

    def _pragma(self, pragma: str) -> object:
        """The first value of SQLite's answer."""
        if not self.is_sqlite:
            return None
        # These cannot run inside a transaction, which SQLAlchemy would begin.
        with self.reading() as connection:
            cursor = connection.connection.cursor()
            cursor.execute(f"PRAGMA {pragma}")
            return cursor.fetchall()[0][0]

    @contextmanager
    def _failures_named(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except PoolTimeout as error:
            raise Unavailable("the database has no free connection") from error
        except (DBAPIError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            if not self.is_sqlite:
                if isinstance(error, OperationalError | InterfaceError):
                    raise Unavailable("the database is unavailable") from error
                raise
            if getattr(cause, "sqlite_errorcode", 0) & 0xFF in _CANNOT_WRITE:
                raise Unwritable(f"cannot use the library's database: {cause}") from error
            raise DamagedLibrary(f"the database is damaged ({cause}); restore a backup") from error


def _wait_for_turn(connection: Connection, purpose: str) -> None:
    """The turn lasts until the transaction ends."""
    connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(purpose.encode()))))
