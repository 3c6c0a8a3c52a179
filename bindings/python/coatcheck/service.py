"""Turns for many users, which any process can go on with. The manual is docs/service.md.

What a user wants is first stored as a `Request`. Serving it runs the turn up to its next card or its end,
and can be tried again, anywhere, until it has succeeded once.
"""

import math
import secrets
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ._cards import Answer, Card, Skip, answer_to_json
from ._lease import HELD, Lease
from ._native import as_json
from ._results import Result, labelled_inputs
from ._types import JsonObject
from ._values import Error
from ._visit import Visit
from .sql import Store

__all__ = ["Listed", "Refused", "Request", "Service"]


class Refused(Error):
    """The request changed nothing and never will, such as an answer to a card that no longer waits."""


class Request(NamedTuple):
    """Names a stored request and its conversation. Neither id gives anything away."""

    id: str
    conversation: str


class Listed(NamedTuple):
    name: str
    result: Result | None
    """The latest, with the waiting card if there is one. None while a request waits or is being served."""


class Service:
    """`options(user)` gives the keyword arguments of that user's `Conversation`. Every card is parked.

    The app must know who `user` is. A user's calls reach that user's conversations and cards alone.
    """

    def __init__(self, store: Store, options: Callable[[str], Mapping[str, Any]]) -> None:
        self.store = store
        self._vault = store._vault
        self._run = store._run
        self._options = options

    def say(
        self,
        user: str,
        name: str,
        sentence: str,
        *,
        inputs: Mapping[str, Any] | None = None,
        plan: str | None = None,
        unattended: bool = False,
        answer_schema: Mapping[str, Any] | None = None,
        once: str | None = None,
    ) -> Request:
        """Asks for a new turn, as `Conversation.run` does. Calls with the same `once` make one request."""
        body = {"sentence": sentence, "inputs": labelled_inputs(inputs), "plan": plan}
        rest = {"unattended": bool(unattended), "answer_schema": answer_schema}
        return self._add(self.store._make(user, name), {**body, **rest}, once)

    def answer(self, user: str, card_id: str, answer: bool | Skip | Answer) -> Request:
        """Raises `Refused` unless that card waits for this user."""
        return self._add(self._waiting(user, card_id)[0], {"card": card_id, "answer": answer_to_json(answer)})

    def resume(self, user: str, name: str, *, note: str = "") -> Request:
        """Goes on with an unfinished turn. A note withdraws its card, and the planner writes a new plan."""
        return self._add(self.store._id(user, name), {"note": note})

    def serve(self, request: Request, *, wait: float = math.inf) -> Result:
        """Serves the request here, unless that was done before, and returns its result.

        Raises `Refused`, or `Busy` if another writer still has the conversation after `wait` seconds.
        After any exception but `Refused`, the request is still to be served.
        """
        if self._read(request)[1] is None:
            with self.store._lease(request.conversation, wait) as lease:
                ((last,),) = lease.read("SELECT request FROM coatcheck_conversations WHERE id = :id")
                if last not in (None, request.id):  # Its worker may have died.
                    self._serve(lease, Request(last, request.conversation))
                self._serve(lease, request)
        result = self.result(request)
        assert result is not None
        return result

    def result(self, request: Request) -> Result | None:
        """None until the request was served. Raises `Refused`."""
        sealed = self._read(request)[1]
        if sealed is None:
            return None
        outcome = self._vault.open(f"outcome {request.id}", sealed)
        if "refused" in outcome:
            raise Refused(outcome["refused"])
        return Result.from_json(outcome["result"])

    def unserved(self) -> list[Request]:
        """Of all users, oldest first. Serve them when the app starts."""
        rows = self._run(
            "SELECT id, conversation FROM coatcheck_requests WHERE outcome IS NULL ORDER BY made"
        )
        return [Request(*row) for row in rows]

    def conversations(self, user: str, *, waiting: bool = False, most: int = 100) -> list[Listed]:
        """The user's conversations, newest first. With `waiting`, only those with a card to answer."""
        rows = self._run(
            "SELECT id, name, result, idle FROM (SELECT *, NOT EXISTS ("
            "SELECT 1 FROM coatcheck_requests WHERE conversation = its.id AND outcome IS NULL) AS idle"
            " FROM coatcheck_conversations AS its WHERE owner = :owner) AS mine"
            " WHERE CASE WHEN idle THEN result IS NOT NULL AND (:every = 1 OR card IS NOT NULL)"
            " ELSE :every = 1 END ORDER BY made DESC LIMIT :most",
            owner=self._vault.digest("user", user),
            every=int(not waiting),
            most=most,
        )
        return [
            Listed(
                self._vault.open(f"name {row}", name)[1],
                Result.from_json(self._vault.open(f"result {row}", result)) if idle else None,
            )
            for row, name, result, idle in rows
        ]

    def card(self, user: str, card_id: str) -> Card:
        """Raises `Refused` unless that card waits for this user."""
        row, result = self._waiting(user, card_id)
        return Card.from_json(self._vault.open(f"result {row}", result)["card"])

    def _waiting(self, user: str, card_id: str) -> tuple[Any, ...]:
        rows = self._run(
            "SELECT id, result FROM coatcheck_conversations WHERE owner = :owner AND card = :card",
            owner=self._vault.digest("user", user),
            card=self._vault.digest("card", card_id),
        )
        if not rows:
            raise Refused("that card is not waiting: it was answered or withdrawn, or is another user's")
        return rows[0]

    def _add(self, row: str, body: JsonObject, once: str | None = None) -> Request:
        request = secrets.token_hex(16) if once is None else self._vault.digest("request", row, once)
        if not self._run(
            "INSERT INTO coatcheck_requests (id, conversation, made, body)"
            " SELECT :request, id, {now}, :body FROM coatcheck_conversations WHERE id = :id"
            " ON CONFLICT (id) DO UPDATE SET made = coatcheck_requests.made RETURNING 1",
            request=request,
            id=row,
            body=self._vault.seal(f"request {row} {request}", as_json(body)),
        ):
            raise Refused("the user has no conversation of that name")
        return Request(request, row)

    def _read(self, request: Request) -> tuple[Any, ...]:
        """The sealed body and outcome, of which one is None."""
        rows = self._run(
            "SELECT body, outcome FROM coatcheck_requests WHERE id = :id AND conversation = :conversation",
            **request._asdict(),
        )
        if not rows:
            raise Refused("there is no such request: its conversation may have been deleted")
        return rows[0]

    def _stamp(self, request: Request) -> str:
        """Tells it from a request of the same `once` in a conversation that was deleted."""
        rows = self._run("SELECT made FROM coatcheck_requests WHERE id = :id", id=request.id)
        return self._vault.digest("stamp", request.id, repr(rows))

    def _serve(self, lease: Lease, request: Request) -> None:
        body, _ = self._read(request)
        if body is None:
            return
        visit = Visit(lease, self._vault, request.id)
        if visit.result is not None:
            outcome = {"result": visit.result}
        else:
            ((name,),) = lease.read("SELECT name FROM coatcheck_conversations WHERE id = :id")
            user, _ = self._vault.open(f"name {lease.id}", name)
            outcome = visit.serve(
                self._vault.open(f"request {lease.id} {request.id}", body), self._options(user)
            )
        lease.require(
            "UPDATE coatcheck_requests SET body = NULL, outcome = :outcome"
            f" WHERE id = :request AND {HELD} RETURNING 1",
            request=request.id,
            outcome=self._vault.seal(f"outcome {request.id}", outcome),
        )
