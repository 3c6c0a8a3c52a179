"""The guard for LangChain: `create_agent(model, tools, middleware=[Guarded()])`."""

from collections.abc import Awaitable, Callable, MutableMapping
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ToolCallRequest
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langgraph.config import get_config
from langgraph.runtime import Runtime, get_runtime

from ._adapter import UNJUDGED, GuardStore, Watch, Watches
from ._guard import Facts, Guard
from ._langchain_core import answered, refusal, release, translate, watch_of

__all__ = ["Guarded"]


class _State(AgentState[Any]):
    coatcheck_released: NotRequired[Annotated[list[ToolCall], PrivateStateAttr]]


class Guarded(AgentMiddleware[_State, Any]):
    """Has the guard judge the calls of each reply before any of them runs. Put it first in the list.

    If the guard asks, the agent interrupts once, with `{"calls": [{"id", "name", "args", "message"}]}`.
    Resume with True to approve them all, or with a list of the approved ids.

    `store` or `states` keeps the guard's state by thread id. `facts` gets the agent's state.
    """

    state_schema = _State

    def __init__(
        self,
        guard: Guard | None = None,
        *,
        store: GuardStore | None = None,
        states: MutableMapping[str, Any] | None = None,
        facts: Callable[[Any], Facts] | None = None,
    ) -> None:
        super().__init__()
        self._watches = Watches(guard, store, states, facts)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Any]) -> Any:
        self._read(request)
        return handler(request)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[Any]]
    ) -> Any:
        self._read(request)
        return await handler(request)

    def after_model(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        """A refused call gets its result here, so it reaches no middleware that runs tools itself."""
        watch, history = self._watch(state), state["messages"]
        verdicts = watch.judge(translate(history))
        done = set()
        for reply in reversed(history):
            if isinstance(reply, AIMessage):
                break
            if isinstance(reply, ToolMessage):
                done.add(reply.tool_call_id)
        else:
            return {"coatcheck_released": []}
        waiting = [call for call in reply.tool_calls if call["id"] not in done]
        verdicts = answered(watch, waiting, verdicts)
        outcomes = [release(call, verdicts) for call in waiting]
        released = {each["id"]: each for each in outcomes if not isinstance(each, ToolMessage)}
        refusals = [each for each in outcomes if isinstance(each, ToolMessage)]
        calls = [released.get(call["id"], call) for call in reply.tool_calls]
        changed = [reply.model_copy(update={"tool_calls": calls})] if calls != reply.tool_calls else []
        return {"messages": [*changed, *refusals], "coatcheck_released": list(released.values())}

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        if not _is_released(request):
            return refusal(request.tool_call, UNJUDGED)
        with self._watch(request.state).as_parent():
            return handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        if not _is_released(request):
            return refusal(request.tool_call, UNJUDGED)
        with self._watch(request.state).as_parent():
            return await handler(request)

    def _read(self, request: ModelRequest[Any]) -> None:
        """The system prompt is in no state, so the guard gets it here."""
        system = request.system_message.text if request.system_message else ""
        self._watch(request.state).judge(translate(request.state["messages"]), system=str(system))

    def _watch(self, state: Any) -> Watch:
        return watch_of(self._watches, state, get_config(), get_runtime())


def _is_released(request: ToolCallRequest) -> bool:
    """Another middleware may have changed the call, or jumped past the guard."""
    call = request.tool_call
    return any(
        (each["id"], each["name"], each["args"]) == (call["id"], call["name"], call["args"])
        for each in request.state.get("coatcheck_released", ())
    )
