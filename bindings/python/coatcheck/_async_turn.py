"""Serves the steps of one turn on the caller's event loop."""

import asyncio
import contextvars
from collections.abc import Callable, Container
from concurrent.futures import Future
from contextlib import suppress
from inspect import isawaitable

from ._background import Daemon, Job
from ._native import Step
from ._turn import Key, Turn, text_of
from ._types import Result


class AsyncTurn:
    """The driver blocks, so it gets a thread, and so do `blocking` functions. The rest run on the loop."""

    def __init__(self, turn: Turn, blocking: Container[Key]) -> None:
        self._turn = turn
        self._blocking = blocking
        self._loop = asyncio.get_running_loop()
        self._context = contextvars.copy_context()
        # Not the loop's shared pool: turns whose cards wait would use it up.
        self._thread = Daemon()
        self._event: asyncio.Task[None] | None = None

    async def run(self, begin: Callable[[], None]) -> Result:
        try:
            begin()
            while (step := await self._next()).kind != "done":
                if not step.closed:
                    await self._serve(step)
            return Result(*step.arguments)
        except BaseException as error:
            ended = self._abandon()
            # The conversation must be ready for another turn by the time the caller sees the error.
            while not ended.done() and not isinstance(error, GeneratorExit):
                with suppress(asyncio.CancelledError):
                    await asyncio.shield(asyncio.wrap_future(ended))
            raise
        finally:
            self._thread.finish()

    def _next(self) -> asyncio.Future[Step]:
        return asyncio.wrap_future(self._thread.submit(lambda: self._turn.driver.next(self._listen)))

    async def _serve(self, step: Step) -> None:
        try:
            if (step.kind, step.name) in self._blocking:
                outcome = await self._turn.race(step, asyncio.to_thread(self._turn.start, step))
            else:
                outcome = self._turn.start(step)
            if isinstance(outcome, Job):
                outcome = outcome.wait_async()
            if isawaitable(outcome):
                outcome = await self._turn.race(step, outcome)
            self._turn.deliver(step, outcome)
        except Exception as error:
            self._turn.fail(step, error)

    def _abandon(self) -> Future[None]:
        self._turn.abandoned = True
        self._turn.driver.stop()
        if self._event is not None:
            self._event.cancel()
        return self._thread.submit(lambda: self._turn.driver.abandon(self._listen))

    def _listen(self, kind: str, data: object) -> str | None:
        """Runs on the driver's thread."""

        async def tell() -> None:
            # Set on the loop, where `_abandon` reads it, so that no cancellation can come in between.
            self._event = asyncio.current_task() if kind == "event" else None
            if isawaitable(outcome := self._turn.tell(kind, data)):
                await outcome

        try:
            self._context.run(asyncio.run_coroutine_threadsafe, tell(), self._loop).result()
        except Exception as error:
            if kind == "event":
                raise
            return text_of(error)
        return None
