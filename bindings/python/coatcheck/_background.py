"""Blocking native calls that Ctrl-C, a stop or a cancelled task can cut short."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")


class Job(Generic[T]):
    """Runs `work` on a thread of its own. `cancel` must make it return soon."""

    def __init__(self, work: Callable[[], T], cancel: Callable[[], None]) -> None:
        from concurrent.futures import ThreadPoolExecutor

        executor = ThreadPoolExecutor(1, "coatcheck")
        self.future: Future[T] = executor.submit(work)
        self.cancel = cancel
        executor.shutdown(wait=False)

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
