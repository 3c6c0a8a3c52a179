"""The guard for the OpenAI Agents SDK: `agent = guarded(Agent(...))`."""

import copy
import inspect
import json
import weakref
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import agents
from agents import Agent, FunctionTool, RunContextWrapper, ToolGuardrailFunctionOutput
from agents.tool_context import ToolContext
from openai.types.responses import ResponseFunctionToolCall

from ._adapter import UNJUDGED, Watch, Watches, parent
from ._guard import CallVerdict, Facts, Guard
from ._values import Error

__all__ = ["guarded"]

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])
_Context = RunContextWrapper[Any]

# These run on this machine, by ways that pass no check of a function tool.
_UNCHECKED = (agents.ComputerTool, agents.CustomTool, agents.LocalShellTool, agents.ShellTool)


def guarded(
    agent: AnyAgent,
    guard: Guard | None = None,
    *,
    conversation_id: Callable[[_Context], str | None] | None = None,
    states: MutableMapping[str, Any] | None = None,
    facts: Callable[[_Context], Facts] | None = None,
) -> AnyAgent:
    """Has the guard judge every function and MCP tool call of the agent, which is changed and returned.

    So are the agents that it hands off to or uses as tools. If the guard asks, the run is interrupted
    for approval. The guard's state lasts for a run, or is kept in `states` by `conversation_id`.
    """
    _Adapter(Watches(guard, states, facts), conversation_id).cover(agent)
    return agent


@dataclass
class _Run:
    watch: Watch
    history: list[Any] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    verdicts: dict[str, CallVerdict] = field(default_factory=dict)

    def judge(self, context: _Context, response: agents.ModelResponse) -> None:
        calls = [item for item in response.output if isinstance(item, ResponseFunctionToolCall)]
        self.verdicts = self.watch.judge([*self.history, *response.to_input_items()], **self.facts)
        # The response itself is changed, so that an approval and a saved run hold what will go out.
        for call in calls:
            verdict = self.verdicts.get(call.call_id)
            if verdict is None or verdict.verdict == "refuse" or not verdict.urls:
                continue
            if verdict.arguments != json.loads(call.arguments):
                call.arguments = json.dumps(verdict.arguments, ensure_ascii=False)
                # The SDK has noted the old spelling under this id, and would take the new for another call.
                context._tool_invocations.pop(call.call_id, None)

    def checked(self, tool: agents.Tool) -> agents.Tool:
        if isinstance(tool, _UNCHECKED):
            raise Error(
                f"the guard cannot check the {type(tool).__name__} {tool.name}: make it a function tool"
            )
        if not isinstance(tool, FunctionTool):
            return tool
        own = copy.copy(tool)
        guardrail: agents.ToolInputGuardrail[Any] = agents.ToolInputGuardrail(self._release, "coatcheck")
        own.tool_input_guardrails = [guardrail, *(tool.tool_input_guardrails or ())]
        if self.watch.guard.approvals:
            self._add_approval(own)
        return own

    def _add_approval(self, tool: FunctionTool) -> None:
        policy, invoke = tool.needs_approval, tool.on_invoke_tool

        async def needs_approval(context: _Context, arguments: dict[str, Any], call_id: str) -> bool:
            verdict = self.verdicts.get(call_id)
            if verdict is None or verdict.verdict == "ask":
                return True
            needed = policy(context, arguments, call_id) if callable(policy) else policy
            return bool(await needed if inspect.isawaitable(needed) else needed)

        tool.needs_approval = needs_approval
        if not callable(policy):
            # When it sees its own invoker beside a policy, the SDK asks about every call that leaves a
            # default argument out.
            tool.on_invoke_tool = lambda context, arguments: invoke(context, arguments)

    def _release(self, data: agents.ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        context = data.context
        verdict = self.verdicts.get(context.tool_call_id)
        approved = context.is_tool_approved(context.qualified_tool_name, context.tool_call_id) is True
        # A resumed run has no verdicts, but the user has seen each call that it starts with.
        outcome = "ask" if verdict is None else verdict.verdict
        if outcome == "allow" or (outcome == "ask" and approved):
            parent.set(self.watch)  # This task serves this call alone.
            return ToolGuardrailFunctionOutput.allow()
        return ToolGuardrailFunctionOutput.reject_content(UNJUDGED if verdict is None else verdict.message)


class _Adapter:
    def __init__(
        self, watches: Watches[_Context], conversation_id: Callable[[_Context], str | None] | None
    ) -> None:
        self._watches = watches
        self._conversation_id = conversation_id
        self._runs: MutableMapping[_Context, _Run] = weakref.WeakKeyDictionary()

    def cover(self, agent: Agent[Any]) -> None:
        if isinstance(agent.hooks, _Hooks):
            return
        agent.hooks = _Hooks(self, agent.hooks or agents.AgentHooks())
        original = type(agent)

        async def get_all_tools(own: Agent[Any], run_context: _Context) -> list[agents.Tool]:
            tools = await original.get_all_tools(own, run_context)
            for tool in tools:
                self._cover_agent_of(tool)
            return [self.run_of(run_context).checked(tool) for tool in tools]

        # A subclass, which unlike an attribute passes on to clones.
        agent.__class__ = type(original.__name__, (original,), {"get_all_tools": get_all_tools})
        for other in (*agent.handoffs, *agent.tools):
            self._cover_agent_of(other)

    def run_of(self, context: _Context) -> _Run:
        if context not in self._runs:
            conversation = self._conversation_id(context) if self._conversation_id else None
            run = self._runs[context] = _Run(self._watches.of(context, conversation, object()))
            if isinstance(context, ToolContext) and parent.get() is None:
                # An agent that serves as a tool, whose parent is not guarded or was resumed.
                run.facts = Facts(subagent=True, untrusted=True)
        return self._runs[context]

    def _cover_agent_of(self, other: object) -> None:
        if isinstance(other, agents.Handoff) and other._agent_ref is not None:
            other = other._agent_ref()
        elif isinstance(other, FunctionTool):
            other = other._agent_instance
        if isinstance(other, Agent):
            self.cover(other)


class _Hooks(agents.AgentHooks[Any]):
    """Shows the guard what the model sees and says, and passes every event on to the app's hooks."""

    def __init__(self, adapter: _Adapter, inner: agents.AgentHooks[Any]) -> None:
        self._adapter = adapter
        self._inner = inner
        for name in dir(agents.lifecycle.AgentHooksBase):
            if name.startswith("on_") and name not in vars(_Hooks):
                setattr(self, name, getattr(inner, name))

    async def on_handoff(self, context: _Context, agent: Agent[Any], source: Agent[Any]) -> None:
        self._adapter.cover(agent)
        await self._inner.on_handoff(context, agent, source)

    async def on_llm_start(
        self, context: _Context, agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        await self._inner.on_llm_start(context, agent, system_prompt, input_items)
        run = self._adapter.run_of(context)
        run.history = input_items
        run.facts["system"] = system_prompt or ""

    async def on_llm_end(self, context: _Context, agent: Agent[Any], response: agents.ModelResponse) -> None:
        await self._inner.on_llm_end(context, agent, response)
        self._adapter.run_of(context).judge(context, response)
