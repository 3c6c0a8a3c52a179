"""The right to write one conversation, for as long as its holder renews it.

The core starts an effect only after `save` has returned. Here `save` returns only if the database still
names this holder, and the lease has not run out by the time the database has said so. After any failed
write the lease is void, since that write may yet arrive.
"""

import secrets
import threading
import time
from contextlib import suppress
from typing import Any, Self

from ._database import Database, StoreError
from ._values import Error
from ._vault import Vault

HELD = "EXISTS (SELECT 1 FROM coatcheck_conversations WHERE id = :id AND holder = :holder {shared})"
"""A condition that fences a write to another table."""

_RETRY_SECONDS = 0.1


class Busy(Error):
    """Another writer has the conversation."""

    __module__ = "coatcheck.sql"


class LeaseLost(StoreError):
    """This writer may no longer have the conversation, so it writes and starts nothing more."""

    __module__ = "coatcheck.sql"


def _now() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)  # It also runs while the machine is suspended.


class Lease:
    """Entering waits up to `wait` seconds for the lease, and raises `Busy` after that."""

    def __init__(self, database: Database, vault: Vault, row: str, seconds: float, wait: float) -> None:
        self.id = row
        self._database = database
        self._vault = vault
        self._terms = {"id": row, "holder": secrets.token_hex(16), "seconds": float(seconds)}
        self._seconds = seconds
        self._wait = wait
        self._void: str | None = None
        self._place = 0
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._renew, name="coatcheck-lease", daemon=True)

    def __enter__(self) -> Self:
        deadline = _now() + self._wait
        while not self._database.run(
            "UPDATE coatcheck_conversations SET holder = :holder, expires = {now} + :seconds"
            " WHERE id = :id AND expires < {now} RETURNING 1",
            self._terms,
        ):
            if not self._database.run("SELECT 1 FROM coatcheck_conversations WHERE id = :id", self._terms):
                raise Error("the conversation was deleted")
            if _now() >= deadline:
                raise Busy("the conversation is in use by another writer")
            time.sleep(_RETRY_SECONDS)
        self._renewer.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._void = "it was given up"
        self._released.set()
        self._renewer.join()
        with suppress(StoreError):  # Then it runs out.
            self._database.run(
                "UPDATE coatcheck_conversations SET holder = NULL, expires = 0"
                " WHERE id = :id AND holder = :holder",
                self._terms,
            )

    def options(self, *, journal: bool) -> dict[str, Any]:
        """What a `Conversation` needs to go on from the store, and to save in it."""
        if not journal:
            self.write(f"DELETE FROM coatcheck_journals WHERE conversation = :id AND {HELD}")
        ((state,),) = self.read("SELECT state FROM coatcheck_conversations WHERE id = :id")
        parts = self.read(
            "SELECT place, lines FROM coatcheck_journals WHERE conversation = :id AND place >= ("
            "SELECT coalesce(max(place), 0) FROM coatcheck_journals WHERE conversation = :id AND replaces = 1"
            ") ORDER BY place"
        )
        self._place = parts[-1][0] if parts else 0
        return {
            "key": self._vault.derive("key of a conversation", self.id),
            "save": self.save,
            "saved": None if state is None else self._vault.open(f"state {self.id}", state),
            "save_journal": self.save_journal,
            "saved_journal": "".join(lines for _, lines in parts),
        }

    def save(self, state: str, **columns: object) -> None:
        self.update(state=self._vault.seal(f"state {self.id}", state), **columns)

    def save_journal(self, lines: str, how: str) -> None:
        self._place += 1
        self.require(
            "INSERT INTO coatcheck_journals (conversation, place, replaces, lines)"
            f" SELECT :id, :place, :replaces, :lines WHERE {HELD} RETURNING 1",
            place=self._place,
            replaces=int(how == "replace"),
            lines=lines,
        )
        if how == "replace":
            self.write(
                f"DELETE FROM coatcheck_journals WHERE conversation = :id AND place < :place AND {HELD}",
                place=self._place,
            )

    def update(self, **columns: object) -> None:
        """Sets columns of the conversation's row and renews the lease, all at once."""
        asked = _now()
        self.require(self._renewal(*columns), **columns)
        if _now() - asked >= self._seconds:
            raise self._lose("it ran out during a write")

    def read(self, statement: str) -> list[tuple[Any, ...]]:
        return self._database.run(statement, self._terms)

    def write(self, statement: str, **values: object) -> bool:
        """Runs a statement that is fenced by `:holder`, and tells whether it returned a row."""
        if self._void is not None:
            raise self._lose(self._void)
        try:
            return bool(self._database.run(statement, self._terms | values))
        except StoreError as error:
            raise self._lose(str(error)) from error

    def require(self, statement: str, **values: object) -> None:
        if not self.write(statement, **values):
            raise self._lose("another writer took it, or the conversation was deleted")

    def _lose(self, cause: str) -> LeaseLost:
        self._void = cause
        return LeaseLost(f"the lease on the conversation is lost: {cause}")

    @staticmethod
    def _renewal(*columns: str) -> str:
        changes = "".join(f"{column} = :{column}, " for column in columns)
        return (
            f"UPDATE coatcheck_conversations SET {changes}expires = {{now}} + :seconds"
            " WHERE id = :id AND holder = :holder RETURNING 1"
        )

    def _renew(self) -> None:
        while not self._released.wait(self._seconds / 3) and self._void is None:
            with suppress(StoreError):  # The next write finds out whether that cost the lease.
                self._database.run(self._renewal(), self._terms)
