"""What goes into a turn and what comes out of it."""

import enum
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Literal, NamedTuple, Self, TypeAlias, TypedDict, TypeVar

T = TypeVar("T")
MaybeAwaitable: TypeAlias = T | Awaitable[T]
JsonObject: TypeAlias = dict[str, Any]

Status: TypeAlias = Literal[
    "ok",
    "PLAN_SYNTAX",
    "PLAN_UNSUPPORTED",
    "UNKNOWN_TOOL",
    "BAD_ARGUMENTS",
    "COMPUTE_FAILED",
    "TOOL_FAILED",
    "READER_NO_ANSWER",
    "RESULT_GONE",
    "LIMIT",
    "USER_SAID_NO",
    "BLOCKED",
    "STOPPED",
    "MODEL_FAILED",
]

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
    recipients: Sequence[str]
    content: Sequence[str]
    audience: People | Callable[[JsonObject], MaybeAwaitable[People]]
    carries: Callable[[JsonObject], MaybeAwaitable[Sequence[Document]]]
    parse: Literal["json"]
    returns: str | Mapping[str, Any]
    ask: bool
    block: bool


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


@dataclass(frozen=True)
class Input:
    """A value with its label: a `Result.label`, or `{"trusted": bool, "readers": …}`."""

    value: Any
    label: Any = None


class Reason(NamedTuple):
    code: str
    argument: str
    """Empty when the reason is about the whole call."""
    origins: list[str]


@dataclass(frozen=True)
class Card:
    """The one question about a call. A yes releases exactly this call, once."""

    id: str
    tool: str
    arguments: JsonObject
    reasons: list[Reason]
    text: str
    """Safe to print: a sentence, then every argument in full with its origins."""

    @classmethod
    def from_json(cls, card: JsonObject) -> Self:
        reasons = [Reason(each["code"], each["argument"], each["origins"]) for each in card["reasons"]]
        return cls(card["id"], card["tool"], card["arguments"], reasons, card["text"])


class Later(enum.Enum):
    LATER = enum.auto()


LATER: Final = Later.LATER
"""From a card handler: the card waits for `Conversation.answer`, a note or a stop."""

CardHandler: TypeAlias = Callable[[Card], MaybeAwaitable[bool | Later]]


@dataclass(frozen=True)
class Result:
    status: Status
    answer: Any
    """What the plan returned; None unless the status is "ok"."""
    label: Any
    """Store it with the answer, and give both back in an `Input`."""
    text: str
    """Safe to show: the answer, or why there is none."""

    @property
    def ok(self) -> bool:
        return self.status == "ok"
