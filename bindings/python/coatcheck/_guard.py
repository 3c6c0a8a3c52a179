"""The guard for an ordinary tool-calling agent: docs/guard.md."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from . import _native
from ._conversation import PathLike
from ._types import Contract, JsonObject
from ._values import Error


class Facts(TypedDict, total=False):
    """What the app knows besides the messages."""

    system: str
    """The system prompt, where it is not among the messages."""
    user_words: str
    """What the user asked in this turn. Then no message is taken as the user's."""
    unattended: bool
    """Nobody is there: no user words, and nobody to ask."""
    untrusted: bool
    """Untrusted text came in some other way, such as memory."""
    subagent: bool
    """The messages are a sub-agent's, and the state is its parent's."""
    approved: Sequence[str]
    """The ids of calls that got a yes, so that their URLs may leave again."""
    answer: str
    """Text to make safe to show."""


class CallVerdict(NamedTuple):
    id: str
    verdict: Literal["allow", "ask", "refuse"]
    arguments: Any
    """What to run the call with: a copied locator is as it was seen."""
    urls: list[JsonObject]
    message: str
    """For the user when the verdict is "ask", and for the model when it is "refuse"."""


class Judgement(NamedTuple):
    calls: list[CallVerdict]
    """One for each call that awaits its result."""
    state: Any
    """From `Guard.judge`: JSON to give with the next request."""
    text: str | None
    """The safe form of `answer`."""


class Guard:
    """Holds the configuration alone, and can be shared by conversations and threads.

    With `approvals`, someone can be asked, and a doubtful call gets "ask" in place of "refuse". Anything may
    go to `own_hosts`. `include=["coding"]` has contracts for the built-in tools of coding agents.
    """

    def __init__(
        self,
        *,
        contracts: Mapping[str, Contract | Mapping[str, Any]] | None = None,
        addresses: Iterable[str] = (),
        own_hosts: Iterable[str] = (),
        include: Iterable[str] = (),
        approvals: bool = False,
        mode: Literal["enforce", "audit", "off"] = "enforce",
        audit_file: PathLike = "",
        on_audit: Callable[[JsonObject], object] | None = None,
    ) -> None:
        options: dict[str, Any] = {"contracts": contracts or {}, "approvals": approvals, "mode": mode}
        for name, given in {"addresses": addresses, "own_hosts": own_hosts, "include": include}.items():
            options[name] = [given] if isinstance(given, str) else list(given)
        self._native = _native.Guard(options, os.fsencode(audit_file))
        self._on_audit = on_audit
        self.approvals = approvals

    def judge(self, messages: Sequence[Any], *, state: Any = None, **facts: Unpack[Facts]) -> Judgement:
        """Judges the calls at the end of a history of OpenAI or Anthropic messages.

        Raises `Error` for messages that it cannot read, and then no call may run.
        """
        return self._read(self._native.judge({"messages": messages, "state": state, **_checked(facts)}))

    def _read(self, reply: JsonObject) -> Judgement:
        if self._on_audit is not None:
            for line in reply.get("audit", ()):
                self._on_audit(line)
        if "error" in reply:
            raise Error(reply["error"])
        calls = [
            CallVerdict(call["id"], call["verdict"], call["arguments"], call["urls"], call.get("message", ""))
            for call in reply["calls"]
        ]
        return Judgement(calls, reply.get("state"), reply.get("text"))


class GuardSession:
    """The guard of one conversation. It keeps the state, so a call costs the same however much was seen."""

    def __init__(self, guard: Guard | None = None, state: Any = None) -> None:
        self._guard = guard or Guard()
        self._native = _native.GuardSession(self._guard._native, state)

    def judge(self, messages: Sequence[Any], **facts: Unpack[Facts]) -> Judgement:
        """Takes the whole history, as `Guard.judge` does."""
        return self._guard._read(self._native.judge({"messages": messages, **_checked(facts)}))

    def add(self, new_messages: Sequence[Any], **facts: Unpack[Facts]) -> Judgement:
        """Takes only the messages that came after the last request."""
        return self._guard._read(self._native.judge({"new_messages": new_messages, **_checked(facts)}))

    @property
    def state(self) -> Any:
        """Versioned JSON. It holds the user's words and some URLs, so store it like the history."""
        return self._native.state()


def _checked(facts: Facts) -> Facts:
    if unknown := facts.keys() - Facts.__annotations__.keys():
        raise Error(f"the guard knows no fact named {min(unknown)}")
    return facts
