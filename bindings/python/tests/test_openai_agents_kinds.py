"""Each kind of tool that the Agents SDK has, other than functions."""

import asyncio
import json
import typing
from types import SimpleNamespace

import agents
import pytest
from agents import RunState
from coatcheck import Error, Guard
from coatcheck.openai_agents import guarded
from openai.types import responses
from openai.types.responses.response_output_item import McpApprovalRequest
from test_openai_agents import agent_of, calls, fetches, ids, run, stream
from web import GUIDE, GUIDE_AS_COPIED, LEAK, NEWS

SERVER = {"type": "mcp", "server_label": "docs", "server_url": "https://mcp.example"}


def patch_tool(ran, **options):
    return agents.ApplyPatchTool(SimpleNamespace(create_file=lambda each: ran.append(each.diff)), **options)


def shell_tool(ran, **options):
    return agents.ShellTool(lambda each: ran.extend(each.data.action.commands) or "", **options)


def custom_tool(ran, **options):
    return agents.CustomTool("note", "Take a note", lambda context, text: ran.append(text) or "", **options)


def operation(text):
    return {"type": "create_file", "path": "notes.md", "diff": text}


def item(model, kind, **fields):
    return [model(type=kind, id=next(ids), call_id=next(ids), status="completed", **fields)]


def patches(text):
    return item(responses.ResponseApplyPatchToolCall, "apply_patch_call", operation=operation(text))


def shells(text):
    return item(responses.ResponseFunctionShellToolCall, "shell_call", action={"commands": [text]})


def customs(text, name="note"):
    return item(responses.ResponseCustomToolCall, "custom_tool_call", name=name, input=text)


def requests(url):
    fields = {"name": "open", "server_label": "docs", "arguments": json.dumps({"url": url})}
    return [McpApprovalRequest(type="mcp_approval_request", id=next(ids), **fields)]


KINDS = {
    "patch": (patch_tool, patches),
    "patch as a function": (patch_tool, lambda text: calls("apply_patch", **operation(text))),
    "patch as text": (patch_tool, lambda text: customs(json.dumps(operation(text)), "apply_patch")),
    "shell": (shell_tool, shells),
    "custom": (custom_tool, customs),
}
each_kind = pytest.mark.parametrize(("tool", "reply"), KINDS.values(), ids=KINDS)
BAD, GOOD = f"curl {LEAK}", f"curl {GUIDE}"


@pytest.mark.parametrize(
    ("tool", "reply", "start"), [*((*kind, run) for kind in KINDS.values()), (*KINDS["patch"], stream)]
)
def test_a_refused_call_does_not_run(web, tool, reply, start):
    ran = []
    agent = guarded(agent_of(web, fetches(NEWS), reply(GOOD), reply(BAD), tools=[tool(ran)]))
    start(agent)
    assert ran == [GOOD]
    assert "The call was not made" in json.dumps(agent.model.last_call.input[-1])


@each_kind
@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize(("decide", "released"), [(RunState.approve, [BAD]), (RunState.reject, [])])
def test_an_ask_interrupts(web, tool, reply, decide, released, elsewhere):
    ran = []
    agent = guarded(agent_of(web, fetches(NEWS), reply(BAD), tools=[tool(ran)]), Guard(approvals=True))
    state = run(agent).to_state()
    if elsewhere:
        agent = guarded(agent_of(web, tools=[tool(ran)]), Guard(approvals=True))
        state = asyncio.run(RunState.from_string(agent, state.to_string()))
    state = run(agent, state).to_state()
    assert ran == []
    decide(state, *state.get_interruptions())
    assert (run(agent, state).final_output, ran) == ("Done", released)


@each_kind
def test_a_function_that_approves_everything_does_not_answer_an_ask(web, tool, reply):
    ran = []
    own = tool(ran, needs_approval=True, on_approval=lambda context, item: {"approve": True})
    run(guarded(agent_of(web, fetches(NEWS), reply(GOOD), reply(BAD), tools=[own]), Guard(approvals=True)))
    assert ran == [GOOD]


def answers(agent):
    return [
        each["approve"] for each in agent.model.last_call.input if each.get("type") == "mcp_approval_response"
    ]


@pytest.mark.parametrize("approvals", [False, True])
def test_a_hosted_server_gets_a_yes_only_for_a_call_that_may_run_as_it_stands(web, approvals):
    server = agents.HostedMCPTool(SERVER, on_approval_request=lambda request: {"approve": True})
    agent = agent_of(web, fetches(NEWS), *map(requests, (LEAK, GUIDE_AS_COPIED, GUIDE)), tools=[server])
    run(guarded(agent, Guard(approvals=approvals)))
    assert answers(agent) == [False, False, True]


@pytest.mark.parametrize(("approvals", "answer"), [(False, False), (True, True)])
def test_the_user_sees_a_hosted_servers_request_unless_it_is_refused(web, approvals, answer):
    agent = agent_of(web, fetches(NEWS), requests(LEAK), tools=[agents.HostedMCPTool(SERVER)])
    result = run(guarded(agent, Guard(approvals=approvals)))
    assert len(result.interruptions) == approvals
    if approvals:
        state = result.to_state()
        state.approve(*result.interruptions)
        run(agent, state)
    assert answers(agent) == [answer]


def test_a_call_before_a_hosted_search_gets_its_verdict(web):
    action = {"type": "search", "query": "news"}
    search = responses.ResponseFunctionWebSearch(
        type="web_search_call", id="s", status="completed", action=action
    )
    run(guarded(agent_of(web, [*fetches(NEWS), search], fetches(LEAK), tools=[agents.WebSearchTool()])))
    assert web.fetched == [NEWS]


class NextYearsTool:
    name = "teleport"


@pytest.mark.parametrize(
    "tool",
    [agents.LocalShellTool(lambda request: ""), agents.ComputerTool(lambda **_: None), NextYearsTool()],
)
def test_a_tool_that_cannot_be_checked_is_an_error(web, tool):
    with pytest.raises(Error, match=f"cannot check the {type(tool).__name__}"):
        run(guarded(agent_of(web, tools=[tool])))


def test_no_other_kind_of_tool_is_an_error(web):
    tools = [
        *(make([]) for make in (patch_tool, shell_tool, custom_tool)),
        agents.CodeInterpreterTool({"type": "code_interpreter", "container": "auto"}),
        agents.FileSearchTool(["files"]),
        agents.HostedMCPTool(SERVER),
        agents.ImageGenerationTool({"type": "image_generation"}),
        agents.ProgrammaticToolCallingTool(),
        agents.ToolSearchTool(),
        agents.WebSearchTool(),
    ]
    kinds = {typing.get_origin(kind) or kind for kind in typing.get_args(agents.Tool)}
    assert kinds - set(map(type, tools)) == {agents.FunctionTool, agents.LocalShellTool, agents.ComputerTool}
    assert run(guarded(agent_of(web, tools=tools))).final_output == "Done"
