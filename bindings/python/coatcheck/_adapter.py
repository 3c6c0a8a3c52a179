"""What the adapters for agent frameworks share: where the guard's state is kept, and whose it is."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar, Unpack

from ._guard import CallVerdict, Facts, Guard, GuardSession
from ._types import JsonObject

Context = TypeVar("Context")

UNJUDGED = "This call was not run, because the guard has not checked it. Make the call again."

_REMEMBERED = 1_000

parent: ContextVar["Watch | None"] = ContextVar("coatcheck_parent", default=None)
"""Set while a guarded tool runs. An agent that starts then is a sub-agent."""


class _Recent(OrderedDict[Hashable, Any]):
    def __setitem__(self, key: Hashable, value: Any) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > _REMEMBERED:
            del self[next(iter(self))]


@dataclass(frozen=True)
class Watch:
    """The guard over one conversation."""

    guard: Guard
    states: MutableMapping[Any, Any]
    key: Hashable
    lock: threading.Lock
    facts: Facts

    def judge(self, messages: Sequence[Any], **seen: Unpack[Facts]) -> dict[str, CallVerdict]:
        """The verdicts by call id. Calls that share an id cannot be told apart, so they get none."""
        facts = seen | self.facts
        if seen.get("untrusted"):
            facts["untrusted"] = True
        with self.lock:
            session = GuardSession(self.guard, self.states.get(self.key))
            try:
                judgement = session.judge(messages, **facts)
            finally:
                self.states[self.key] = session.state
        ids = [call.id for call in judgement.calls]
        return {call.id: call for call in judgement.calls if ids.count(call.id) == 1}

    @contextmanager
    def as_parent(self) -> Iterator[None]:
        token = parent.set(self)
        try:
            yield
        finally:
            parent.reset(token)


class Watches(Generic[Context]):
    """The conversations of one guarded agent."""

    def __init__(
        self,
        guard: Guard | None,
        states: MutableMapping[str, Any] | None,
        facts: Callable[[Context], Facts] | None,
    ) -> None:
        self._guard = guard or Guard()
        self._recent = _Recent()
        self._states = self._recent if states is None else states
        self._facts = facts
        self._lock = threading.Lock()

    def of(self, context: Context, conversation: str | None, run: Hashable) -> Watch:
        """A conversation that has no id lasts for one `run`."""
        above = parent.get()
        if above is not None:
            inherited: Facts = {"subagent": True, "unattended": above.facts.get("unattended", False)}
            return replace(above, guard=self._guard, facts=inherited)
        facts = self._facts(context) if self._facts else Facts()
        if conversation is None:
            return Watch(self._guard, self._recent, run, self._lock, facts)
        return Watch(self._guard, self._states, conversation, self._lock, facts)


def tool_call(call_id: str | None, name: str, arguments: str | JsonObject | None) -> JsonObject:
    """A call as OpenAI chat messages have it."""
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments or {}}}


def question(name: str, verdict: CallVerdict) -> JsonObject:
    """What an approval step shows."""
    return {"id": verdict.id, "name": name, "args": verdict.arguments, "message": verdict.message}
