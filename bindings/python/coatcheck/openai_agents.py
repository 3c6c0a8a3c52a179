"""The guard for the OpenAI Agents SDK: `agent = guarded(Agent(...))`."""

from collections.abc import Callable, MutableMapping
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import agents
from agents import Agent, FunctionTool
from agents.tool_context import ToolContext

from ._adapter import GuardStore, Watch, Watches, parent
from ._guard import Facts, Guard
from ._openai_agents_run import Context, Run, runs

__all__ = ["guarded"]

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])


def guarded(
    agent: AnyAgent,
    guard: Guard | None = None,
    *,
    conversation_id: Callable[[Context], str | None] | None = None,
    store: GuardStore | None = None,
    states: MutableMapping[str, Any] | None = None,
    facts: Callable[[Context], Facts] | None = None,
) -> AnyAgent:
    """Has the guard judge every tool call of the agent, which is changed and returned.

    So are the agents that it hands off to or uses as tools. If the guard asks, the run is interrupted
    for approval. The guard's state lasts for a run, or is kept by `conversation_id`, in `store` or
    `states` if there is one.
    """
    _Adapter(Watches(guard, store, states, facts), conversation_id).cover(agent)
    return agent


class _Adapter:
    def __init__(
        self, watches: Watches[Context], conversation_id: Callable[[Context], str | None] | None
    ) -> None:
        self._watches = watches
        self._conversation_id = conversation_id
        self._watch_of: MutableMapping[Context, Watch] = WeakKeyDictionary()

    def cover(self, agent: Agent[Any]) -> None:
        if isinstance(agent.hooks, _Hooks):
            return
        agent.hooks = _Hooks(self, agent.hooks or agents.AgentHooks())
        original = type(agent)

        async def get_all_tools(own: Agent[Any], run_context: Context) -> list[agents.Tool]:
            tools = await original.get_all_tools(own, run_context)
            for tool in tools:
                self._cover_agent_of(tool)
            run = self.run_of(run_context)
            run.tools = [run.checked(tool) for tool in tools]
            return run.tools

        # A subclass, which unlike an attribute passes on to clones.
        agent.__class__ = type(original.__name__, (original,), {"get_all_tools": get_all_tools})
        for other in (*agent.handoffs, *agent.tools):
            self._cover_agent_of(other)

    def run_of(self, context: Context) -> Run:
        if parent.get() is not None and context in runs and not runs[context].watch.facts.get("subagent"):
            # A sub-agent's saved run was loaded before its parent went on.
            runs[context].watch = self._watch_of[context] = self._watches.of(context, None, object())
        if context not in self._watch_of:
            conversation = self._conversation_id(context) if self._conversation_id else None
            watch = self._watches.of(context, conversation, object())
            if context not in runs:
                runs[context] = Run(watch)
                if isinstance(context, ToolContext) and parent.get() is None:
                    # An agent that serves as a tool, whose parent is not guarded or was resumed.
                    runs[context].facts = Facts(subagent=True, untrusted=True)
            # After a handoff to an agent with a guard of its own, the conversation is still the same.
            first = runs[context].watch
            self._watch_of[context] = replace(
                watch, states=first.states, key=first.key, facts=first.facts | watch.facts
            )
        runs[context].watch = self._watch_of[context]
        return runs[context]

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

    async def on_handoff(self, context: Context, agent: Agent[Any], source: Agent[Any]) -> None:
        self._adapter.cover(agent)
        await self._inner.on_handoff(context, agent, source)

    async def on_llm_start(
        self, context: Context, agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        await self._inner.on_llm_start(context, agent, system_prompt, input_items)
        run = self._adapter.run_of(context)
        run.history = input_items
        run.facts["system"] = system_prompt or ""

    async def on_llm_end(self, context: Context, agent: Agent[Any], response: agents.ModelResponse) -> None:
        await self._inner.on_llm_end(context, agent, response)
        self._adapter.run_of(context).judge(context, agent, response)
