"""Conversations in SQLite or PostgreSQL, each with one writer at a time. The manual is docs/service.md."""

import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from ._conversation import Conversation, PathLike
from ._database import StoreError, connect
from ._lease import Busy, Lease, LeaseLost
from ._tools import Tool
from ._values import Error, checked_count
from ._vault import Vault

__all__ = ["Busy", "LeaseLost", "Store", "StoreError"]

_VERSION = 1


class Store:
    """`place` is the path of a SQLite file, or a postgresql:// URL. Safe from any thread; open it after a fork.

    Everything in it is sealed under `key`. A writer that dies or freezes keeps its conversation for up to
    `lease` seconds. `connections` bounds the pool of connections to PostgreSQL.
    """

    def __init__(self, place: PathLike, *, key: bytes, lease: float = 30, connections: int = 10) -> None:
        if not isinstance(lease, int | float) or not 0 < lease < math.inf:
            raise Error("the lease must be a number of seconds above 0")
        self.lease = lease
        self._vault = Vault(key)
        self._database = connect(os.fspath(place), checked_count("connections", connections))
        self._loaded = threading.local()
        try:
            self._check_key()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def open(
        self,
        user: str,
        name: str,
        tools: Iterable[Tool[..., Any] | Callable[..., Any]] = (),
        *,
        wait: float = 0,
        **options: Any,
    ) -> Iterator[Conversation]:
        """The user's conversation of that name, new or as it was left, with the options of `Conversation`.

        Raises `Busy` if another writer still has it after `wait` seconds.
        """
        with (
            self._lease(self._make(user, name), wait) as lease,
            Conversation(tools, **options, **lease.options(journal=options.get("journal", True))) as opened,
        ):
            yield opened

    def delete(self, user: str, name: str) -> None:
        """Removes the conversation with its journal and requests. Its writer starts no further effect."""
        self._run("DELETE FROM coatcheck_conversations WHERE id = :id", id=self._id(user, name))

    # The next two are the `store` of the guard's adapters.

    def load(self, key: str, /) -> str | None:
        """The guard's state that was last saved under `key`, or None."""
        row = self._vault.digest("guard", key)
        rows = self._run("SELECT state FROM coatcheck_guard_states WHERE id = :id", id=row)
        self._loaded.last = row, rows[0][0] if rows else ""
        return str(self._vault.open(f"guard {row}", rows[0][0])) if rows else None

    def save(self, key: str, state: str, /) -> None:
        """Raises `Busy` if another writer has changed the state since this thread loaded it.

        Overwriting that change would make the guard forget what the other writer's agent has read.
        """
        row = self._vault.digest("guard", key)
        loaded, before = vars(self._loaded).pop("last", (None, ""))
        if not self._run(
            "INSERT INTO coatcheck_guard_states AS kept (id, state) VALUES (:id, :state) ON CONFLICT (id)"
            " DO UPDATE SET state = :state WHERE :blind = 1 OR kept.state IN (:before, :state) RETURNING 1",
            id=row,
            state=self._vault.seal(f"guard {row}", state),
            blind=int(loaded != row),
            before=before,
        ):
            raise Busy("another writer changed the guard's state of this conversation meanwhile")

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, statement: str, **values: object) -> list[tuple[Any, ...]]:
        return self._database.run(statement, values)

    def _check_key(self) -> None:
        key_id = self._vault.digest("key id")
        self._run(
            "INSERT INTO coatcheck_store (version, key_id) SELECT :version, :key_id"
            " WHERE NOT EXISTS (SELECT 1 FROM coatcheck_store) ON CONFLICT DO NOTHING",
            version=_VERSION,
            key_id=key_id,
        )
        version, known = max(self._run("SELECT version, key_id FROM coatcheck_store"))
        if version != _VERSION:
            raise Error(f"the store is of version {version}, which this release does not know")
        if known != key_id:
            raise Error("the store was made with another key")

    def _id(self, user: str, name: str) -> str:
        return self._vault.digest("conversation", user, name)

    def _make(self, user: str, name: str) -> str:
        """The id of the conversation's row, which is made if there is none."""
        row = self._id(user, name)
        self._run(
            "INSERT INTO coatcheck_conversations (id, owner, name, made) VALUES (:id, :owner, :name, {now})"
            " ON CONFLICT DO NOTHING",
            id=row,
            owner=self._vault.digest("user", user),
            name=self._vault.seal(f"name {row}", [user, name]),
        )
        return row

    def _lease(self, row: str, wait: float) -> Lease:
        return Lease(self._database, self._vault, row, self.lease, wait)
