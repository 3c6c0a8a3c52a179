"""Serves the requests of a `Service` on Temporal's workers. Needs `coatcheck[temporal]`.

A conversation is a workflow, a request is an update of it, and an activity runs the turn up to its next
card or its end. The history holds ids and statuses. Everything else stays in the store.
"""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from temporalio import activity, workflow
from temporalio.client import Client, WithStartWorkflowOperation, WorkflowUpdateHandle, WorkflowUpdateStage
from temporalio.common import RetryPolicy, WorkflowIDConflictPolicy
from temporalio.exceptions import ApplicationError
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import Worker

from ._background import on_a_thread
from ._results import Result
from .service import Refused, Request, Service
from .sql import Busy

__all__ = ["Temporal"]

_SERVE = "coatcheck.serve"
_REQUESTS_IN_A_HISTORY = 20  # Each of the workflow's steps replays it.
_IDLE = timedelta(days=30)
_LONGEST_TURN = timedelta(days=7)
# Temporal turns an update away while its workflow's tasks time out, or while it has too many updates.
_PASSING = (RPCStatusCode.FAILED_PRECONDITION, RPCStatusCode.RESOURCE_EXHAUSTED, RPCStatusCode.ABORTED)
_RETRY_SECONDS = 1
_PATIENCE_SECONDS = 300


@dataclass(frozen=True)
class _Terms:
    conversation: str
    lease: float


# Temporal's sandbox would import the native module anew. This class touches nothing but its own fields.
@workflow.defn(name="coatcheck.conversation", sandboxed=False)
class _Conversation:
    """Puts the requests in order. It ends when it has long been idle, and the next request starts it again."""

    @workflow.init
    def __init__(self, terms: _Terms) -> None:
        self._terms = terms
        self._one_at_a_time = asyncio.Lock()
        self._served = 0

    @workflow.run
    async def run(self, terms: _Terms) -> None:
        with suppress(TimeoutError):
            await workflow.wait_condition(lambda: self._served >= _REQUESTS_IN_A_HISTORY, timeout=_IDLE)
        await workflow.wait_condition(workflow.all_handlers_finished)
        if self._served > 0:
            workflow.continue_as_new(terms)

    @workflow.update(name=_SERVE)
    async def serve(self, request: str) -> str:
        lease = timedelta(seconds=self._terms.lease)
        async with self._one_at_a_time:
            self._served += 1
            status: str = await workflow.execute_activity(
                _SERVE,
                args=[request, self._terms.conversation],
                result_type=str,
                start_to_close_timeout=_LONGEST_TURN,
                heartbeat_timeout=lease,
                retry_policy=RetryPolicy(initial_interval=lease / 10, maximum_interval=lease),
            )
            return status


class Temporal:
    """Hands requests to the workers of `task_queue`, and makes such workers."""

    def __init__(self, client: Client, service: Service, *, task_queue: str = "coatcheck") -> None:
        self._client = client
        self._service = service
        self._task_queue = task_queue

    def worker(self, **options: Any) -> Worker:
        """A worker to `run`, with more options of Temporal's. By default it runs eight turns at once."""
        defaults: dict[str, Any] = {
            "max_concurrent_activities": 8,
            # With no cache, a parked turn takes no memory, and nothing waits for a worker that has died.
            "max_cached_workflows": 0,
            # A busy worker must not take more of these than it can finish before they time out.
            "max_concurrent_workflow_tasks": 4,
        }
        return Worker(
            self._client,
            task_queue=self._task_queue,
            workflows=[_Conversation],
            activities=[self._serve],
            **defaults | options,
        )

    async def start(self, request: Request) -> None:
        """Returns once a worker has put the request in its workflow, after which it will be served."""
        await self._update(request, WorkflowUpdateStage.ACCEPTED)

    async def serve(self, request: Request) -> Result:
        """Like `Service.serve`, but on a worker."""
        await (await self._update(request, WorkflowUpdateStage.COMPLETED)).result()
        return await asyncio.to_thread(self._service.serve, request)  # It only reads the result.

    async def _update(self, request: Request, stage: WorkflowUpdateStage) -> WorkflowUpdateHandle[str]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return await self._try_update(request, stage)
            except RPCError as error:
                if error.status not in _PASSING or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(_RETRY_SECONDS)

    async def _try_update(self, request: Request, stage: WorkflowUpdateStage) -> WorkflowUpdateHandle[str]:
        start = WithStartWorkflowOperation(
            _Conversation.run,
            _Terms(request.conversation, self._service.store.lease),
            id=f"coatcheck-{request.conversation}",
            task_queue=self._task_queue,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
        )
        return await self._client.start_update_with_start_workflow(
            _SERVE,
            request.id,
            id=await asyncio.to_thread(self._service._stamp, request),
            start_workflow_operation=start,
            wait_for_stage=stage,
        )

    @activity.defn(name=_SERVE)
    async def _serve(self, request: str, conversation: str) -> str:
        turn = asyncio.wrap_future(on_a_thread(self._serve_here, Request(request, conversation)))
        while not (await asyncio.wait([turn], timeout=self._service.store.lease / 4))[0]:
            activity.heartbeat()
        return turn.result()

    def _serve_here(self, request: Request) -> str:
        try:
            return self._service.serve(request, wait=0).status
        except Refused:
            return "refused"
        except Exception as error:
            if not isinstance(error, Busy):
                logging.getLogger("coatcheck").exception("The request %s will be tried again", request.id)
            kind = type(error).__name__
        # Raised out here, with no cause: an exception's text may hold values, and goes into the history.
        raise ApplicationError("The request is not served yet; see the worker's log.", type=kind)
