"""Two ways to get a stored request served. Each starts it, and returns a future for its end."""

import asyncio
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from coatcheck import Result
from coatcheck.service import Request, Service

if TYPE_CHECKING:
    from coatcheck.temporal import Temporal


class Here:
    """On threads of this process."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._threads = ThreadPoolExecutor(8)

    def __call__(self, request: Request) -> Future[Result]:
        return self._threads.submit(self._service.serve, request)


class OnTemporal:
    """On any process that has called `work`."""

    def __init__(self, service: Service, address: str) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._temporal = asyncio.run_coroutine_threadsafe(
            self._connect(service, address), self._loop
        ).result()

    def __call__(self, request: Request) -> Future[Result]:
        return asyncio.run_coroutine_threadsafe(self._temporal.serve(request), self._loop)

    def work(self) -> Future[None]:
        async def work() -> None:
            await self._temporal.worker().run()

        return asyncio.run_coroutine_threadsafe(work(), self._loop)

    @staticmethod
    async def _connect(service: Service, address: str) -> "Temporal":
        from coatcheck.temporal import Temporal
        from temporalio.client import Client

        return Temporal(await Client.connect(address), service, task_queue="inbox")
