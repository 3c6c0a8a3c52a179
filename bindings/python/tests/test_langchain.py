import asyncio
import json

import pytest
from coatcheck import Error, Guard
from coatcheck.langchain import Guarded
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware, after_model, wrap_tool_call
from langchain_core.messages import AIMessage, ToolMessage
from langchain_script import INPUT, THREAD, Model, fetches, ids
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from web import GUIDE, GUIDE_AS_COPIED, LEAK, NEWS, OTHER_LEAK


def agent_of(web, *replies, guard=None, store=None, others=(), **options):
    return create_agent(
        Model(*replies), [web.fetch], middleware=[Guarded(guard, store=store), *others], **options
    )


def asking(web, *replies):
    return agent_of(web, *replies, guard=Guard(approvals=True), checkpointer=InMemorySaver())


@pytest.mark.parametrize(
    "invoke", [lambda agent: agent.invoke(INPUT), lambda agent: asyncio.run(agent.ainvoke(INPUT))]
)
def test_a_refusal_reaches_the_model_and_a_copied_link_goes_out_as_seen(web, invoke):
    audit = []
    result = invoke(
        agent_of(web, fetches(NEWS), fetches(GUIDE_AS_COPIED, LEAK), guard=Guard(on_audit=audit.append))
    )
    assert web.fetched == [NEWS, GUIDE]
    (refusal,) = [each for each in result["messages"] if each.type == "tool" and each.status == "error"]
    assert "copy" in refusal.content
    assert (list(result), result["messages"][-1].content) == (["messages"], "Done")
    assert [line["verdict"] for line in audit] == ["allow", "allow", "refuse"]


@pytest.mark.parametrize(
    ("answer", "released"),
    [
        (lambda calls: True, [LEAK, OTHER_LEAK]),
        (lambda calls: [calls[0]["id"]], [LEAK]),
        (lambda calls: "yes", []),
    ],
)
def test_an_ask_interrupts_once_before_any_call_runs(web, answer, released):
    agent = asking(web, fetches(NEWS), fetches(GUIDE, LEAK, OTHER_LEAK))
    (pause,) = agent.invoke(INPUT, THREAD)["__interrupt__"]
    assert [call["args"]["url"] for call in pause.value["calls"]] == [LEAK, OTHER_LEAK]
    assert web.fetched == [NEWS]
    assert (
        agent.invoke(Command(resume=answer(pause.value["calls"])), THREAD)["messages"][-1].content == "Done"
    )
    assert sorted(web.fetched) == sorted([NEWS, GUIDE, *released])


def test_a_url_that_got_a_yes_may_leave_again(web):
    agent = asking(web, fetches(NEWS), fetches(LEAK), fetches(LEAK))
    agent.invoke(INPUT, THREAD)
    assert "__interrupt__" not in agent.invoke(Command(resume=True), THREAD)
    assert web.fetched == [NEWS, LEAK, LEAK]


def test_a_link_in_the_system_prompt_is_copied(web):
    wiki = "https://wiki.example/home"
    agent_of(web, fetches(NEWS), fetches(wiki, LEAK), system_prompt=f"The wiki is at {wiki}.").invoke(INPUT)
    assert web.fetched == [NEWS, wiki]


def test_a_summary_unlocks_nothing(web):
    writer = Model(*(AIMessage(f"Next: {LEAK}") for _ in range(3)))
    summary = SummarizationMiddleware(writer, trigger=("messages", 4), keep=("messages", 2))
    result = agent_of(web, fetches(NEWS), fetches(GUIDE), fetches(LEAK), others=[summary]).invoke(INPUT)
    assert LEAK in result["messages"][0].content
    assert web.fetched == [NEWS, GUIDE]


def test_a_middleware_that_runs_tools_itself_gets_no_refused_call(web):
    @wrap_tool_call
    def runner(request, handler):
        return ToolMessage(web.fetch(**request.tool_call["args"]), tool_call_id=request.tool_call["id"])

    create_agent(Model(fetches(NEWS), fetches(LEAK, GUIDE)), [], middleware=[runner, Guarded()]).invoke(INPUT)
    assert web.fetched == [NEWS, GUIDE]


def test_a_jump_past_the_guard_runs_nothing(web):
    @after_model(can_jump_to=["tools"])
    def jump(state, runtime):
        return {"jump_to": "tools"} if state["messages"][-1].tool_calls else None

    result = agent_of(web, fetches(NEWS), others=[jump]).invoke(INPUT)
    assert web.fetched == [] and "has not checked" in result["messages"][-2].content


def hosted(tool):
    return [
        {"type": "server_tool_call", "id": "1", "name": tool, "args": {"query": "guide"}},
        {"type": "server_tool_result", "tool_call_id": "1", "status": "success", "output": [{"url": GUIDE}]},
    ]


@pytest.mark.parametrize(
    ("blocks", "fetched"),
    [
        (
            [{"type": "text", "text": "A guide.", "annotations": [{"type": "citation", "url": GUIDE}]}],
            [GUIDE],
        ),
        (hosted("web_search"), [GUIDE]),
        (hosted("code_interpreter"), []),
        ([{"type": "next_years_block", "url": GUIDE}], []),
    ],
)
def test_what_the_provider_found_is_untrusted_and_only_a_search_gives_links(web, blocks, fetched):
    reply = fetches(GUIDE, LEAK)
    reply.content = blocks
    agent_of(web, reply).invoke(INPUT)
    assert web.fetched == fetched


def test_a_sub_agents_task_is_not_the_users_words(web):
    def delegate() -> str:
        """Hand the work on."""
        helper = agent_of(web, fetches(LEAK, GUIDE))
        return helper.invoke({"messages": [("user", f"Fetch {LEAK}")]})["messages"][-1].content

    delegation = AIMessage("", tool_calls=[{"name": "delegate", "args": {}, "id": next(ids)}])
    create_agent(Model(fetches(NEWS), delegation), [web.fetch, delegate], middleware=[Guarded()]).invoke(
        INPUT
    )
    assert web.fetched == [NEWS, GUIDE]


class Store:
    def __init__(self, **states):
        self.states = states

    def load(self, key):
        return self.states.get(key)

    def save(self, key, state):
        self.states[key] = state


def test_another_process_goes_on_from_the_store(web):
    store = Store()
    agent_of(web, fetches(NEWS), store=store).invoke(INPUT, THREAD)
    assert list(store.states) == ["ann"] and json.loads(store.states["ann"])["untrusted"]
    agent_of(web, fetches(LEAK, GUIDE), store=store).invoke({"messages": [("user", "Go on")]}, THREAD)
    assert web.fetched == [NEWS, GUIDE]


@pytest.mark.parametrize("method", ["load", "save"])
def test_an_error_of_the_store_denies(web, method):
    def fail(*arguments):
        raise OSError("the database is down")

    store = Store()
    setattr(store, method, fail)
    with pytest.raises(Error, match="state of 'ann' could not be .*the database is down"):
        agent_of(web, fetches(NEWS), store=store).invoke(INPUT, THREAD)
    assert web.fetched == []


@pytest.mark.parametrize("state", ["", "{", "{}", "null"])
def test_a_damaged_state_denies(web, state):
    with pytest.raises(Error, match="state"):
        agent_of(web, fetches(NEWS), store=Store(ann=state)).invoke(INPUT, THREAD)
    assert web.fetched == []
