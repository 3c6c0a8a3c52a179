"""One user's conversation."""

import _thread
import inspect
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Literal, Self, TypeAlias

from ._background import Background
from ._cards import Card, CardHandler, Said, answer_to_json
from ._models import Model
from ._native import Driver, unchecked_keywords
from ._results import AnswerSchema, Result, Shape, labelled_inputs
from ._tools import Tool, split_contract
from ._turn import Key, Turn
from ._types import JsonObject, Limits, Permit
from ._values import Error, checked_count

PathLike: TypeAlias = str | os.PathLike[str]

PROGRAMS = os.path.join(os.path.dirname(__file__), "bin")


class Conversation:
    """A series of turns. Two conversations share nothing, and each runs one turn at a time.

    Every function given here may be plain or async. They are called one at a time: by `run` on its
    caller's thread, and by `run_async` on its caller's loop or, if they are plain tools or models, on a
    thread. Only a tool or a reader with a `concurrency` above 1 also runs beside the rest. The options
    are those of docs/python.md.
    """

    def __init__(
        self,
        tools: Iterable[Tool[..., Any] | Callable[..., Any]] = (),
        *,
        planner: Model | None = None,
        reader: Model | None = None,
        delegate: Model | None = None,
        on_card: CardHandler | None = None,
        on_event: Callable[[JsonObject], object] | None = None,
        addresses: Iterable[str] = (),
        instructions: str = "",
        reader_instructions: str = "",
        time_zone: str = "",
        clock: Callable[[], float] = time.time,
        limits: Limits | None = None,
        permits: Iterable[Permit] = (),
        state_file: PathLike = "",
        journal: bool = True,
        save: Callable[[str], object] | None = None,
        saved: str | None = None,
        save_journal: Callable[[str, Literal["append", "replace"]], object] | None = None,
        saved_journal: str = "",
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
        self._shape = Shape(None)
        reader = planner if reader is None else reader
        delegate = reader if delegate is None else delegate
        concurrency = checked_count("a model's concurrency", getattr(reader, "concurrency", 1))
        # Whether one of the app's own functions, which may return a coroutine, runs beside the rest.
        self._side_by_side = concurrency > 1 and not isinstance(reader, Background)
        roles = {"planner": planner, "reader": reader, "delegate": delegate, "card": on_card}
        listeners = {"event": on_event, "save": save, "journal": save_journal, "audit": on_audit}
        for kind, function in (roles | listeners).items():
            if function is not None:
                self._register(kind, None, function)
        described = []
        for tool in tools:
            described.append(self._add(tool if isinstance(tool, Tool) else Tool(tool)))
        self._driver = Driver(
            {
                "tools": described,
                "can_ask": on_card is not None,
                "has_planner": planner is not None,
                "reader_concurrency": concurrency,
                "listens": {kind for kind, function in listeners.items() if function is not None},
                "addresses": addresses,
                "instructions": instructions,
                "reader_instructions": reader_instructions,
                "time_zone": time_zone,
                "limits": limits or {},
                "permits": permits,
                "state_file": os.fsencode(state_file),
                "journal": bool(journal),
                "saved_journal": saved_journal,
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
        answer_schema: AnswerSchema = None,
    ) -> Result:
        """Runs one turn to its end. Ctrl-C stops the turn, which can then be resumed.

        An input is untrusted and the user's alone, unless it is an `Input` with a label. `plan` takes
        the place of the planner's first. `unattended` says that nobody is there. The answer must fit
        `answer_schema`, which is a JSON Schema or a type such as a pydantic model.
        """
        return self._run(self._beginning(sentence, inputs, plan, unattended, answer_schema))

    async def run_async(
        self,
        sentence: str,
        *,
        inputs: Mapping[str, Any] | None = None,
        plan: str | None = None,
        unattended: bool = False,
        answer_schema: AnswerSchema = None,
    ) -> Result:
        """Like `run`. Cancelling the task stops the turn."""
        return await self._run_async(self._beginning(sentence, inputs, plan, unattended, answer_schema))

    @property
    def resumable(self) -> bool:
        """Whether the last turn was stopped, parked, killed, or cut short by a model or a failed save."""
        return self._driver.resumable()

    def resume(
        self,
        *,
        card: str | None = None,
        answer: Said | None = None,
        note: str = "",
        inputs: Mapping[str, Any] | None = None,
        answer_schema: AnswerSchema = None,
    ) -> Result:
        """Goes on with that turn, with an `answer` for the waiting card whose id is `card`, or a note.

        Raises `Error`, and releases nothing, if that card is not waiting. A conversation opened from a
        state needs `inputs` again if it has no journal, and `answer_schema` for `Result.parsed`.
        """
        return self._run(self._resuming(card, answer, note, inputs, answer_schema))

    async def resume_async(
        self,
        *,
        card: str | None = None,
        answer: Said | None = None,
        note: str = "",
        inputs: Mapping[str, Any] | None = None,
        answer_schema: AnswerSchema = None,
    ) -> Result:
        return await self._run_async(self._resuming(card, answer, note, inputs, answer_schema))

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

    def answer(self, card_id: str, approve: Said) -> bool:
        """Only `True` approves. Returns False, and releases nothing, unless that card is open."""
        taken = self._driver.answer(card_id, answer_to_json(approve))
        self._wake()
        return taken

    @property
    def open_card(self) -> Card | None:
        """The card that is open, or between turns the one that waits."""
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
        elif kind in ("call", "planner", "reader", "delegate"):
            self._blocking.add((kind, name))

    def _add(self, tool: Tool[..., Any]) -> JsonObject:
        contract, functions = split_contract(tool.contract or {})
        for key, function in functions.items():
            self._register(key, tool.name, function)
        self._register("call", tool.name, tool)
        if not isinstance(tool, Background):  # The MCP client has warned of its own tools.
            self._side_by_side |= tool.concurrency > 1
            _warn_of_unchecked(f"the tool {tool.name}", tool.input_schema)
        return {
            "name": tool.name,
            "description": tool.description,
            "input_schema": tool.input_schema,
            "output_schema": tool.output_schema,
            "contract": None if tool.contract is None else contract,
            "functions": set(functions),
            "concurrency": tool.concurrency,
        }

    def _beginning(
        self,
        sentence: str,
        inputs: Mapping[str, Any] | None,
        plan: str | None,
        unattended: bool,
        answer_schema: AnswerSchema,
    ) -> Callable[[], None]:
        shape = Shape(answer_schema)
        if shape.schema is not None:
            _warn_of_unchecked("the answer", shape.schema)
        turn = {"sentence": sentence, "inputs": labelled_inputs(inputs), "plan": plan}
        rest = {"unattended": bool(unattended), "answer_schema": shape.schema}

        def begin() -> None:
            self._driver.begin({**turn, **rest, "now_ms": int(self._clock() * 1000)})
            self._shape = shape

        return begin

    def _resuming(
        self,
        card: str | None,
        answer: Said | None,
        note: str,
        inputs: Mapping[str, Any] | None,
        answer_schema: AnswerSchema,
    ) -> Callable[[], None]:
        if card == "" or (card is None) != (answer is None):
            raise Error("`card`, the id of the waiting card, and `answer` go together")
        shape = self._shape if answer_schema is None else Shape(answer_schema)
        said = {"card": card or "", "answer": answer_to_json(answer), "note": note}

        def resume() -> None:
            self._driver.resume({**said, "inputs": labelled_inputs(inputs)})
            self._shape = shape

        return resume

    @contextmanager
    def _new_turn(self) -> Iterator[Turn]:
        if not self._busy.acquire(blocking=False):
            raise Error("a turn of this conversation is running")
        try:
            self._turn = Turn(self._driver, self._functions, loop_apart=self._side_by_side)
            yield self._turn
        finally:
            self._busy.release()
            if self._closing:
                self.close()

    def _run(self, begin: Callable[[], None]) -> Result:
        if self._has_async and _inside_event_loop():
            raise Error("async functions cannot be waited for inside an event loop: await the _async method")
        with self._new_turn() as turn:
            result = turn.run(begin)
            return self._shape.result(result)

    async def _run_async(self, begin: Callable[[], None]) -> Result:
        from ._async_turn import AsyncTurn

        with self._new_turn() as turn:
            result = await AsyncTurn(turn, self._blocking).run(begin)
            return self._shape.result(result)

    @property
    def _abandoned(self) -> bool:
        """Whether an exception is ending the turn."""
        return self._driver.interrupted() or (self._turn is not None and self._turn.abandoned)

    def _wake(self) -> None:
        if self._turn is not None:
            self._turn.wake()


def _warn_of_unchecked(owner: str, schema: JsonObject) -> None:
    if keywords := ", ".join(unchecked_keywords(schema)):
        warnings.warn(f"the schema of {owner} has keywords that are not checked: {keywords}", stacklevel=4)


def _inside_event_loop() -> bool:
    if "asyncio" not in sys.modules:
        return False
    try:
        sys.modules["asyncio"].get_running_loop()
    except RuntimeError:
        return False
    return True
