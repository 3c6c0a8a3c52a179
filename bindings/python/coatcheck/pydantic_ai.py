"""The guard for pydantic-ai: `Agent(model, capabilities=[Guarded()])`."""

import copy
import json
from collections.abc import Callable, MutableMapping
from typing import Any

from pydantic_ai import ApprovalRequired, ModelRetry, RunContext, ToolDefinition, messages
from pydantic_ai._utils import strip_markdown_fences
from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.output import OutputContext

from ._adapter import (
    UNJUDGED,
    GuardStore,
    Verdicts,
    Watch,
    Watches,
    question,
    tool_call,
    without_asking,
    without_changing,
)
from ._guard import Facts, Guard
from ._pydantic_ai_messages import Transcript
from ._types import JsonObject
from ._values import Error

__all__ = ["Guarded"]

_KINDS = ("function", "unapproved", "external")
_OUTPUT_ID = "coatcheck-output"


class Guarded(AbstractCapability[Any]):
    """Has the guard judge the calls of an agent's tools and output functions.

    If it asks, the call is deferred for approval. `store` or `states` keeps the guard's state by
    conversation id. `facts` gets the run's context.
    """

    _watch: Watch
    _asks: Verdicts

    def __init__(
        self,
        guard: Guard | None = None,
        *,
        store: GuardStore | None = None,
        states: MutableMapping[str, Any] | None = None,
        facts: Callable[[RunContext[Any]], Facts] | None = None,
    ) -> None:
        super().__init__()
        self._watches = Watches(guard, store, states, facts)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    async def for_run(self, ctx: RunContext[Any]) -> "Guarded":
        own = copy.copy(self)
        own._watch = self._watches.of(ctx, ctx.conversation_id, object())
        own._asks = {}
        return own

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: Any, response: messages.ModelResponse
    ) -> messages.ModelResponse:
        """The guard reads what no call follows too, since the history may be trimmed before the next."""
        transcript = Transcript(ctx)
        transcript.add_response(response, with_calls=False)
        self._watch.judge(transcript.messages, **transcript.facts)
        return response

    async def before_tool_validate(
        self,
        ctx: RunContext[Any],
        *,
        call: messages.ToolCallPart,
        tool_def: ToolDefinition,
        args: str | JsonObject,
    ) -> Any:
        if tool_def.kind not in _KINDS:
            raise Error(f"the guard cannot check {call.tool_name}, a tool of the kind {tool_def.kind!r}")
        transcript = Transcript(ctx)
        transcript.set_call(tool_call(call.tool_call_id, call.tool_name, args))
        verdict = self._watch.judge(transcript.messages, **transcript.facts).get(call.tool_call_id)
        if verdict is not None and tool_def.kind == "external":
            # The app gets the call as the model wrote it, and the run has no approval step for it.
            verdict = without_changing(without_asking(verdict), call.args_as_dict())
        if verdict is None or verdict.verdict == "refuse":
            raise ToolFailed(UNJUDGED if verdict is None else verdict.message)
        if verdict.verdict == "ask":
            self._asks[call.tool_call_id] = verdict
        return _in_form_of(args, verdict.arguments)

    async def after_tool_validate(
        self, ctx: RunContext[Any], *, call: messages.ToolCallPart, tool_def: ToolDefinition, args: JsonObject
    ) -> JsonObject:
        verdict = self._asks.pop(call.tool_call_id, None)
        if verdict is not None:
            if not ctx.tool_call_approved:
                raise ApprovalRequired(question(call.tool_name, verdict))
            self._watch.approve([call.tool_call_id])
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

    async def before_output_validate(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: str | JsonObject
    ) -> Any:
        if not output_context.has_function:
            return output
        if output_context.tool_call is None and isinstance(output, str):
            output = strip_markdown_fences(output)
        return _in_form_of(output, self._output_arguments(ctx, output_context, output))

    async def wrap_output_process(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any, handler: Any
    ) -> Any:
        if output_context.has_function and output_context.object_def is None:  # Text is not validated.
            output = self._output_arguments(ctx, output_context, {"text": output})["text"]
        with self._watch.as_parent():
            return await handler(output)

    def _output_arguments(self, ctx: RunContext[Any], output: OutputContext, args: str | JsonObject) -> Any:
        """What an output function may run with."""
        if ctx.partial_output:
            raise ModelRetry(UNJUDGED)  # A stream skips this piece. Half a URL cannot be judged.
        call_id = output.tool_call.tool_call_id if output.tool_call else _OUTPUT_ID
        transcript = Transcript(ctx)
        call = tool_call(call_id, _name_of(output, args), args)
        if output.tool_call is None and isinstance(ctx.messages[-1], messages.ModelResponse):
            transcript.messages[-1]["tool_calls"] = [call]
        else:
            transcript.set_call(call)
        verdict = self._watch.judge_aside(transcript.messages, **transcript.facts).get(call_id)
        if verdict is None or verdict.verdict != "allow":
            raise ModelRetry(UNJUDGED if verdict is None else without_asking(verdict).message)
        return verdict.arguments


def _name_of(output: OutputContext, args: str | JsonObject) -> str:
    """The name that the app gave to the output's tool, or else that of its function."""
    if output.tool_call is not None and not output.tool_call.tool_name.startswith("final_result"):
        return output.tool_call.tool_name
    if output.function_name is not None:
        return output.function_name
    try:  # The reply names one of several functions.
        return str((json.loads(args) if isinstance(args, str) else args)["result"]["kind"])
    except (ValueError, LookupError, TypeError):
        return "final_result"


def _in_form_of(given: str | JsonObject, arguments: Any) -> Any:
    """Text is validated in pydantic's JSON mode, which takes more than its Python mode does."""
    return json.dumps(arguments) if isinstance(given, str) else arguments
