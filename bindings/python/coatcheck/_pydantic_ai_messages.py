"""Translates the history of a pydantic-ai run for the guard."""

from typing import Any

from pydantic_ai import RunContext, messages
from pydantic_core import to_jsonable_python

from ._adapter import hosted_call, hosted_result, tool_call
from ._guard import Facts
from ._types import JsonObject

# The parts that hold only what the app or the model wrote. Any other that is not translated is untrusted.
_OWN_PARTS = (
    "capability-load-delta",
    "instruction",
    "instruction-baseline",
    "instruction-delta",
    "instruction-digest",
    "model-settings-delta",
    "retry-feedback",
    "retry-prompt",
    "thinking",
    "tool-availability-delta",
    "tool-call",
)


class Transcript:
    def __init__(self, ctx: RunContext[Any]) -> None:
        self.messages: list[JsonObject] = []
        self.facts = Facts()
        self._prompt = ctx.prompt
        for message in ctx.messages:
            if isinstance(message, messages.ModelRequest):
                self._add_request(message)
            else:
                self.add_response(message)

    def add_response(self, response: messages.ModelResponse, *, with_calls: bool = True) -> None:
        blocks: list[JsonObject] = []
        for part in response.parts:
            if isinstance(part, messages.TextPart):
                blocks.append({"type": "text", "text": part.content, "annotations": _citations(part)})
            elif isinstance(part, messages.NativeToolCallPart):
                blocks.append(hosted_call(part.args))
            elif isinstance(part, messages.NativeToolReturnPart):
                blocks.append(hosted_result(part.tool_name, part.model_response_str()))
            elif part.part_kind not in _OWN_PARTS:
                self.facts["untrusted"] = True
        calls = [tool_call(call.tool_call_id, call.tool_name, call.args) for call in response.tool_calls]
        self._add(
            "assistant", blocks, tool_calls=calls if with_calls else [], annotations=_citations(response)
        )

    def set_call(self, call: JsonObject) -> None:
        """An approval or another capability may have changed the arguments, and a tool may call a tool."""
        latest = next((each for each in reversed(self.messages) if each["role"] == "assistant"), None)
        same = [each for each in latest["tool_calls"] if each["id"] == call["id"]] if latest else []
        for each in same:
            each.update(call)
        if not same:
            self._add("assistant", "", tool_calls=[call])
            self.facts["untrusted"] = True

    def _add_request(self, request: messages.ModelRequest) -> None:
        if request.instructions:
            self.facts["system"] = request.instructions
        has_results = any(isinstance(part, messages.ToolReturnPart) for part in request.parts)
        for part in request.parts:
            if isinstance(part, messages.ToolReturnPart):
                text = part.model_response_str(wrap_if_error=False)
                failed = part.outcome != "success"
                self._add("tool", text, tool_call_id=part.tool_call_id, is_error=failed)
            elif part.part_kind == "retry-prompt" and part.tool_name:
                self._add("tool", part.model_response(), tool_call_id=part.tool_call_id, is_error=True)
            elif isinstance(part, messages.SystemPromptPart):
                self._add("system", part.content)
            # The `content` of a `ToolReturn` is filed as a user's prompt too, beside the results.
            elif isinstance(part, messages.UserPromptPart) and (
                not has_results or part.content == self._prompt
            ):
                self._add_prompt(part)
            elif part.part_kind not in _OWN_PARTS:
                self.facts["untrusted"] = True

    def _add_prompt(self, prompt: messages.UserPromptPart) -> None:
        texts = []
        for item in [prompt.content] if isinstance(prompt.content, str) else prompt.content:
            if isinstance(item, str | messages.TextContent):
                texts.append(item if isinstance(item, str) else item.content)
            elif not isinstance(item, messages.CachePoint):
                self.facts["untrusted"] = True
        self._add("user", "\n".join(texts))

    def _add(self, role: str, content: str | list[JsonObject], **more: Any) -> None:
        self.messages.append({"role": role, "content": content, **more})


def _citations(holder: messages.TextPart | messages.ModelResponse) -> Any:
    """Some providers' citations are only among their details."""
    details = holder.provider_details or {}
    lists = [getattr(holder, "citations", None), details.get("annotations"), details.get("citations")]
    return to_jsonable_python([each for each in lists if each], serialize_unknown=True)
