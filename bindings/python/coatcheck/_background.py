"""Threads and loops for work that Ctrl-C, a stop or a cancelled task can cut short."""

import _thread
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    import asyncio
    from concurrent.futures import Future

T = TypeVar("T")


class Daemon:
    """Runs functions in order on one thread. Unlike an executor's, it does not hold up the program's exit."""

    def __init__(self) -> None:
        import queue
        import threading

        self._queue: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        threading.Thread(target=self._serve, name="coatcheck", daemon=True).start()

    def submit(self, work: Callable[[], T]) -> "Future[T]":
        from concurrent.futures import Future

        future: Future[T] = Future()
        self._queue.put((future, work))
        return future

    def finish(self) -> None:
        """The thread ends after what was submitted."""
        self._queue.put(None)

    def _serve(self) -> None:
        for future, work in iter(self._queue.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except BaseException as error:
                    future.set_exception(error)


def on_a_thread(work: Callable[..., T], *arguments: object) -> "Future[T]":
    """Starts `work` on a new `Daemon`, with the caller's context variables."""
    import contextvars

    thread, context = Daemon(), contextvars.copy_context()
    try:
        return thread.submit(lambda: context.run(work, *arguments))
    finally:
        thread.finish()


def _result_of(future: "Future[T]") -> T:
    """Waits in slices, since a Ctrl-C that comes just before a wait does not end that wait."""
    from concurrent.futures import wait

    while not future.done():
        wait([future], timeout=0.05)
    return future.result()


async def _awaited(outcome: Awaitable[T]) -> T:
    return await outcome


class Loop:
    """An event loop, made when it is first needed, that runs on the thread that waits."""

    def __init__(self) -> None:
        self._runner: asyncio.Runner | None = None

    def wait(self, outcome: Awaitable[T]) -> T:
        import asyncio

        if self._runner is None:
            self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        return self._runner.run(_awaited(outcome))

    def close(self) -> None:
        if self._runner is not None:
            self._runner.close()


class LoopApart:
    """Like `Loop`, but it has a thread of its own, so that several threads can wait at once."""

    def __init__(self) -> None:
        self._lock = _thread.allocate_lock()
        self._running: tuple[asyncio.AbstractEventLoop, Future[None]] | None = None
        self._closed = False

    def wait(self, outcome: Awaitable[T]) -> T:
        import asyncio

        with self._lock:
            if self._closed:  # For a step that the turn has left behind.
                return asyncio.run(_awaited(outcome))
            if self._running is None:
                loop = asyncio.new_event_loop()
                self._running = loop, on_a_thread(self._serve, loop)
            future = asyncio.run_coroutine_threadsafe(_awaited(outcome), self._running[0])
        try:
            return _result_of(future)
        except BaseException:
            future.cancel()
            raise

    def close(self) -> None:
        """Cancels what still runs, and waits for it."""
        with self._lock:
            self._closed = True
        if self._running is not None:
            loop, ended = self._running
            loop.call_soon_threadsafe(loop.stop)
            ended.result()

    @staticmethod
    def _serve(loop: "asyncio.AbstractEventLoop") -> None:
        import asyncio

        with asyncio.Runner(loop_factory=lambda: loop):
            loop.run_forever()


class Job(Generic[T]):
    """Runs `work` on a thread of its own. `cancel` must make it return soon."""

    def __init__(self, work: Callable[[], T], cancel: Callable[[], None]) -> None:
        self.future = on_a_thread(work)
        self.cancel = cancel

    def wait(self) -> T:
        try:
            return _result_of(self.future)
        finally:
            self.cancel()

    async def wait_async(self) -> T:
        import asyncio

        try:
            return await asyncio.wrap_future(self.future)
        finally:
            self.cancel()


class Background(Generic[T]):
    """A function of one argument that a conversation starts as a `Job`, and anyone else just calls."""

    def start(self, argument: Any) -> Job[T]:
        raise NotImplementedError

    def __call__(self, argument: Any) -> T:
        return self.start(argument).wait()
