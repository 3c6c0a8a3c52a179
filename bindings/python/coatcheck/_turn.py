"""Serves the steps of one turn on the caller's thread."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from inspect import isawaitable
from typing import Any

from ._background import Job, Loop, LoopApart, on_a_thread
from ._cards import LATER, Card, answer_to_json
from ._models import Message, ModelReply, Prompt, PromptTooLong
from ._native import Driver, Step
from ._types import JsonObject
from ._values import Error, OverLimit

Key = tuple[str, str | None]
"""The kind and name of the steps that one of the app's functions serves."""

_READY = frozenset({type(None), bool, int, float, str, list, dict})


def text_of(error: BaseException) -> str:
    if isinstance(error, KeyError):  # Its text is the bare key.
        return repr(error)
    return str(error) or type(error).__name__


class Turn:
    """Steps that run side by side get a thread each. With `loop_apart`, so does the loop for coroutines."""

    def __init__(
        self, driver: Driver, functions: Mapping[Key, Callable[..., Any]], *, loop_apart: bool = False
    ) -> None:
        self.driver = driver
        self.functions = functions
        self.abandoned = False
        self._waiting: dict[Step, Callable[[], object]] = {}
        self._loop = LoopApart() if loop_apart else Loop()

    def run(self, begin: Callable[[], None]) -> JsonObject:
        """Returns the result. Any exception stops the turn before it is passed on."""
        next_step, listener = self.driver.next, self._listen
        try:
            begin()
            while (step := next_step(listener)).kind != "done":
                if self._waiting:
                    self.wake()
                if step.beside:
                    on_a_thread(self._serve_beside, step)
                else:
                    self._serve(step)
            return dict(*step.arguments)
        except BaseException:
            self.abandoned = True
            self.driver.abandon(listener)
            raise
        finally:
            self.wake()
            self._loop.close()

    def _serve(self, step: Step) -> None:
        if step.closed:
            return
        try:
            outcome = self.start(step)
            if type(outcome) not in _READY:
                outcome = self._wait(step, outcome)
            self.deliver(step, outcome)
        except Exception as error:
            self.fail(step, error)

    def _serve_beside(self, step: Step) -> None:
        with suppress(Error):  # The conversation may have been closed meanwhile.
            try:
                self._serve(step)
            except BaseException as error:  # Such as SystemExit. The turn must not wait for ever.
                self.fail(step, error)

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
                self.driver.answer(step.arguments[0]["id"], answer_to_json(outcome))
        elif step.name is not None:
            self.driver.reply(step, outcome)
        elif isinstance(outcome, ModelReply):
            self.driver.reply(step, {"text": outcome.text, "usage": outcome.usage._asdict()})
        elif isinstance(outcome, str):
            self.driver.reply(step, outcome)
        else:
            raise Error(f"a model must return a str, not {type(outcome).__name__}")

    def fail(self, step: Step, error: BaseException) -> None:
        if step.kind == "card":
            raise error
        if step.closed:
            return
        import logging

        # The result has only the exception's text. The app's developer needs its traceback.
        logging.getLogger("coatcheck").info("%s failed", step.name or step.kind, exc_info=error)
        over_limit = isinstance(error, PromptTooLong if step.name is None else OverLimit)
        self.driver.fail(step, text_of(error), over_limit)

    def wake(self) -> None:
        """Cuts short the wait for each step that the turn no longer needs."""
        for step, cancel in self._waiting.copy().items():
            if step.closed:
                cancel()

    @contextmanager
    def waiting(self, step: Step, cancel: Callable[[], object]) -> Iterator[None]:
        self._waiting[step] = cancel
        try:
            if step.closed:
                cancel()
            yield
        finally:
            del self._waiting[step]

    async def race(self, step: Step, outcome: Awaitable[Any]) -> Any:
        """Awaits `outcome` until the step is closed. Then it is cancelled and left behind."""
        import asyncio

        loop = asyncio.get_running_loop()
        task = asyncio.ensure_future(outcome)
        settled = asyncio.Event()
        task.add_done_callback(lambda _: settled.set())

        def cut_short() -> None:
            with suppress(RuntimeError):  # Another thread may come here after the loop has ended.
                loop.call_soon_threadsafe(settled.set)

        try:
            with self.waiting(step, cut_short):
                await settled.wait()
        finally:
            left_behind = task.cancel()
        if left_behind:
            return LATER if step.kind == "card" else None
        if task.cancelled():
            raise Error("the call was cancelled")
        return task.result()

    def tell(self, kind: str, *data: object) -> Any:
        """Calls the app's function for an event, an audit line, a state or the journal."""
        return None if self.abandoned and kind == "event" else self.functions[kind, None](*data)

    def _wait(self, step: Step, outcome: object) -> object:
        if isinstance(outcome, Job):
            with self.waiting(step, outcome.cancel):
                return outcome.wait()
        return self._loop.wait(self.race(step, outcome)) if isawaitable(outcome) else outcome

    def _listen(self, kind: str, *data: object) -> str | None:
        try:
            if isawaitable(outcome := self.tell(kind, *data)):
                self._loop.wait(outcome)
        except Exception as error:
            if kind == "event":
                raise
            return text_of(error)
        return None
