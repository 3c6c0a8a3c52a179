"""Serves the steps of one turn on the caller's thread."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from inspect import isawaitable
from typing import TYPE_CHECKING, Any

from ._background import Job
from ._models import Message, Prompt
from ._native import Driver, Step
from ._types import LATER, Card, Result
from ._values import Error, OverLimit

if TYPE_CHECKING:
    import asyncio

Key = tuple[str, str | None]
"""The kind and name of the steps that one of the app's functions serves."""

_READY = frozenset({type(None), bool, int, float, str, list, dict})


def text_of(error: BaseException) -> str:
    if isinstance(error, KeyError):  # Its text is the bare key.
        return repr(error)
    return str(error) or type(error).__name__


class Turn:
    def __init__(self, driver: Driver, functions: Mapping[Key, Callable[..., Any]]) -> None:
        self.driver = driver
        self.functions = functions
        self.abandoned = False
        self._waiting: tuple[Step, Callable[[], object]] | None = None
        self._runner: asyncio.Runner | None = None

    def run(self, begin: Callable[[], None]) -> Result:
        """Any exception stops the turn before it is passed on."""
        next_step, listener = self.driver.next, self._listen
        try:
            begin()
            while (step := next_step(listener)).kind != "done":
                if step.closed:
                    continue
                try:
                    outcome = self.start(step)
                    if type(outcome) not in _READY:
                        outcome = self._wait(step, outcome)
                    self.deliver(step, outcome)
                except Exception as error:
                    self.fail(step, error)
            return Result(*step.arguments)
        except BaseException:
            self.abandoned = True
            self.driver.abandon(listener)
            raise
        finally:
            if self._runner is not None:
                self._runner.close()

    def start(self, step: Step) -> Any:
        """Calls the app's function, which may return an awaitable or a `Job`."""
        kind = step.kind
        function = self.functions.get((kind, step.name))
        if function is None:
            raise Error(f"the conversation has no {kind}")
        if kind == "card":
            return function(Card.from_json(*step.arguments))
        if step.name is None:
            system, messages, schema = step.arguments
            return function(Prompt(system, [Message(*message) for message in messages], schema))
        return function(*step.arguments)

    def deliver(self, step: Step, outcome: object) -> None:
        if step.kind == "card":
            if outcome is not LATER:
                self.driver.answer(step.arguments[0]["id"], outcome is True)
        elif step.name is None and not isinstance(outcome, str):
            raise Error(f"a model must return a str, not {type(outcome).__name__}")
        else:
            self.driver.reply(step, outcome)

    def fail(self, step: Step, error: Exception) -> None:
        if step.kind == "card":
            raise error
        import logging

        # The result has only the exception's text. The app's developer needs its traceback.
        logging.getLogger("coatcheck").info("%s failed", step.name or step.kind, exc_info=error)
        self.driver.fail(step, text_of(error), isinstance(error, OverLimit))

    def wake(self) -> None:
        """Cuts the wait for a step short if a note, a stop or an answer has closed that step."""
        waiting = self._waiting
        if waiting is not None and waiting[0].closed:
            waiting[1]()

    @contextmanager
    def waiting(self, step: Step, cancel: Callable[[], object]) -> Iterator[None]:
        self._waiting = (step, cancel)
        try:
            self.wake()
            yield
        finally:
            self._waiting = None

    async def race(self, step: Step, outcome: Awaitable[Any]) -> Any:
        """Awaits `outcome` until the step is closed. Then it is cancelled and left behind."""
        import asyncio

        loop = asyncio.get_running_loop()
        task = asyncio.ensure_future(outcome)
        settled = asyncio.Event()
        task.add_done_callback(lambda _: settled.set())
        try:
            with self.waiting(step, lambda: loop.call_soon_threadsafe(settled.set)):
                await settled.wait()
        finally:
            left_behind = task.cancel()
        if left_behind:
            return LATER if step.kind == "card" else None
        if task.cancelled():
            raise Error("the call was cancelled")
        return task.result()

    def tell(self, kind: str, data: object) -> Any:
        """Calls the app's function for an event, an audit line or a state."""
        return None if self.abandoned and kind == "event" else self.functions[kind, None](data)

    def _wait(self, step: Step, outcome: object) -> object:
        if isinstance(outcome, Job):
            with self.waiting(step, outcome.cancel):
                return outcome.wait()
        return self._await(self.race(step, outcome)) if isawaitable(outcome) else outcome

    def _await(self, outcome: Awaitable[Any]) -> Any:
        import asyncio

        async def wait() -> Any:
            return await outcome

        if self._runner is None:
            self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        return self._runner.run(wait())

    def _listen(self, kind: str, data: object) -> str | None:
        try:
            if isawaitable(outcome := self.tell(kind, data)):
                self._await(outcome)
        except Exception as error:
            if kind == "event":
                raise
            return text_of(error)
        return None
