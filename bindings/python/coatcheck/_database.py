"""One SQL statement at a time, on SQLite or PostgreSQL.

There are no transactions of several statements, since a process that froze inside one would keep its
locks. A statement names its parameters as `:name`, and may use `{now}`, the database's clock in seconds,
and `{shared}`, which keeps the rows of a subquery from changing until the statement is done.
"""

import functools
import os
import re
import threading
from collections.abc import Mapping
from typing import Any, Protocol

from ._values import Error

Row = tuple[Any, ...]

# Users' names, texts and values are digests or sealed. `holder` is the lease, and `request` the last
# request of a service that wrote to the conversation.
_TABLES = """
CREATE TABLE IF NOT EXISTS coatcheck_conversations (
    id TEXT PRIMARY KEY, owner TEXT NOT NULL, name TEXT NOT NULL, state TEXT,
    holder TEXT, expires DOUBLE PRECISION NOT NULL DEFAULT 0, made DOUBLE PRECISION NOT NULL,
    request TEXT, begun INTEGER NOT NULL DEFAULT 0, result TEXT, card TEXT);
CREATE INDEX IF NOT EXISTS coatcheck_conversations_by_owner ON coatcheck_conversations (owner, card);
CREATE TABLE IF NOT EXISTS coatcheck_journals (
    conversation TEXT NOT NULL REFERENCES coatcheck_conversations ON DELETE CASCADE,
    place BIGINT NOT NULL, replaces INTEGER NOT NULL, lines TEXT NOT NULL, PRIMARY KEY (conversation, place));
CREATE TABLE IF NOT EXISTS coatcheck_requests (
    id TEXT PRIMARY KEY, conversation TEXT NOT NULL REFERENCES coatcheck_conversations ON DELETE CASCADE,
    made DOUBLE PRECISION NOT NULL, body TEXT, outcome TEXT);
CREATE INDEX IF NOT EXISTS coatcheck_requests_by_conversation ON coatcheck_requests (conversation);
CREATE INDEX IF NOT EXISTS coatcheck_requests_unserved ON coatcheck_requests (made) WHERE outcome IS NULL;
CREATE TABLE IF NOT EXISTS coatcheck_guard_states (id TEXT PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS coatcheck_store (version INTEGER PRIMARY KEY, key_id TEXT NOT NULL);
"""


class StoreError(Error):
    """The database could not be reached, read or written."""

    __module__ = "coatcheck.sql"


class Database(Protocol):
    def run(self, statement: str, values: Mapping[str, object], /) -> list[Row]:
        """Returns once the statement is durable. Safe from any thread. Raises `StoreError`."""

    def close(self) -> None: ...


class _Sqlite:
    def __init__(self, path: str) -> None:
        import sqlite3

        self._faults = sqlite3.Error
        self._lock = threading.Lock()
        try:
            if not os.path.exists(path):  # Closing a file that SQLite has open would drop its locks.
                os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
            self._connection = sqlite3.connect(
                os.path.abspath(path), timeout=30, isolation_level=None, check_same_thread=False
            )
            self._connection.executescript(
                f"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; {_TABLES}"
            )
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"cannot open the store {path}: {error}") from error

    def run(self, statement: str, values: Mapping[str, object], /) -> list[Row]:
        statement = statement.format(now="((julianday('now') - 2440587.5) * 86400)", shared="")
        try:
            with self._lock:
                return self._connection.execute(statement, dict(values)).fetchall()
        except self._faults as error:
            raise StoreError(f"the store failed: {error}") from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()


class _Postgres:
    def __init__(self, url: str, connections: int) -> None:
        try:
            import psycopg
            from psycopg_pool import ConnectionPool
        except ImportError as error:
            raise Error(f"PostgreSQL needs the extra coatcheck[postgres]: {error}") from error

        self._faults = psycopg.Error
        try:
            with psycopg.connect(url, autocommit=True) as connection:
                if connection.execute("SELECT to_regclass('coatcheck_store')").fetchall() == [(None,)]:
                    connection.execute(f"SELECT pg_advisory_xact_lock(hashtext('coatcheck')); {_TABLES}")
        except psycopg.Error as error:
            raise StoreError(f"cannot open the store: {error}") from error
        self._pool = ConnectionPool(
            url,
            kwargs={"autocommit": True},
            min_size=1,
            max_size=connections,
            check=ConnectionPool.check_connection,
            open=True,
        )

    def run(self, statement: str, values: Mapping[str, object], /) -> list[Row]:
        try:
            with self._pool.connection() as connection:
                cursor = connection.execute(_for_postgres(statement), values)
                return cursor.fetchall() if cursor.description else []
        except self._faults as error:
            raise StoreError(f"the store failed: {error}") from error

    def close(self) -> None:
        self._pool.close()


@functools.cache
def _for_postgres(statement: str) -> str:
    now = "CAST(extract(epoch FROM clock_timestamp()) AS DOUBLE PRECISION)"
    return re.sub(r":(\w+)", r"%(\1)s", statement).format(now=now, shared="FOR SHARE")


def connect(place: str, connections: int) -> Database:
    scheme, is_url, _ = place.partition("://")
    if not is_url:
        return _Sqlite(place)
    if scheme not in ("postgresql", "postgres"):
        raise Error(f"a store is the path of a SQLite file or a postgresql:// URL, not a {scheme}:// URL")
    return _Postgres(place, connections)
