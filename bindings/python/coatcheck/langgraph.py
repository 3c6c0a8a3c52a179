"""The guard for LangGraph: use `GuardedToolNode` in place of `ToolNode`."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from langchain_core.messages import AIMessage, ToolCall, ToolMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode, ToolRuntime
from langgraph.runtime import Runtime

from ._adapter import GuardStore, Watches
from ._guard import CallVerdict, Facts, Guard
from ._langchain_core import answered, release, translate, watch_of
from ._values import Error

__all__ = ["GuardedToolNode"]

_InputType = Literal["list", "dict", "tool_calls"]

_OVERRIDDEN = ("_func", "_afunc", "_run_one", "_arun_one")

_verdicts: ContextVar[Mapping[str, CallVerdict]] = ContextVar("coatcheck_verdicts")


class GuardedToolNode(ToolNode):
    """A `ToolNode` that has the guard judge its calls before any of them runs.

    If the guard asks, the node interrupts once, with `{"calls": [{"id", "name", "args", "message"}]}`.
    Resume with True to approve them all, or with a list of the approved ids.

    `store` or `states` keeps the guard's state by thread id. `facts` gets the graph's state.
    """

    def __init__(
        self,
        tools: Sequence[BaseTool | Callable[..., Any]],
        guard: Guard | None = None,
        *,
        store: GuardStore | None = None,
        states: MutableMapping[str, Any] | None = None,
        facts: Callable[[Any], Facts] | None = None,
        **options: Any,
    ) -> None:
        if missing := [name for name in _OVERRIDDEN if not hasattr(ToolNode, name)]:
            raise Error(
                f"the guard cannot check calls in this version of LangGraph, which lacks {missing[0]}"
            )
        super().__init__(tools, **options)
        self._watches = Watches(guard, store, states, facts)

    # `wrap_tool_call` would not do. A resumed node starts over, so calls that ran beside an interrupted
    # one would run twice, and it hands out answers by position, which threads race for.
    def _func(self, input: Any, config: RunnableConfig, runtime: Runtime[Any]) -> Any:
        with self._judged(input, config, runtime):
            return super()._func(input, config, runtime)

    async def _afunc(self, input: Any, config: RunnableConfig, runtime: Runtime[Any]) -> Any:
        with self._judged(input, config, runtime):
            return await super()._afunc(input, config, runtime)

    def _run_one(self, call: ToolCall, input_type: _InputType, tool_runtime: ToolRuntime) -> Any:
        released = release(call, _verdicts.get({}))
        if isinstance(released, ToolMessage):
            return released
        return super()._run_one(released, input_type, tool_runtime)

    async def _arun_one(self, call: ToolCall, input_type: _InputType, tool_runtime: ToolRuntime) -> Any:
        released = release(call, _verdicts.get({}))
        if isinstance(released, ToolMessage):
            return released
        return await super()._arun_one(released, input_type, tool_runtime)

    @contextmanager
    def _judged(self, input: Any, config: RunnableConfig, runtime: Runtime[Any]) -> Iterator[None]:
        calls, _ = self._parse_input(input)
        state = self._extract_state(input, config)
        watch = watch_of(self._watches, state, config, runtime)
        history = convert_to_messages(self._messages_of(state))
        # Without the history, there is no telling what the model has read.
        untrusted = not history
        made = [call for message in history if isinstance(message, AIMessage) for call in message.tool_calls]
        if unlisted := [call for call in calls if call not in made]:
            history.append(AIMessage("", tool_calls=unlisted))
        verdicts = watch.judge(translate(history), untrusted=untrusted)
        token = _verdicts.set(answered(watch, calls, verdicts))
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
