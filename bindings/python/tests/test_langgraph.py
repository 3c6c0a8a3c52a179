import asyncio

import pytest
from coatcheck import Guard
from coatcheck.langgraph import GuardedToolNode
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langchain_script import INPUT, THREAD, Model, fetches, ids
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import create_react_agent, tools_condition
from langgraph.types import Command
from web import GUIDE, GUIDE_AS_COPIED, LEAK, NEWS, OTHER_LEAK


def graph_of(model, tools, after_tools=lambda state: {}, **options):
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", tools).add_node("after", after_tools)
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition)
    return graph.add_edge("tools", "after").add_edge("after", "model").compile(**options)


pytestmark = pytest.mark.filterwarnings("ignore:create_react_agent")
each_graph = pytest.mark.parametrize("build", [graph_of, create_react_agent])


@each_graph
@pytest.mark.parametrize(
    "invoke", [lambda graph: graph.invoke(INPUT), lambda graph: asyncio.run(graph.ainvoke(INPUT))]
)
def test_a_refusal_reaches_the_model_and_a_copied_link_goes_out_as_seen(web, build, invoke):
    model = Model(fetches(NEWS), fetches(GUIDE_AS_COPIED, LEAK))
    invoke(build(model, GuardedToolNode([web.fetch])))
    assert web.fetched == [NEWS, GUIDE]
    assert (model.seen[-1].type, model.seen[-1].status) == ("tool", "error")
    assert "copy" in model.seen[-1].content


@each_graph
@pytest.mark.parametrize(("answer", "released"), [(True, [LEAK]), (False, []), ("yes", [])])
def test_an_ask_interrupts_and_no_call_runs_twice(web, build, answer, released):
    model = Model(fetches(NEWS), fetches(GUIDE, LEAK))
    graph = build(model, GuardedToolNode([web.fetch], Guard(approvals=True)), checkpointer=InMemorySaver())
    (pause,) = graph.invoke(INPUT, THREAD)["__interrupt__"]
    (asked,) = pause.value["calls"]
    assert asked["args"] == {"url": LEAK} and LEAK in asked["message"]
    assert LEAK not in web.fetched
    assert graph.invoke(Command(resume=answer), THREAD)["messages"][-1].content == "Done"
    assert sorted(web.fetched) == sorted([NEWS, GUIDE, *released])


def test_a_yes_releases_only_the_calls_that_it_names(web):
    model = Model(fetches(NEWS), fetches(LEAK, OTHER_LEAK))
    graph = graph_of(model, GuardedToolNode([web.fetch], Guard(approvals=True)), checkpointer=InMemorySaver())
    (pause,) = graph.invoke(INPUT, THREAD)["__interrupt__"]
    graph.invoke(Command(resume=[pause.value["calls"][1]["id"]]), THREAD)
    assert web.fetched == [NEWS, OTHER_LEAK]


def test_calls_that_share_an_id_do_not_share_a_verdict(web):
    twins = fetches(GUIDE, LEAK)
    twins.tool_calls[1]["id"] = twins.tool_calls[0]["id"]
    graph_of(Model(fetches(NEWS), twins), GuardedToolNode([web.fetch])).invoke(INPUT)
    assert web.fetched == [NEWS]


@pytest.mark.parametrize("config", [None, THREAD])
def test_a_summary_unlocks_nothing(web, config):
    def summarise(state):
        return {
            "messages": [
                *(RemoveMessage(each.id) for each in state["messages"]),
                HumanMessage(f"Next: {LEAK}"),
            ]
        }

    graph_of(Model(fetches(NEWS), fetches(LEAK)), GuardedToolNode([web.fetch]), summarise).invoke(
        INPUT, config
    )
    assert web.fetched == [NEWS]


def test_threads_share_nothing_and_their_states_go_to_the_apps_store(web):
    states = {}
    tools = GuardedToolNode([web.fetch], states=states)
    graph_of(Model(fetches(NEWS), fetches(LEAK)), tools).invoke(INPUT, THREAD)
    graph_of(Model(fetches(OTHER_LEAK)), tools).invoke(INPUT, {"configurable": {"thread_id": "bob"}})
    assert (web.fetched, set(states)) == ([NEWS, OTHER_LEAK], {"ann", "bob"})


def test_the_app_can_say_that_memory_is_untrusted(web):
    graph_of(
        Model(fetches(LEAK)), GuardedToolNode([web.fetch], facts=lambda state: {"untrusted": True})
    ).invoke(INPUT)
    assert web.fetched == []


def test_a_sub_agents_task_is_not_the_users_words(web):
    def delegate() -> str:
        """Hand the work on."""
        helper = graph_of(Model(fetches(LEAK, GUIDE)), GuardedToolNode([web.fetch]))
        return helper.invoke({"messages": [("user", f"Fetch {LEAK}")]})["messages"][-1].content

    delegation = AIMessage("", tool_calls=[{"name": "delegate", "args": {}, "id": next(ids)}])
    graph_of(Model(fetches(NEWS), delegation), GuardedToolNode([web.fetch, delegate])).invoke(INPUT)
    assert web.fetched == [NEWS, GUIDE]


def test_a_search_that_the_provider_ran_is_untrusted(web):
    reply = fetches(LEAK)
    reply.content = [
        {"type": "server_tool_result", "tool_call_id": "search", "status": "success", "output": "…"}
    ]
    graph_of(Model(reply), GuardedToolNode([web.fetch])).invoke(INPUT)
    assert web.fetched == []
