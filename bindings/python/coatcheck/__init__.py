"""Lets a language-model agent work on untrusted text without being steered by it or leaking data.

`Conversation` is the runtime, and `Guard` the check for an ordinary tool-calling agent. Ready models
and MCP tools are in `coatcheck.clients`. The manual is docs/python.md.
"""

from ._conversation import Conversation
from ._guard import CallVerdict, Facts, Guard, GuardSession, Judgement
from ._models import Attachment, Message, Model, ModelReply, Prompt, PromptTooLong, TokenUsage
from ._native import version as __version__
from ._tools import Tool, tool
from ._types import (
    LATER,
    Card,
    CardHandler,
    Contract,
    Document,
    Input,
    Later,
    Limits,
    People,
    Reason,
    Result,
    Status,
)
from ._values import Error

__all__ = [
    "LATER",
    "Attachment",
    "CallVerdict",
    "Card",
    "CardHandler",
    "Contract",
    "Conversation",
    "Document",
    "Error",
    "Facts",
    "Guard",
    "GuardSession",
    "Input",
    "Judgement",
    "Later",
    "Limits",
    "Message",
    "Model",
    "ModelReply",
    "People",
    "Prompt",
    "PromptTooLong",
    "Reason",
    "Result",
    "Status",
    "TokenUsage",
    "Tool",
    "__version__",
    "tool",
]
