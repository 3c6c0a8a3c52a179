"""Serves one request of a service, so that it counts once however often it is tried.

The conversation's row tells a later try how far an earlier one came:

| `request` | `begun` | `result` | the request has |
|---|---|---|---|
| another | | | written nothing |
| this | 0 | null | written to the journal alone |
| this | 1 | null | saved a state, which is resumed |
| this | 1 | set | reached a card or the turn's end |
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

from ._cards import PARK, answer_from_json
from ._conversation import Conversation
from ._lease import Lease
from ._results import Result
from ._types import Input, JsonObject
from ._values import Error
from ._vault import Vault


class _Unfit(Exception):
    """The conversation does not take the request. Any other exception leaves it to be tried again."""


class Visit:
    _conversation: Conversation

    def __init__(self, lease: Lease, vault: Vault, request: str) -> None:
        self._lease = lease
        self._vault = vault
        self._request = request
        ((last, begun, result),) = lease.read(
            "SELECT request, begun, result FROM coatcheck_conversations WHERE id = :id"
        )
        self._wrote = last == request
        self._begun = self._wrote and bool(begun)
        self.result: JsonObject | None = None
        """Set if an earlier try got it."""
        if self._wrote and result is not None:
            self.result = vault.open(f"result {lease.id}", result)
        # A turn that was saved as finished can't be resumed for its result, so the two are saved together.
        self._last_state: str | None = None
        self._last_journal: list[tuple[str, str]] = []

    def serve(self, body: JsonObject, options: Mapping[str, Any]) -> JsonObject:
        """Returns `{"result"}`, or `{"refused"}` with the reason if the request changed nothing."""
        if not options.get("journal", True):
            raise Error("a service needs the journal, or a parked turn would forget its inputs and answers")
        own = self._lease.options(journal=True)
        own |= {"save": self._save, "save_journal": self._save_journal, "on_card": lambda _: PARK}
        if taken := sorted(own.keys() & options.keys()):
            raise Error(f"the service sets the option {taken[0]} itself")
        with Conversation(**options, **own) as self._conversation:
            try:
                result = self._conversation._run(lambda: self._begin(body))
            except _Unfit as error:
                return {"refused": str(error)}
        self._finish(result)
        return {"result": result.to_json()}

    def _begin(self, body: JsonObject) -> None:
        try:
            self._first_step(body)()
        except Error as error:
            if self._wrote:
                raise
            raise _Unfit(error) from error

    def _first_step(self, body: JsonObject) -> Callable[[], None]:
        conversation = self._conversation
        inputs = {name: Input(*given) for name, given in body.get("inputs", {}).items()}
        if "card" in body:
            waiting = conversation.open_card
            if self._wrote and (waiting is None or waiting.id != body["card"]):
                return conversation._resuming(None, None, "", None, None)
            return conversation._resuming(body["card"], answer_from_json(body["answer"]), "", None, None)
        if self._begun:
            return conversation._resuming(None, None, "", inputs, None)
        if "note" in body:
            return conversation._resuming(None, None, body["note"], None, None)
        turn: JsonObject = body | {"inputs": inputs}
        return conversation._beginning(**turn)

    def _claim(self) -> None:
        # An exception stops the turn, and a stop that was saved would withdraw the card and its answer.
        if self._conversation._abandoned:
            raise Error("the request will be tried again")
        if not self._wrote:
            self._lease.update(request=self._request, begun=0, result=None, card=None)
            self._wrote = True

    def _save(self, state: str) -> None:
        self._claim()
        if json.loads(state)["unfinished"]:
            self._lease.save(state, begun=1)
        else:
            self._last_state = state

    def _save_journal(self, lines: str, how: str) -> None:
        self._claim()
        if self._last_state is None:
            self._lease.save_journal(lines, how)
        else:
            self._last_journal.append((lines, how))

    def _finish(self, result: Result) -> None:
        columns = {
            "request": self._request,
            "begun": 1,
            "result": self._vault.seal(f"result {self._lease.id}", result.to_json()),
            "card": None if result.card is None else self._vault.digest("card", result.card.id),
        }
        if self._last_state is None:
            self._lease.update(**columns)
            return
        self._lease.save(self._last_state, **columns)
        for lines, how in self._last_journal:
            self._lease.save_journal(lines, how)
