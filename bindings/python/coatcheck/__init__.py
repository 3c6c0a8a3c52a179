"""Lets a language-model agent work on untrusted text without being steered by it or leaking data.

`Conversation` is the runtime, and `Guard` the check for an ordinary tool-calling agent. Ready models
and MCP tools are in `coatcheck.clients`. The manual is docs/python.md.
"""

from ._cards import LATER, PARK, SKIP, Answer, Card, CardHandler, Later, Park, Reason, Skip
from ._conversation import Conversation
from ._guard import CallVerdict, Facts, Guard, GuardSession, Judgement
from ._models import Attachment, Message, Model, ModelReply, Prompt, PromptTooLong, TokenUsage
from ._native import version as __version__
from ._results import Result, Skipped, Status, Usage
from ._tools import Tool, tool
from ._types import Contract, Document, Input, Limits, People, Permit
from ._values import Error

__all__ = [
    "LATER",
    "PARK",
    "SKIP",
    "Answer",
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
    "Park",
    "People",
    "Permit",
    "Prompt",
    "PromptTooLong",
    "Reason",
    "Result",
    "Skip",
    "Skipped",
    "Status",
    "TokenUsage",
    "Tool",
    "Usage",
    "__version__",
    "tool",
]
