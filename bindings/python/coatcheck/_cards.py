"""A card, and the answers to it."""

import enum
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple, Self, TypeAlias

from ._types import JsonObject, MaybeAwaitable
from ._values import Error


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
    """Safe to show: the action, every value in full, then the reasons."""
    editable: list[str] = field(default_factory=list)
    """The arguments that a yes may reword."""
    also: list["Card"] = field(default_factory=list)
    """The later calls of the plan that would raise a card."""

    @classmethod
    def from_json(cls, card: JsonObject) -> Self:
        reasons = [Reason(**each) for each in card["reasons"]]
        also = [Card.from_json(each) for each in card["also"]]
        return cls(card["id"], card["tool"], card["arguments"], reasons, card["text"], card["editable"], also)

    def to_json(self) -> JsonObject:
        reasons = [each._asdict() for each in self.reasons]
        return vars(self) | {"reasons": reasons, "also": [each.to_json() for each in self.also]}


class Later(enum.Enum):
    LATER = enum.auto()


class Skip(enum.Enum):
    SKIP = enum.auto()


class Park(enum.Enum):
    PARK = enum.auto()


LATER: Final = Later.LATER
"""From a card handler: the card waits for `Conversation.answer`, a note or a stop."""
SKIP: Final = Skip.SKIP
"""The call is not made, and the plan goes on."""
PARK: Final = Park.PARK
"""The turn ends as `WAITING`, and any process that opens the state can answer the card."""


@dataclass(frozen=True)
class Answer:
    """An answer that also rewords the call, or decides later ones."""

    approve: bool | Skip
    arguments: Mapping[str, Any] | None = None
    """With a yes: the user's own values for some of the card's `editable` arguments."""
    also: Mapping[str, bool | Skip] = field(default_factory=dict)
    """`True` or `SKIP`, by the ids in the card's `also`. A call that is left out gets a card of its own."""

    @classmethod
    def yes_to_all(cls, card: Card) -> Self:
        """For when the user was shown the card and every call in its `also`."""
        return cls(True, also={later.id: True for later in card.also})


Said: TypeAlias = bool | Skip | Park | Answer
CardHandler: TypeAlias = Callable[[Card], MaybeAwaitable[Said | Later]]


def answer_to_json(said: object) -> JsonObject:
    """Only `True` is a yes. What is no answer at all is a no."""
    if not isinstance(said, Answer):
        return {"approve": _word(said)}
    if not isinstance(said.also, Mapping):
        raise Error("`also` must map ids of the card's later calls to True or SKIP")
    also = {card_id: _word(each) for card_id, each in said.also.items()}
    return {"approve": _word(said.approve), "arguments": said.arguments, "also": also}


def answer_from_json(answer: JsonObject) -> Answer:
    """Reads what `answer_to_json` wrote."""
    meaning: dict[object, Any] = {True: True, False: False, "skip": SKIP, "park": PARK}
    also = {card_id: meaning[word] for card_id, word in answer.get("also", {}).items()}
    return Answer(meaning[answer["approve"]], answer.get("arguments"), also)


def _word(said: object) -> bool | str:
    return said.name.lower() if isinstance(said, Skip | Park) else said is True
