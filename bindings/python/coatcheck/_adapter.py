"""What the adapters for agent frameworks share: where the guard's state is kept, and whose it is."""

import copy
import hashlib
import json
import threading
import weakref
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Generic, Protocol, TypeVar, Unpack

from ._guard import CallVerdict, Facts, Guard, GuardSession
from ._types import JsonObject
from ._values import Error

Context = TypeVar("Context")
Verdicts = dict[str, CallVerdict]

UNJUDGED = "This call was not run, because the guard has not checked it. Make the call again."

_REMEMBERED = 1_000
# Hosted tools that return what they found. The others can print a link that the model composed.
_HOSTED_SOURCES = ("web_search", "web_fetch", "x_search", "file_search", "remote_mcp", "mcp_server")

parent: ContextVar["Watch | None"] = ContextVar("coatcheck_parent", default=None)
"""Set while a guarded tool runs. An agent that starts then is a sub-agent."""


class GuardStore(Protocol):
    """Keeps the guard's state of each conversation. If a method raises, no call runs."""

    def load(self, key: str, /) -> str | None:
        """What was last saved under `key`, or None if nothing was."""

    def save(self, key: str, state: str, /) -> None: ...


class _Recent(OrderedDict[Hashable, Any]):
    def __setitem__(self, key: Hashable, value: Any) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > _REMEMBERED:
            self.popitem(last=False)


class _States:
    """The states in a mapping or a store, each for one thread at a time."""

    def __init__(self, place: MutableMapping[Any, Any] | GuardStore, *, as_text: bool = False) -> None:
        self._place: Any = place
        self._as_text = as_text
        self._locks: MutableMapping[Hashable, threading.Lock] = weakref.WeakValueDictionary()
        self._lock = threading.Lock()

    def lock(self, key: Hashable) -> threading.Lock:
        with self._lock:
            return self._locks.setdefault(key, threading.Lock())

    def load(self, key: Hashable) -> Any:
        try:
            if not self._as_text:
                return self._place.get(key)
            text = self._place.load(key)
            return None if text is None else dict(json.loads(text))
        except Exception as error:
            raise Error(f"the guard's state of {key!r} could not be loaded: {error}") from error

    def save(self, key: Hashable, state: Any) -> None:
        try:
            if self._as_text:
                self._place.save(key, json.dumps(state))
            else:
                self._place[key] = state
        except Exception as error:
            raise Error(f"the guard's state of {key!r} could not be saved: {error}") from error


@dataclass(frozen=True)
class Watch:
    """The guard over one conversation."""

    guard: Guard
    states: _States
    key: Hashable
    facts: Facts
    judged: _Recent
    """Frameworks hand over a step's calls one by one. With this, the step is judged and audited once."""

    def judge(self, messages: Sequence[Any], **seen: Unpack[Facts]) -> Verdicts:
        """The verdicts by call id."""
        facts = self._with(seen)
        with self.states.lock(self.key):
            state = self.states.load(self.key)
            request = _digest([messages, facts])
            verdicts: Verdicts
            last, verdicts = self.judged.get(self.key, (None, {}))
            if last != (request, _digest(state)):
                session = GuardSession(self.guard, state)
                try:
                    verdicts = _by_id(session.judge(messages, **facts).calls)
                finally:
                    state = session.state
                    self.states.save(self.key, state)
                self.judged[self.key] = (request, _digest(state)), verdicts
        return copy.deepcopy(verdicts)

    def judge_aside(self, messages: Sequence[Any], **seen: Unpack[Facts]) -> Verdicts:
        """The same for a call that the history will not hold, so the state must not either."""
        with self.states.lock(self.key):
            session = GuardSession(self.guard, self.states.load(self.key))
        return _by_id(session.judge(messages, **self._with(seen)).calls)

    def approve(self, ids: Sequence[str]) -> None:
        """Tells the guard of judged calls that got a yes."""
        if not ids:
            return
        with self.states.lock(self.key):
            session = GuardSession(self.guard, self.states.load(self.key))
            session.add([], approved=list(ids), subagent=self.facts.get("subagent", False))
            self.states.save(self.key, session.state)

    @contextmanager
    def as_parent(self) -> Iterator[None]:
        token = parent.set(self)
        try:
            yield
        finally:
            parent.reset(token)

    def _with(self, seen: Facts) -> Facts:
        facts = seen | self.facts
        if seen.get("untrusted"):
            facts["untrusted"] = True
        return facts


class Watches(Generic[Context]):
    """The conversations of one guarded agent."""

    def __init__(
        self,
        guard: Guard | None,
        store: GuardStore | None,
        states: MutableMapping[str, Any] | None,
        facts: Callable[[Context], Facts] | None,
    ) -> None:
        if store is not None and states is not None:
            raise Error("give `store` or `states`, not both")
        self._guard = guard or Guard()
        self._facts = facts
        self._judged = _Recent()
        self._kept = self._recent = _States(_Recent())
        if store is not None:
            self._kept = _States(store, as_text=True)
        elif states is not None:
            self._kept = _States(states)

    def of(self, context: Context, conversation: str | None, run: Hashable) -> Watch:
        """A conversation that has no id lasts for one `run`."""
        above = parent.get()
        if above is not None:
            inherited: Facts = {"subagent": True, "unattended": above.facts.get("unattended", False)}
            inherited["untrusted"] = above.facts.get("untrusted", False)
            return replace(above, guard=self._guard, facts=inherited, judged=self._judged)
        facts = self._facts(context) if self._facts else Facts()
        if conversation is None:
            return Watch(self._guard, self._recent, run, facts, self._judged)
        return Watch(self._guard, self._kept, conversation, facts, self._judged)


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value, default=repr).encode()).digest()


def _by_id(calls: list[CallVerdict]) -> Verdicts:
    """Calls that share an id cannot be told apart, so they get no verdict."""
    uses = Counter(call.id for call in calls)
    return {call.id: call for call in calls if uses[call.id] == 1}


def tool_call(call_id: str | None, name: str, arguments: str | JsonObject | None) -> JsonObject:
    """A call as OpenAI chat messages have it."""
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments or {}}}


def hosted_call(arguments: Any) -> JsonObject:
    """The block for a call that the model's provider ran."""
    return {"type": "server_tool_use", "input": arguments}


def hosted_result(tool: str, content: Any) -> JsonObject:
    """The block for its result."""
    kind = "web_search" if tool.partition(":")[0] in _HOSTED_SOURCES else "code_execution"
    return {"type": f"{kind}_tool_result", "content": content}


def question(name: str, verdict: CallVerdict) -> JsonObject:
    """What an approval step shows."""
    return {"id": verdict.id, "name": name, "args": verdict.arguments, "message": verdict.message}


def without_asking(verdict: CallVerdict) -> CallVerdict:
    """For a call that the framework cannot put to the user."""
    if verdict.verdict != "ask":
        return verdict
    message = f"The call was not made. It needs the user's approval, so ask them. {verdict.message}"
    return verdict._replace(verdict="refuse", message=message)


def without_changing(verdict: CallVerdict, arguments: Any) -> CallVerdict:
    """For a call that can only run with the model's own `arguments`, whose spelling could carry data."""
    if verdict.verdict == "refuse" or verdict.arguments == arguments:
        return verdict
    exact = json.dumps(verdict.arguments, ensure_ascii=False)
    message = f"The call was not made. Make it again with exactly these arguments: {exact}"
    return verdict._replace(verdict="refuse", message=message)
