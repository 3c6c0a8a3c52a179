"""What comes out of a turn."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from ._cards import Card
from ._models import TokenUsage
from ._types import Input, JsonObject, Permit
from ._values import Error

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
    "WAITING",
]

AnswerSchema: TypeAlias = Mapping[str, Any] | type[Any] | None
"""A JSON Schema, or a type that pydantic can describe."""


class Skipped(NamedTuple):
    """A call that the user chose not to make."""

    tool: str
    arguments: JsonObject


class Usage(NamedTuple):
    """The tokens of one `run` or `resume`, by the model's role."""

    planner: TokenUsage = TokenUsage()
    reader: TokenUsage = TokenUsage()
    delegate: TokenUsage = TokenUsage()


@dataclass(frozen=True)
class Result:
    status: Status
    answer: Any
    """What the plan returned, as JSON data; None unless the status is "ok"."""
    label: Any
    """Store it with the answer, and give both back in an `Input`."""
    text: str
    """Safe to show: the answer or why there is none, and what was skipped."""
    skipped: list[Skipped] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    card: Card | None = None
    """The card of a turn that is `WAITING`."""
    permits: list[Permit] = field(default_factory=list)
    """For a call that was `BLOCKED` with nobody to ask: the narrowest permits that would allow it."""
    parsed: Any = None
    """The answer as an instance of the type that was given as `answer_schema`."""

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @classmethod
    def from_json(cls, result: JsonObject) -> Self:
        return cls(
            result["status"],
            result["answer"],
            result["label"],
            result["text"],
            [Skipped(**call) for call in result["skipped"]],
            Usage(**{role: TokenUsage(**tokens) for role, tokens in result["usage"].items()}),
            Card.from_json(result["card"]) if result.get("card") else None,
            result.get("permits", []),
        )

    def to_json(self) -> JsonObject:
        """Everything but `parsed`."""
        return {name: value for name, value in vars(self).items() if name != "parsed"} | {
            "skipped": [call._asdict() for call in self.skipped],
            "usage": {role: tokens._asdict() for role, tokens in self.usage._asdict().items()},
            "card": None if self.card is None else self.card.to_json(),
        }


class Shape:
    """What an answer must look like. The core checks `schema`; a type's own validators run here."""

    def __init__(self, given: AnswerSchema) -> None:
        self._adapter = None
        if given is None or isinstance(given, Mapping):
            self.schema = None if given is None else dict(given)
            return
        import pydantic

        try:
            self._adapter = pydantic.TypeAdapter(given)
            self.schema = self._adapter.json_schema()
        except (pydantic.PydanticUserError, NameError, SyntaxError) as error:
            raise Error(f"the answer's type has no JSON Schema: {str(error).splitlines()[0]}") from error

    def result(self, done: JsonObject) -> Result:
        result = Result.from_json(done)
        if self._adapter is None or not result.ok:
            return result
        import pydantic_core

        try:
            # As JSON, where a strict model too takes a date from a string.
            return replace(result, parsed=self._adapter.validate_json(pydantic_core.to_json(result.answer)))
        except pydantic_core.ValidationError as error:
            # Its messages may quote untrusted text, which `text` must not hold raw.
            kinds = ", ".join(sorted({each["type"] for each in error.errors()}))
            text = f"The answer does not pass the checks of its type ({kinds}). It was:\n\n{result.text}"
            return replace(result, status="COMPUTE_FAILED", answer=None, text=text)


def labelled_inputs(inputs: Mapping[str, Any] | None) -> dict[str, tuple[Any, Any]]:
    """Each input as its value and its label."""

    def pair(given: object) -> tuple[Any, Any]:
        if isinstance(given, Result):
            return given.answer, given.label
        return (given.value, given.label) if isinstance(given, Input) else (given, None)

    return {identifier: pair(given) for identifier, given in (inputs or {}).items()}
