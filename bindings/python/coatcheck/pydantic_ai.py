"""The guard for pydantic-ai: `Agent(model, capabilities=[Guarded()])`."""

import copy
import json
from collections.abc import Callable, MutableMapping
from typing import Any

from pydantic_ai import ApprovalRequired, RunContext, ToolDefinition, messages
from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler
from pydantic_ai.exceptions import ToolFailed

from ._adapter import UNJUDGED, Watch, Watches, question, tool_call
from ._guard import CallVerdict, Facts, Guard
from ._types import JsonObject

__all__ = ["Guarded"]


class Guarded(AbstractCapability[Any]):
    """Has the guard judge every tool call of an agent. If it asks, the call is deferred for approval.

    `states` keeps the guard's state by conversation id. `facts` gets the run's context.
    """

    _watch: Watch
    _judged: list[JsonObject]
    _verdicts: dict[str, CallVerdict]
    _asks: dict[str, CallVerdict]

    def __init__(
        self,
        guard: Guard | None = None,
        *,
        states: MutableMapping[str, Any] | None = None,
        facts: Callable[[RunContext[Any]], Facts] | None = None,
    ) -> None:
        super().__init__()
        self._watches = Watches(guard, states, facts)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    async def for_run(self, ctx: RunContext[Any]) -> "Guarded":
        own = copy.copy(self)
        own._watch = self._watches.of(ctx, ctx.conversation_id, object())
        own._judged, own._verdicts, own._asks = [], {}, {}
        return own

    async def before_tool_validate(
        self,
        ctx: RunContext[Any],
        *,
        call: messages.ToolCallPart,
        tool_def: ToolDefinition,
        args: str | JsonObject,
    ) -> Any:
        transcript = _Transcript(ctx, call, args)
        if transcript.messages != self._judged:  # Calls made side by side are judged together.
            self._verdicts = self._watch.judge(transcript.messages, **transcript.facts)
            self._judged = transcript.messages
        verdict = self._verdicts.get(call.tool_call_id)
        if verdict is None or verdict.verdict == "refuse":
            raise ToolFailed(UNJUDGED if verdict is None else verdict.message)
        if verdict.verdict == "ask":
            self._asks[call.tool_call_id] = verdict
        # Text is validated in pydantic's JSON mode, which takes more than its Python mode does.
        return json.dumps(verdict.arguments) if isinstance(args, str) else verdict.arguments

    async def after_tool_validate(
        self, ctx: RunContext[Any], *, call: messages.ToolCallPart, tool_def: ToolDefinition, args: JsonObject
    ) -> JsonObject:
        verdict = self._asks.get(call.tool_call_id)
        if verdict is not None and not ctx.tool_call_approved:
            raise ApprovalRequired(question(call.tool_name, verdict))
        return args

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: messages.ToolCallPart,
        tool_def: ToolDefinition,
        args: JsonObject,
        handler: WrapToolExecuteHandler,
    ) -> Any:
        with self._watch.as_parent():
            return await handler(args)


class _Transcript:
    """A run's history as OpenAI chat messages, with `call` about to run with `args`."""

    def __init__(self, ctx: RunContext[Any], call: messages.ToolCallPart, args: str | JsonObject) -> None:
        self.messages: list[JsonObject] = []
        self.facts = Facts()
        self._prompt = ctx.prompt
        for message in ctx.messages:
            if isinstance(message, messages.ModelRequest):
                self._add_request(message)
            else:
                self._add_response(message)
        self._set_call(tool_call(call.tool_call_id, call.tool_name, args))

    def _add_request(self, request: messages.ModelRequest) -> None:
        if request.instructions:
            self.facts["system"] = request.instructions
        has_results = any(isinstance(part, messages.ToolReturnPart) for part in request.parts)
        for part in request.parts:
            if isinstance(part, messages.ToolReturnPart):
                text = part.model_response_str(wrap_if_error=False)
                failed = part.outcome != "success"
                self._add("tool", text, tool_call_id=part.tool_call_id, is_error=failed)
            elif isinstance(part, messages.SystemPromptPart):
                self._add("system", part.content)
            # The `content` of a `ToolReturn` is filed as a user's prompt too, beside the results.
            elif isinstance(part, messages.UserPromptPart) and (
                not has_results or part.content == self._prompt
            ):
                self._add_prompt(part)
            elif part.part_kind in ("user-prompt", "compaction", "capability"):
                self.facts["untrusted"] = True

    def _add_prompt(self, prompt: messages.UserPromptPart) -> None:
        texts = []
        for item in [prompt.content] if isinstance(prompt.content, str) else prompt.content:
            if isinstance(item, str | messages.TextContent):
                texts.append(item if isinstance(item, str) else item.content)
            elif not isinstance(item, messages.CachePoint):
                self.facts["untrusted"] = True
        self._add("user", "\n".join(texts))

    def _add_response(self, response: messages.ModelResponse) -> None:
        for part in response.parts:
            if isinstance(part, messages.NativeToolReturnPart):
                self._add("assistant", "", tool_calls=[tool_call(part.tool_call_id, part.tool_name, {})])
                self._add("tool", part.model_response_str(), tool_call_id=part.tool_call_id)
            elif isinstance(part, messages.CompactionPart):
                self.facts["untrusted"] = True
        calls = [tool_call(call.tool_call_id, call.tool_name, call.args) for call in response.tool_calls]
        self._add("assistant", response.text or "", tool_calls=calls)

    def _set_call(self, call: JsonObject) -> None:
        """An approval or another capability may have changed the arguments, and a tool may call a tool."""
        latest = next((each for each in reversed(self.messages) if each["role"] == "assistant"), None)
        same = [each for each in latest["tool_calls"] if each["id"] == call["id"]] if latest else []
        for each in same:
            each.update(call)
        if not same:
            self._add("assistant", "", tool_calls=[call])
            self.facts["untrusted"] = True

    def _add(self, role: str, content: str, **more: Any) -> None:
        self.messages.append({"role": role, "content": content, **more})
