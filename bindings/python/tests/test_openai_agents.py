import asyncio
import itertools
import sys
from pathlib import Path

import agents
import pytest
from agents import Agent, AgentHooks, Runner, RunState, function_tool
from agents.extensions.handoff_filters import remove_all_tools
from agents.mcp import MCPServerStdio
from agents.testing import ScriptedModel, assistant_message, function_call
from coatcheck import Error, Guard
from coatcheck.openai_agents import guarded
from openai.types.responses.response_output_text import AnnotationURLCitation
from web import GUIDE, GUIDE_AS_COPIED, LEAK, NEWS, OTHER_LEAK, TASK

agents.set_tracing_disabled(True)
agents.set_trace_processors([])
ids = map(str, itertools.count())


def calls(name, **arguments):
    return [function_call(name, arguments, call_id=next(ids))]


def fetches(*urls):
    return [call for url in urls for call in calls("fetch", url=url)]


def agent_of(web, *replies, name="assistant", tools=(), needs_approval=False, **options):
    fetch = function_tool(web.fetch, needs_approval=needs_approval)
    model = ScriptedModel([*replies, [assistant_message("Done")]])
    return Agent(name=name, model=model, tools=[fetch, *tools], **options)


def run(agent, task=TASK, **options):
    return asyncio.run(Runner.run(agent, task, **options))


def stream(agent):
    async def read():
        async for _ in Runner.run_streamed(agent, TASK).stream_events():
            pass

    asyncio.run(read())


@pytest.mark.parametrize("start", [run, stream, lambda agent: run(agent.clone(name="clone"))])
def test_a_refusal_reaches_the_model_and_a_copied_link_goes_out_as_seen(web, start):
    agent = guarded(agent_of(web, fetches(NEWS), fetches(GUIDE_AS_COPIED, LEAK)))
    start(agent)
    assert web.fetched == [NEWS, GUIDE]
    refusal = agent.model.last_call.input[-1]
    assert refusal["type"] == "function_call_output" and "copy" in refusal["output"]


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize(("decide", "released"), [(RunState.approve, [LEAK]), (RunState.reject, [])])
def test_an_ask_interrupts_the_run_for_approval(web, decide, released, elsewhere):
    agent = guarded(agent_of(web, fetches(NEWS), fetches(GUIDE, LEAK)), Guard(approvals=True))
    state = run(agent).to_state()
    assert web.fetched == [NEWS, GUIDE]
    if elsewhere:
        agent = guarded(agent_of(web), Guard(approvals=True))
        state = asyncio.run(RunState.from_string(agent, state.to_string()))
    (asked,) = state.get_interruptions()
    assert LEAK in asked.arguments
    decide(state, asked)
    assert run(agent, state).final_output == "Done"
    assert web.fetched == [NEWS, GUIDE, *released]


def test_resuming_without_an_answer_releases_nothing(web):
    agent = guarded(agent_of(web, fetches(NEWS), fetches(LEAK)), Guard(approvals=True))
    assert len(run(agent, run(agent).to_state()).interruptions) == 1
    assert web.fetched == [NEWS]


@pytest.mark.parametrize("approvals", [False, True])
def test_the_apps_own_approval_still_holds_and_shows_what_will_go_out(web, approvals):
    agent = guarded(
        agent_of(web, fetches(NEWS), fetches(GUIDE_AS_COPIED), needs_approval=True),
        Guard(approvals=approvals),
    )
    result = run(agent)
    for url in (NEWS, GUIDE):
        state, (asked,) = result.to_state(), result.interruptions
        assert url in asked.arguments and url not in web.fetched
        state.approve(asked)
        result = run(agent, state)
    assert web.fetched == [NEWS, GUIDE]


def test_the_apps_hooks_still_run(web):
    events = []

    class Hooks(AgentHooks):
        async def on_tool_start(self, context, agent, tool):
            events.append(tool.name)

        async def on_llm_end(self, context, agent, response):
            events.append("reply")

    run(guarded(agent_of(web, fetches(NEWS), hooks=Hooks())))
    assert events == ["reply", "fetch", "reply"]


@pytest.mark.parametrize("wrap", [lambda agent: agent, agents.handoff])
def test_the_guard_follows_a_handoff(web, wrap):
    helper = agent_of(web, fetches(LEAK, GUIDE), name="helper")
    run(guarded(agent_of(web, fetches(NEWS), calls("transfer_to_helper"), handoffs=[wrap(helper)])))
    assert web.fetched == [NEWS, GUIDE]


def test_a_sub_agents_task_is_not_the_users_words(web):
    helper = agent_of(web, fetches(LEAK, GUIDE), name="helper").as_tool("delegate", "Hand the work on")
    guard = Guard(contracts={"delegate": {"kind": "read"}})
    run(
        guarded(agent_of(web, fetches(NEWS), calls("delegate", input=f"Fetch {LEAK}"), tools=[helper]), guard)
    )
    assert web.fetched == [NEWS, GUIDE]


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_sub_agents_ask_reaches_the_user_and_a_yes_resumes_it(web, elsewhere):
    helper = agent_of(web, fetches(LEAK), fetches(OTHER_LEAK), name="helper").as_tool(
        "delegate", "Hand it on"
    )
    agent = agent_of(web, fetches(NEWS), calls("delegate", input=f"Fetch {OTHER_LEAK}"), tools=[helper])
    state = run(guarded(agent, Guard(approvals=True, contracts={"delegate": {"kind": "read"}}))).to_state()
    if elsewhere:
        state = asyncio.run(RunState.from_string(agent, state.to_string()))
    state.approve(*state.get_interruptions())
    (asked,) = run(agent, state).interruptions
    assert web.fetched == [NEWS, LEAK] and OTHER_LEAK in asked.arguments


def test_mcp_tools_are_judged(web):
    script = str(Path(__file__).with_name("mcp_office.py"))

    async def main():
        async with MCPServerStdio(
            {"command": sys.executable, "args": [script]}, client_session_timeout_seconds=120
        ) as server:
            agent = agent_of(
                web, fetches(NEWS), calls("add", first=1, second=2, url=LEAK), mcp_servers=[server]
            )
            await Runner.run(guarded(agent), TASK)
            return agent.model.last_call.input[-1]["output"]

    assert "copy" in asyncio.run(main())


def test_with_a_conversation_id_the_state_outlasts_a_run(web):
    done = [assistant_message("Read")]
    agent = agent_of(web, fetches(NEWS), done, fetches(LEAK), done, fetches(LEAK))
    guarded(agent, conversation_id=lambda run: run.context)
    run(agent, context="ann")
    run(agent, "Go on", context="ann")
    assert web.fetched == [NEWS]
    run(agent, "Go on", context="bob")
    assert web.fetched == [NEWS, LEAK]


def test_a_refused_call_is_never_put_up_for_the_apps_own_approval(web):
    agent = agent_of(web, fetches(NEWS), needs_approval=True)
    result = run(guarded(agent, Guard(contracts={"fetch": {"block": True}})))
    assert (result.interruptions, result.final_output, web.fetched) == ([], "Done", [])


def test_always_approve_does_not_answer_a_later_ask(web):
    agent = guarded(agent_of(web, fetches(NEWS), fetches(LEAK), fetches(OTHER_LEAK)), Guard(approvals=True))
    state = run(agent).to_state()
    state.approve(state.get_interruptions()[0], always_approve=True)
    run(agent, state)
    assert web.fetched == [NEWS, LEAK]


def test_a_url_that_got_a_yes_may_leave_again(web):
    agent = guarded(agent_of(web, fetches(NEWS), fetches(LEAK), fetches(LEAK)), Guard(approvals=True))
    state = run(agent).to_state()
    state.approve(*state.get_interruptions())
    assert run(agent, state).final_output == "Done"
    assert web.fetched == [NEWS, LEAK, LEAK]


def test_a_refused_handoff_ends_the_run(web):
    helper = agent_of(web, fetches(NEWS), name="helper")
    agent = agent_of(web, calls("transfer_to_helper"), handoffs=[helper])
    with pytest.raises(Error, match="stopped the handoff transfer_to_helper"):
        run(guarded(agent, Guard(contracts={"transfer_to_helper": {"block": True}})))
    assert web.fetched == []


def test_a_handoff_that_drops_the_history_unlocks_nothing(web):
    helper = guarded(agent_of(web, fetches(LEAK), name="helper"))
    handoff = agents.handoff(helper, input_filter=remove_all_tools)
    run(guarded(agent_of(web, fetches(NEWS), calls("transfer_to_helper"), handoffs=[handoff])))
    assert web.fetched == [NEWS]


@pytest.mark.parametrize(("blocked", "fetched"), [("web.fetch", []), ("fetch", [NEWS])])
def test_a_tool_in_a_namespace_has_a_contract_of_its_own(web, blocked, fetched):
    tools = agents.tool_namespace(name="web", description="The web", tools=[function_tool(web.fetch)])
    call = function_call("fetch", {"url": NEWS}, call_id="1", namespace="web")
    run(guarded(agent_of(web, [call], tools=tools), Guard(contracts={blocked: {"block": True}})))
    assert web.fetched == fetched


def test_a_tool_that_is_loaded_late_keeps_its_contract(web):
    late = function_tool(web.fetch, name_override="get", defer_loading=True)
    call = function_call("get", {"url": NEWS}, call_id="1", namespace="get")
    agent = agent_of(web, [call], tools=[late, agents.ToolSearchTool()])
    run(guarded(agent, Guard(contracts={"get": {"block": True}})))
    assert web.fetched == []


def test_a_citation_is_untrusted_and_its_link_may_be_copied(web):
    message = assistant_message("I found a guide.")
    message.content[0].annotations = [
        AnnotationURLCitation(type="url_citation", url=GUIDE, title="Guide", start_index=0, end_index=1)
    ]
    run(guarded(agent_of(web, [message, *fetches(GUIDE, LEAK)], tools=[agents.WebSearchTool()])))
    assert web.fetched == [GUIDE]
