"""A model, what it is asked and what it replies."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from ._values import Error


class Attachment(NamedTuple):
    """An image or a PDF, which a model gets as a file and not as text."""

    media_type: str
    data: str
    """In base64."""


class _Words(NamedTuple):
    role: Literal["user", "assistant"]
    text: str


class Message(_Words):
    """A pair of `role` and `text`, with the files that come before the text."""

    attachments: Sequence[Attachment] = ()

    def __new__(
        cls, role: Literal["user", "assistant"], text: str, attachments: Sequence[Attachment] = ()
    ) -> Self:
        message = super().__new__(cls, role, text)
        message.attachments = [Attachment(*each) for each in attachments]
        return message


class Prompt(NamedTuple):
    """One question to a model. `schema`, if any, is a hint: the core checks the reply itself."""

    system: str
    messages: list[Message]
    schema: dict[str, Any] | None = None


class TokenUsage(NamedTuple):
    """What one reply cost, as far as the server says."""

    input_tokens: int = 0
    """The whole prompt, `cached_tokens` included."""
    output_tokens: int = 0
    cached_tokens: int = 0
    """The part of the prompt that was read from the server's cache."""


class ModelReply(str):
    """A reply's text, with its `usage`."""

    usage: TokenUsage

    def __new__(cls, text: str, usage: TokenUsage | None = None) -> Self:
        reply = super().__new__(cls, text)
        reply.usage = usage or TokenUsage()
        return reply

    @property
    def text(self) -> str:
        return str(self)


class PromptTooLong(Error):
    """The prompt does not fit the model, so that sending it again can't help."""

    __module__ = "coatcheck"


Model: TypeAlias = Callable[[Prompt], str | Awaitable[str]]
"""Returns the reply's text or a `ModelReply`. An attribute `concurrency` allows that many questions at once."""
