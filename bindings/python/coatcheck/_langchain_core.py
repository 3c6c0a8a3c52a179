"""What the adapters for LangGraph and LangChain share: their messages, and their way to ask."""

from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ChatMessage, ToolCall, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from ._adapter import UNJUDGED, Verdicts, Watch, Watches, hosted_call, hosted_result, question, tool_call
from ._guard import CallVerdict
from ._types import JsonObject

_MODELS_OWN = ("reasoning", "tool_call", "invalid_tool_call")
_DECLINED = "The user did not approve this call, so it was not run."


def watch_of(watches: Watches[Any], state: Any, config: RunnableConfig, runtime: Runtime[Any]) -> Watch:
    thread = config.get("configurable", {}).get("thread_id")
    return watches.of(state, None if thread is None else str(thread), runtime.control or object())


def translate(history: Sequence[BaseMessage]) -> list[JsonObject]:
    return [_translate(message) for message in history]


def _translate(message: BaseMessage) -> JsonObject:
    if isinstance(message, AIMessage):
        calls = [tool_call(call["id"], call["name"], call["args"]) for call in message.tool_calls]
        return {"role": "assistant", "content": _blocks(message), "tool_calls": calls}
    if isinstance(message, ToolMessage):
        result = {"tool_call_id": message.tool_call_id, "status": message.status}
        return {"role": "tool", "content": message.content, **result}
    if message.additional_kwargs.get("lc_source") == "summarization":
        return {"role": "assistant", "content": [{"type": "compaction"}]}
    role = message.role if isinstance(message, ChatMessage) else message.type
    return {"role": "user" if role == "human" else role, "content": message.content}


def _blocks(message: AIMessage) -> list[JsonObject]:
    blocks: list[JsonObject] = []
    hosted: dict[str, str] = {}
    for block in message.content_blocks:
        if block["type"] == "text":
            blocks.append({"type": "text", "text": block["text"], "annotations": block.get("annotations")})
        elif block["type"] == "server_tool_call":
            hosted[block["id"]] = block["name"]
            blocks.append(hosted_call(block.get("args")))
        elif block["type"] == "server_tool_result":
            blocks.append(hosted_result(hosted.get(block["tool_call_id"], ""), block.get("output")))
        elif block["type"] not in _MODELS_OWN:
            blocks.append(hosted_result("", None))
    return blocks


def answered(watch: Watch, calls: Sequence[ToolCall], verdicts: Verdicts) -> Verdicts:
    """Interrupts if the guard asks, and turns each "ask" into the user's "allow" or "refuse"."""
    judged = [(call["name"], verdicts[call["id"]]) for call in calls if call["id"] in verdicts]
    asked = [(name, verdict) for name, verdict in judged if verdict.verdict == "ask"]
    if not asked:
        return verdicts
    answer = interrupt({"calls": [question(name, verdict) for name, verdict in asked]})
    yes = [each.id for _, each in asked if answer is True or (isinstance(answer, list) and each.id in answer)]
    watch.approve(yes)
    return verdicts | {
        each.id: each._replace(verdict="allow")
        if each.id in yes
        else each._replace(verdict="refuse", message=_DECLINED)
        for _, each in asked
    }


def release(call: ToolCall, verdicts: Mapping[str, CallVerdict]) -> ToolCall | ToolMessage:
    """The call as it may run, or the result that takes its place."""
    verdict = verdicts.get(call["id"] or "")
    if verdict is not None and verdict.verdict == "allow":
        return {**call, "args": verdict.arguments}
    return refusal(call, UNJUDGED if verdict is None else verdict.message)


def refusal(call: ToolCall, message: str) -> ToolMessage:
    return ToolMessage(message, name=call["name"], tool_call_id=call["id"], status="error")
