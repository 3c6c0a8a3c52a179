"""Blocking native calls that Ctrl-C, a stop or a cancelled task can cut short."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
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


class Job(Generic[T]):
    """Runs `work` on a thread of its own. `cancel` must make it return soon."""

    def __init__(self, work: Callable[[], T], cancel: Callable[[], None]) -> None:
        thread = Daemon()
        self.future = thread.submit(work)
        self.cancel = cancel
        thread.finish()

    def wait(self) -> T:
        try:
            return self.future.result()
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
