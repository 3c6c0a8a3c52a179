"""Serves the steps of one turn on the caller's event loop."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Container
from concurrent.futures import Future
from contextlib import suppress
from inspect import isawaitable

from ._background import Daemon, Job, on_a_thread
from ._native import Step
from ._turn import Key, Turn, text_of
from ._types import JsonObject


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
        self._beside: set[asyncio.Task[None]] = set()

    async def run(self, begin: Callable[[], None]) -> JsonObject:
        try:
            begin()
            while (step := await self._next()).kind != "done":
                self._turn.wake()
                if step.beside:
                    task = asyncio.create_task(self._serve(step))
                    self._beside.add(task)
                    task.add_done_callback(self._beside.discard)
                else:
                    await self._serve(step)
            return dict(*step.arguments)
        except BaseException as error:
            ended = self._abandon()
            # The conversation must be ready for another turn by the time the caller sees the error.
            while not ended.done() and not isinstance(error, GeneratorExit):
                with suppress(asyncio.CancelledError):
                    await asyncio.shield(asyncio.wrap_future(ended))
            raise
        finally:
            for task in self._beside:
                task.cancel()
            self._thread.finish()

    def _next(self) -> asyncio.Future[Step]:
        return asyncio.wrap_future(self._thread.submit(lambda: self._turn.driver.next(self._listen)))

    async def _serve(self, step: Step) -> None:
        if step.closed:
            return
        try:
            if (step.kind, step.name) in self._blocking:
                outcome = await self._turn.race(step, self._start_on_a_thread(step))
            else:
                outcome = self._turn.start(step)
            if isinstance(outcome, Job):
                outcome = outcome.wait_async()
            if isawaitable(outcome):
                outcome = await self._turn.race(step, outcome)
            self._turn.deliver(step, outcome)
        except Exception as error:
            self._turn.fail(step, error)

    def _start_on_a_thread(self, step: Step) -> Awaitable[object]:
        if step.beside:  # The loop's pool may be narrower than the function's `concurrency`.
            return asyncio.wrap_future(on_a_thread(self._turn.start, step))
        return asyncio.to_thread(self._turn.start, step)

    def _abandon(self) -> Future[None]:
        self._turn.abandoned = True
        self._turn.driver.stop()
        if self._event is not None:
            self._event.cancel()
        return self._thread.submit(lambda: self._turn.driver.abandon(self._listen))

    def _listen(self, kind: str, *data: object) -> str | None:
        """Runs on the driver's thread."""

        async def tell() -> None:
            # Set on the loop, where `_abandon` reads it, so that no cancellation can come in between.
            self._event = asyncio.current_task() if kind == "event" else None
            if isawaitable(outcome := self._turn.tell(kind, *data)):
                await outcome

        try:
            self._context.run(asyncio.run_coroutine_threadsafe, tell(), self._loop).result()
        except Exception as error:
            if kind == "event":
                raise
            return text_of(error)
        return None
