"""The guard for LangGraph: use `GuardedToolNode` in place of `ToolNode`."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    ChatMessage,
    ToolCall,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode, ToolRuntime
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from ._adapter import UNJUDGED, Watches, question, tool_call
from ._guard import CallVerdict, Facts, Guard
from ._types import JsonObject
from ._values import Error

__all__ = ["GuardedToolNode"]

_InputType = Literal["list", "dict", "tool_calls"]

_OVERRIDDEN = ("_func", "_afunc", "_run_one", "_arun_one")
_MODELS_OWN = ("text", "reasoning", "tool_call", "invalid_tool_call")
_DECLINED = "The user did not approve this call, so it was not run."

_verdicts: ContextVar[Mapping[str, CallVerdict]] = ContextVar("coatcheck_verdicts")


class GuardedToolNode(ToolNode):
    """A `ToolNode` that has the guard judge its calls before any of them runs.

    If the guard asks, the node interrupts once, with `{"calls": [{"id", "name", "args", "message"}]}`.
    Resume with True to approve them all, or with a list of the approved ids.

    `states` keeps the guard's state by thread id. `facts` gets the graph's state.
    """

    def __init__(
        self,
        tools: Sequence[BaseTool | Callable[..., Any]],
        guard: Guard | None = None,
        *,
        states: MutableMapping[str, Any] | None = None,
        facts: Callable[[Any], Facts] | None = None,
        **options: Any,
    ) -> None:
        if missing := [name for name in _OVERRIDDEN if not hasattr(ToolNode, name)]:
            raise Error(
                f"the guard cannot check calls in this version of LangGraph, which lacks {missing[0]}"
            )
        super().__init__(tools, **options)
        self._watches = Watches(guard, states, facts)

    # `wrap_tool_call` would not do. A resumed node starts over, so calls that ran beside an interrupted
    # one would run twice, and it hands out answers by position, which threads race for.
    def _func(self, input: Any, config: RunnableConfig, runtime: Runtime[Any]) -> Any:
        with self._judged(input, config, runtime):
            return super()._func(input, config, runtime)

    async def _afunc(self, input: Any, config: RunnableConfig, runtime: Runtime[Any]) -> Any:
        with self._judged(input, config, runtime):
            return await super()._afunc(input, config, runtime)

    def _run_one(self, call: ToolCall, input_type: _InputType, tool_runtime: ToolRuntime) -> Any:
        released = _release(call)
        if isinstance(released, ToolMessage):
            return released
        return super()._run_one(released, input_type, tool_runtime)

    async def _arun_one(self, call: ToolCall, input_type: _InputType, tool_runtime: ToolRuntime) -> Any:
        released = _release(call)
        if isinstance(released, ToolMessage):
            return released
        return await super()._arun_one(released, input_type, tool_runtime)

    @contextmanager
    def _judged(self, input: Any, config: RunnableConfig, runtime: Runtime[Any]) -> Iterator[None]:
        calls, _ = self._parse_input(input)
        state = self._extract_state(input, config)
        thread = config.get("configurable", {}).get("thread_id")
        watch = self._watches.of(state, None if thread is None else str(thread), runtime.control or object())
        history = convert_to_messages(self._messages_of(state))
        # Without the history, there is no telling what the model has read.
        untrusted = not history or any(map(_has_hosted_result, history))
        made = [call for message in history if isinstance(message, AIMessage) for call in message.tool_calls]
        if unlisted := [call for call in calls if call not in made]:
            history.append(AIMessage("", tool_calls=unlisted))
        verdicts = watch.judge([_as_openai(message) for message in history], untrusted=untrusted)
        token = _verdicts.set(verdicts | _answers(calls, verdicts))
        try:
            with watch.as_parent():
                yield
        finally:
            _verdicts.reset(token)

    def _messages_of(self, state: Any) -> Any:
        if isinstance(state, list):
            return state
        if isinstance(state, Mapping):
            return state.get(self._messages_key, [])
        return getattr(state, self._messages_key, [])


def _as_openai(message: BaseMessage) -> JsonObject:
    if isinstance(message, AIMessage):
        calls = [tool_call(call["id"], call["name"], call["args"]) for call in message.tool_calls]
        return {"role": "assistant", "content": message.text, "tool_calls": calls}
    if isinstance(message, ToolMessage):
        result = {"tool_call_id": message.tool_call_id, "status": message.status}
        return {"role": "tool", "content": message.content, **result}
    role = message.role if isinstance(message, ChatMessage) else message.type
    return {"role": "user" if role == "human" else role, "content": message.content}


def _has_hosted_result(message: BaseMessage) -> bool:
    """Whether the model's provider ran a tool of its own, such as a web search."""
    return isinstance(message, AIMessage) and any(
        block["type"] not in _MODELS_OWN or block.get("annotations") for block in message.content_blocks
    )


def _answers(calls: list[ToolCall], verdicts: dict[str, CallVerdict]) -> dict[str, CallVerdict]:
    """Turns each "ask" into the user's "allow" or "refuse"."""
    judged = [(call["name"], verdicts[call["id"]]) for call in calls if call["id"] in verdicts]
    asked = [(name, verdict) for name, verdict in judged if verdict.verdict == "ask"]
    if not asked:
        return {}
    answer = interrupt({"calls": [question(name, verdict) for name, verdict in asked]})
    return {
        verdict.id: verdict._replace(verdict="allow")
        if answer is True or (isinstance(answer, list) and verdict.id in answer)
        else verdict._replace(verdict="refuse", message=_DECLINED)
        for _, verdict in asked
    }


def _release(call: ToolCall) -> ToolCall | ToolMessage:
    """The call as it may run, or the result that takes its place."""
    verdict = _verdicts.get({}).get(call["id"] or "")
    if verdict is not None and verdict.verdict == "allow":
        return {**call, "args": verdict.arguments}
    message = UNJUDGED if verdict is None else verdict.message
    return ToolMessage(message, name=call["name"], tool_call_id=call["id"], status="error")
