"""Contracts, permits, limits and inputs."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Required, TypeAlias, TypedDict, TypeVar

T = TypeVar("T")
MaybeAwaitable: TypeAlias = T | Awaitable[T]
JsonObject: TypeAlias = dict[str, Any]

People: TypeAlias = Literal["user", "anyone"] | Sequence[str]


class Document(TypedDict):
    """A document that a call discloses by id."""

    name: str
    readers: People


class Contract(TypedDict, total=False):
    """What a tool does. The keys are those of docs/contracts.md."""

    kind: Literal["read", "write", "send", "fetch", "run"]
    origin: str
    each: str
    trusted: bool | Sequence[str]
    readers: People | Callable[[Any, JsonObject], MaybeAwaitable[People]]
    list_readers: People
    recipients: Sequence[str]
    content: Sequence[str]
    audience: People | Callable[[JsonObject], MaybeAwaitable[People]]
    carries: Callable[[JsonObject], MaybeAwaitable[Sequence[Document]]]
    parse: Literal["json"]
    returns: str | Mapping[str, Any]
    ask: bool
    block: bool
    harmless: bool
    says: str | Callable[[JsonObject], MaybeAwaitable[str]]
    when: Sequence[Mapping[str, Any]]
    """Other whole contracts, each with `absent` or `equals`, and with no functions."""


Permit = TypedDict(
    "Permit",
    {
        "tool": Required[str],
        "reasons": Required[Sequence[str]],
        "seen_by": Literal["anyone"] | Sequence[str],
        "from": Sequence[str],
        "most": int,
    },
    total=False,
)
"""What the user accepts in advance. The keys are those of docs/contracts.md."""


class Limits(TypedDict, total=False):
    """Past one of these, an attempt ends as `LIMIT` with a message that names it."""

    plan_bytes: int
    plan_depth: int
    commands: int
    tool_calls: int
    reader_questions: int
    value_bytes: int
    value_depth: int
    compute_ms: int
    compute_bytes: int
    turn_bytes: int
    attempts: int
    delegations: int


@dataclass(frozen=True)
class Input:
    """A value with its label: a `Result.label`, or `{"trusted": bool, "readers": …}`."""

    value: Any
    label: Any = None
