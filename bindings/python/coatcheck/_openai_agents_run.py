"""One run of the OpenAI Agents SDK: has its calls judged, and holds each kind of tool to the verdict."""

import copy
import inspect
import json
import weakref
from collections.abc import MutableMapping
from dataclasses import dataclass, field, replace
from typing import Any

import agents
from agents import Agent, FunctionTool, RunContextWrapper, ToolApprovalItem, ToolGuardrailFunctionOutput
from agents._tool_identity import get_function_tool_lookup_key_for_call, get_function_tool_lookup_keys
from agents.run_internal.tool_execution import is_apply_patch_name, normalize_apply_patch_fallback_call
from agents.tool_context import ToolContext

from ._adapter import UNJUDGED, Verdicts, Watch, parent, without_asking, without_changing
from ._guard import CallVerdict, Facts
from ._values import Error

Context = RunContextWrapper[Any]

# These run at the provider, which only stops to ask for a call of a hosted MCP server.
_HOSTED = (
    agents.CodeInterpreterTool,
    agents.FileSearchTool,
    agents.HostedMCPTool,
    agents.ImageGenerationTool,
    agents.ProgrammaticToolCallingTool,
    agents.ToolSearchTool,
    agents.WebSearchTool,
)
# These run on this machine and have no guardrails, so their approval step holds them to the verdict.
_LOCAL = (agents.ApplyPatchTool, agents.CustomTool, agents.ShellTool)

runs: MutableMapping[Context, "Run"] = weakref.WeakKeyDictionary()


@dataclass
class Run:
    watch: Watch
    history: list[Any] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    tools: list[agents.Tool] = field(default_factory=list)
    verdicts: Verdicts = field(default_factory=dict)

    def checked(self, tool: agents.Tool) -> agents.Tool:
        """The tool as this run uses it. Raises `Error` for a kind that nothing here can stop."""
        if isinstance(tool, FunctionTool):
            return self._with_guardrail(tool)
        if isinstance(tool, _HOSTED) or _is_hosted_shell(tool):
            return tool
        if isinstance(tool, _LOCAL):
            return _with_approval(tool) if self.watch.guard.approvals else tool
        name = f"{type(tool).__name__} {getattr(tool, 'name', '')}".strip()
        raise Error(f"the guard cannot check the {name}: make it a function tool")

    def judge(self, context: Context, agent: Agent[Any], response: agents.ModelResponse) -> None:
        records = context._approvals.values()
        # Another agent's call may have had the same id.
        approved = {each for record in records for each in record.approved}
        approved -= {each for record in records for each in record.rejected}
        items = [_translated(item) for item in (*self.history, *response.to_input_items())]
        self.verdicts = self.watch.judge(items, **(self.facts | Facts(approved=sorted(approved))))
        for item in response.output:
            call = item if isinstance(item, dict) else item.model_dump(exclude_unset=True)
            if call.get("type") == "function_call" and (tool := self._function_for(call)):
                self._settle_function(context, agent, item, tool)
            elif call.get("type") == "function_call" and call["name"] in _handoff_names(agent):
                self._settle_handoff(call)
            elif other := self._other_for(call):
                self._settle_other(context, agent, call, other)

    def _verdict(self, call_id: str) -> CallVerdict:
        return self.verdicts.get(call_id) or CallVerdict(call_id, "refuse", None, [], UNJUDGED)

    def _function_for(self, call: dict[str, Any]) -> FunctionTool | None:
        key = get_function_tool_lookup_key_for_call(call)
        functions = (tool for tool in self.tools if isinstance(tool, FunctionTool))
        return next((tool for tool in functions if key in get_function_tool_lookup_keys(tool)), None)

    def _other_for(self, call: dict[str, Any]) -> Any:
        def first(kind: Any, name: str | None = None) -> Any:
            return next((t for t in self.tools if isinstance(t, kind) and name in (None, t.name)), None)

        match call.get("type"):
            case "mcp_approval_request":
                servers = (tool for tool in self.tools if isinstance(tool, agents.HostedMCPTool))
                return next(
                    (t for t in servers if t.tool_config["server_label"] == call["server_label"]), None
                )
            case "shell_call" | "local_shell_call":
                return None if _is_hosted_shell(first(agents.ShellTool)) else first(agents.ShellTool)
            case "apply_patch_call":
                return first(agents.ApplyPatchTool)
            case "custom_tool_call" if custom := first(agents.CustomTool, call["name"]):
                return custom
            case "custom_tool_call" | "function_call":
                patch = first(agents.ApplyPatchTool)
                return patch if is_apply_patch_name(call["name"], patch) else None
        return None

    def _settle_function(self, context: Context, agent: Agent[Any], call: Any, tool: FunctionTool) -> None:
        verdict = self._verdict(call.call_id)
        # The response itself is changed, so that an approval and a saved run hold what will go out.
        if verdict.verdict != "refuse" and verdict.urls and verdict.arguments != json.loads(call.arguments):
            call.arguments = json.dumps(verdict.arguments, ensure_ascii=False)
            # The SDK has noted the old spelling under this id, and would take the new for another call.
            context._tool_invocations.pop(call.call_id, None)
        self._settle(context, ToolApprovalItem(agent, call, tool.name), verdict)

    def _settle_handoff(self, call: dict[str, Any]) -> None:
        verdict = self._verdict(call["call_id"])
        if verdict.verdict != "allow":  # The SDK has no way to decline a handoff and go on.
            raise Error(f"the guard stopped the handoff {call['name']}. {verdict.message}")

    def _settle_other(self, context: Context, agent: Agent[Any], call: dict[str, Any], tool: Any) -> None:
        verdict = self._verdict(call.get("call_id") or call["id"])
        if verdict.verdict != "refuse" and verdict.urls:
            verdict = without_changing(verdict, _arguments_of(call))
        hosted = isinstance(tool, agents.HostedMCPTool)
        if tool.on_approval_request if hosted else tool.on_approval:
            verdict = without_asking(verdict)  # A function would answer, and not the user.
        if isinstance(tool, agents.ApplyPatchTool):
            call = normalize_apply_patch_fallback_call(call) or call
        self._settle(context, ToolApprovalItem(agent, call, call["name"] if hosted else tool.name), verdict)

    def _settle(self, context: Context, item: ToolApprovalItem, verdict: CallVerdict) -> None:
        """A refusal is filed as a rejection, which a saved run keeps and "always approve" does not beat."""
        if verdict.verdict == "ask":
            name = item.tool_name or ""
            if context.get_approval_status(name, verdict.id, existing_pending=item, current_invocation=item):
                verdict = without_asking(verdict)  # That yes was for another call.
        self.verdicts[verdict.id] = verdict
        if verdict.verdict == "refuse":
            context.reject_tool(item, rejection_message=verdict.message)

    def _with_guardrail(self, tool: FunctionTool) -> FunctionTool:
        own = copy.copy(tool)
        guardrail: agents.ToolInputGuardrail[Any] = agents.ToolInputGuardrail(self._release, "coatcheck")
        own.tool_input_guardrails = [guardrail, *(tool.tool_input_guardrails or ())]
        if self.watch.guard.approvals:
            own.needs_approval = _approval_policy(tool)
            if not callable(tool.needs_approval):
                # When it sees its own invoker beside a policy, the SDK asks about every call that leaves a
                # default argument out.
                invoke = own.on_invoke_tool
                own.on_invoke_tool = lambda context, arguments: invoke(context, arguments)
        if tool._agent_instance is not None:
            own.on_invoke_tool = self._as_parent(own.on_invoke_tool)
        return own

    def _as_parent(self, invoke: Any) -> Any:
        # The SDK picks the kind of context by this annotation.
        async def invoke_agent(context: ToolContext[Any], arguments: str) -> Any:
            if parent.get() is self.watch:
                return await invoke(context, arguments)
            # A sub-agent resumes past the guardrail, and what its parent had read may be lost.
            with replace(self.watch, facts=self.watch.facts | Facts(untrusted=True)).as_parent():
                return await invoke(context, arguments)

        return invoke_agent

    def _release(self, data: agents.ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        context = data.context
        verdict = self.verdicts.get(context.tool_call_id)
        approved = context.is_tool_approved(context.qualified_tool_name, context.tool_call_id) is True
        # A resumed run has no verdicts, but the user has seen each call that it starts with.
        outcome = "ask" if verdict is None else verdict.verdict
        if outcome == "allow" or (outcome == "ask" and approved):
            parent.set(self.watch)  # This task serves this call alone.
            return ToolGuardrailFunctionOutput.allow()
        return ToolGuardrailFunctionOutput.reject_content(UNJUDGED if verdict is None else verdict.message)


def _approval_policy(tool: Any) -> Any:
    async def needs_approval(context: Context, arguments: Any, call_id: str) -> bool:
        verdict = runs[context].verdicts.get(call_id) if context in runs else None
        if verdict is None:
            # A resumed run has none. A call that had started waits only for an answer to its sub-agent.
            record = context._tool_invocations.get(call_id)
            return record is None or not record.executed
        if verdict.verdict == "ask":
            return True
        policy = tool.needs_approval
        needed = policy(context, arguments, call_id) if callable(policy) else policy
        return bool(await needed if inspect.isawaitable(needed) else needed)

    return needs_approval


def _with_approval(tool: Any) -> Any:
    """Always the same copy, since the SDK resumes a run only with the very tool that it stopped at."""
    original, own, policy = vars(tool).get("_coatcheck", (None, None, None))
    if original is not tool:
        own, policy = copy.copy(tool), _approval_policy(tool)
        tool._coatcheck = (tool, own, policy)
    vars(own).update(vars(tool), needs_approval=policy)
    return own


def _is_hosted_shell(tool: object) -> bool:
    return isinstance(tool, agents.ShellTool) and tool.executor is None


def _handoff_names(agent: Agent[Any]) -> list[str]:
    name_of = agents.Handoff.default_tool_name
    return [each.tool_name if isinstance(each, agents.Handoff) else name_of(each) for each in agent.handoffs]


def _arguments_of(call: dict[str, Any]) -> Any:
    if "arguments" in call:
        return json.loads(call["arguments"])
    return next((call[key] for key in ("input", "action", "operation") if key in call), None)


def _translated(item: Any) -> Any:
    """A tool that is loaded late has its own name as its namespace."""
    if isinstance(item, dict) and item.get("namespace") and item["namespace"] == item.get("name"):
        return {**item, "namespace": None}
    return item
