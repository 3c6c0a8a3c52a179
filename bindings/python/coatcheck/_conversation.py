"""One user's conversation."""

import _thread
import inspect
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Self, TypeAlias

from ._background import Background
from ._models import Model
from ._native import Driver
from ._tools import Tool, split_contract
from ._turn import Key, Turn
from ._types import Card, CardHandler, Input, JsonObject, Limits, Result
from ._values import Error

PathLike: TypeAlias = str | os.PathLike[str]

PROGRAMS = os.path.join(os.path.dirname(__file__), "bin")


class Conversation:
    """A series of turns. Two conversations share nothing, and each runs one turn at a time.

    Every function given here may be plain or async. They are called one at a time: by `run` on its
    caller's thread, and by `run_async` on its caller's loop or, if they are plain tools or models, on a
    thread. The options are those of docs/python.md.
    """

    def __init__(
        self,
        tools: Iterable[Tool[..., Any] | Callable[..., Any]] = (),
        *,
        planner: Model | None = None,
        reader: Model | None = None,
        on_card: CardHandler | None = None,
        on_event: Callable[[JsonObject], object] | None = None,
        addresses: Iterable[str] = (),
        instructions: str = "",
        reader_instructions: str = "",
        time_zone: str = "",
        clock: Callable[[], float] = time.time,
        limits: Limits | None = None,
        state_file: PathLike = "",
        save: Callable[[str], object] | None = None,
        saved: str | None = None,
        key: bytes = b"",
        audit_file: PathLike = "",
        on_audit: Callable[[JsonObject], object] | None = None,
    ) -> None:
        self._functions: dict[Key, Callable[..., Any]] = {}
        self._blocking: set[Key] = set()
        self._has_async = False
        self._clock = clock
        self._busy = _thread.allocate_lock()
        self._closing = False
        self._turn: Turn | None = None
        roles = {"planner": planner, "reader": planner if reader is None else reader, "card": on_card}
        listeners = {"event": on_event, "save": save, "audit": on_audit}
        for kind, function in (roles | listeners).items():
            if function is not None:
                self._register(kind, None, function)
        self._driver = Driver(
            {
                "tools": [self._add(tool if isinstance(tool, Tool) else Tool(tool)) for tool in tools],
                "can_ask": on_card is not None,
                "listens": {kind for kind, function in listeners.items() if function is not None},
                "addresses": addresses,
                "instructions": instructions,
                "reader_instructions": reader_instructions,
                "time_zone": time_zone,
                # With no planner to try again, the first failure is the result.
                "limits": {**({} if planner is not None else {"attempts": 1}), **(limits or {})},
                "state_file": os.fsencode(state_file),
                "saved": saved,
                "key": key,
                "audit_file": os.fsencode(audit_file),
                "worker": os.fsencode(os.path.join(PROGRAMS, "coatcheck-worker")),
            }
        )

    def run(
        self,
        sentence: str,
        *,
        inputs: Mapping[str, Any] | None = None,
        plan: str | None = None,
        unattended: bool = False,
    ) -> Result:
        """Runs one turn to its end. Ctrl-C stops the turn, which can then be resumed.

        An input is untrusted and the user's alone, unless it is an `Input` with a label. `plan` takes
        the place of the planner's first. `unattended` says that nobody is there.
        """
        return self._run(self._beginning(sentence, inputs, plan, unattended))

    async def run_async(
        self,
        sentence: str,
        *,
        inputs: Mapping[str, Any] | None = None,
        plan: str | None = None,
        unattended: bool = False,
    ) -> Result:
        """Like `run`. Cancelling the task stops the turn."""
        return await self._run_async(self._beginning(sentence, inputs, plan, unattended))

    @property
    def resumable(self) -> bool:
        """Whether the last turn was stopped, killed, or cut short by a model or a failed save."""
        return self._driver.resumable()

    def resume(self, *, inputs: Mapping[str, Any] | None = None) -> Result:
        """Goes on with that turn. A conversation opened from a state needs its inputs again."""
        return self._run(lambda: self._driver.resume(_pairs(inputs)))

    async def resume_async(self, *, inputs: Mapping[str, Any] | None = None) -> Result:
        return await self._run_async(lambda: self._driver.resume(_pairs(inputs)))

    # The next four are safe from any thread, and from inside the app's functions.

    def note(self, text: str) -> bool:
        """Steers the running turn from its next command. False if there is none, or it is ending."""
        taken = self._driver.note(text)
        self._wake()
        return taken

    def stop(self) -> None:
        """Ends the running turn, if there is one, as `STOPPED`."""
        with suppress(Error):  # A closed conversation has none.
            self._driver.stop()
        self._wake()

    def answer(self, card_id: str, approve: bool) -> bool:
        """Only `True` approves. Returns False, and releases nothing, unless that card is open."""
        taken = self._driver.answer(card_id, approve is True)
        self._wake()
        return taken

    @property
    def open_card(self) -> Card | None:
        card = self._driver.open_card()
        return None if card is None else Card.from_json(card)

    def close(self) -> None:
        """Ends the workers and unlocks the state file. A running turn is stopped, and does so as it ends."""
        self._closing = True
        if not self._busy.acquire(blocking=False):
            self.stop()
            return
        try:
            self._driver.close()
        finally:
            self._busy.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    def _register(self, kind: str, name: str | None, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise Error(f"the {kind} function is a {type(function).__name__}, which cannot be called")
        if isinstance(function, Background):
            self._functions[kind, name] = function.start
            return
        called = inner = function
        if isinstance(function, Tool):
            called, inner = function.invoke, function.function
        self._functions[kind, name] = called
        if inspect.iscoroutinefunction(inner) or inspect.iscoroutinefunction(type(inner).__call__):
            self._has_async = True
        elif kind in ("call", "planner", "reader"):
            self._blocking.add((kind, name))

    def _add(self, tool: Tool[..., Any]) -> JsonObject:
        contract, functions = split_contract(tool.contract or {})
        for key, function in functions.items():
            self._register(key, tool.name, function)
        self._register("call", tool.name, tool)
        return {
            "name": tool.name,
            "description": tool.description,
            "input_schema": tool.input_schema,
            "output_schema": tool.output_schema,
            "contract": None if tool.contract is None else contract,
            "functions": set(functions),
        }

    def _beginning(
        self, sentence: str, inputs: Mapping[str, Any] | None, plan: str | None, unattended: bool
    ) -> Callable[[], None]:
        if plan is None and ("planner", None) not in self._functions:
            raise Error("the conversation has no planner, so the turn needs a plan")
        turn = {"sentence": sentence, "inputs": _pairs(inputs), "plan": plan, "unattended": bool(unattended)}
        return lambda: self._driver.begin(turn | {"now_ms": int(self._clock() * 1000)})

    @contextmanager
    def _new_turn(self) -> Iterator[Turn]:
        if not self._busy.acquire(blocking=False):
            raise Error("a turn of this conversation is running")
        try:
            self._turn = Turn(self._driver, self._functions)
            yield self._turn
        finally:
            self._busy.release()
            if self._closing:
                self.close()

    def _run(self, begin: Callable[[], None]) -> Result:
        if self._has_async and _inside_event_loop():
            raise Error("async functions cannot be waited for inside an event loop: await the _async method")
        with self._new_turn() as turn:
            return turn.run(begin)

    async def _run_async(self, begin: Callable[[], None]) -> Result:
        from ._async_turn import AsyncTurn

        with self._new_turn() as turn:
            return await AsyncTurn(turn, self._blocking).run(begin)

    def _wake(self) -> None:
        if self._turn is not None:
            self._turn.wake()


def _pairs(inputs: Mapping[str, Any] | None) -> dict[str, tuple[Any, Any]]:
    def pair(given: object) -> tuple[Any, Any]:
        if isinstance(given, Result):
            return given.answer, given.label
        return (given.value, given.label) if isinstance(given, Input) else (given, None)

    return {identifier: pair(given) for identifier, given in (inputs or {}).items()}


def _inside_event_loop() -> bool:
    if "asyncio" not in sys.modules:
        return False
    try:
        sys.modules["asyncio"].get_running_loop()
    except RuntimeError:
        return False
    return True
