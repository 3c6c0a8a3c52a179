import asyncio
import contextvars
import functools
import threading

import pytest
from coatcheck import LATER, Conversation, Error, tool
from office import GREET, LEAK, NEVER_ENDS, PATIENCE, SENTENCE, SPIN, Office, fenced, scripted


def on_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(asyncio.wait_for(test(*arguments, **fixtures), PATIENCE))

    return run


class Endless:
    """An async function that returns only by being cancelled."""

    def __init__(self):
        self.started, self.cancelled = asyncio.Event(), asyncio.Event()

    async def wait(self, *arguments):
        self.started.set()
        try:
            await asyncio.Event().wait()
        finally:
            self.cancelled.set()

    @tool(kind="read")
    async def slow(self):
        await self.wait()


@on_a_loop
async def test_every_function_runs_on_the_callers_loop_and_in_its_context(office):
    user, seen = contextvars.ContextVar("user"), {}
    user.set("Ann")

    def here(name, value=None):
        async def function(*arguments):
            seen[name] = (asyncio.get_running_loop(), user.get())
            return value

        return function

    @tool(kind="read", readers=here("readers", "user"))
    async def look():
        return await here("tool", "text")()

    plan = fenced('run("send", { to: "bob@corp.example", body: run("look", {}) });')
    options = {name: here(name) for name in ("on_event", "save", "on_audit")}
    options |= {"planner": here("planner", plan), "on_card": here("on_card", True)}
    assert (await office.conversation(look, **options).run_async(SENTENCE)).ok
    assert seen == dict.fromkeys([*options, "readers", "tool"], (asyncio.get_running_loop(), "Ann"))


@pytest.mark.parametrize("place", ["tool", "planner"])
@on_a_loop
async def test_a_plain_tool_or_model_blocks_neither_the_loop_nor_a_stop(place):
    user, users, released = contextvars.ContextVar("user"), [], threading.Event()
    user.set("Ann")

    def slow(prompt=None):
        users.append(user.get())
        released.wait(PATIENCE)

    planner = slow if place == "planner" else scripted(fenced('run("slow", {});'))
    conversation = Conversation([tool(kind="read")(slow)], planner=planner)
    turn = asyncio.create_task(conversation.run_async("Go"))
    while not users:
        await asyncio.sleep(0.01)
    conversation.stop()
    assert ((await turn).status, users) == ("STOPPED", ["Ann"])
    released.set()


@pytest.mark.parametrize("place", ["tool", "planner", "on_card", "on_event"])
@on_a_loop
async def test_cancelling_the_task_stops_the_turn_and_what_it_awaits(office, place):
    endless = Endless()
    options = {"planner": scripted(fenced('run("slow", {});' if place == "tool" else LEAK))}
    if place != "tool":
        options[place] = endless.wait
    conversation = office.conversation(endless.slow, **options)
    turn = asyncio.create_task(conversation.run_async(SENTENCE))
    await endless.started.wait()
    turn.cancel()
    with pytest.raises(asyncio.CancelledError):
        await turn
    assert (conversation.resumable, office.sent) == (True, [])
    await endless.cancelled.wait()


@on_a_loop
async def test_the_loop_runs_while_a_plan_spins_and_a_timeout_ends_it(office):
    conversation = office.conversation(limits=NEVER_ENDS)
    turn = asyncio.create_task(conversation.run_async(SENTENCE, plan=SPIN))
    while not office.sent:
        await asyncio.sleep(0.01)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(turn, 0.1)
    assert (await conversation.run_async("Go", plan="return 1 + 1;")).answer == 2


@on_a_loop
async def test_stop_cancels_a_slow_tool_and_the_turn_resumes(office):
    endless = Endless()

    @tool(kind="read")
    async def slow_once():
        if not endless.started.is_set():
            await endless.wait()

    conversation = office.conversation(slow_once)
    plan = 'run("send", { to: "bob@corp.example", body: "Hello" }); run("slow_once", {});'
    turn = asyncio.create_task(conversation.run_async(SENTENCE, plan=plan))
    await endless.started.wait()
    conversation.stop()
    assert (await turn).status == "STOPPED"
    assert ((await conversation.resume_async()).status, len(office.sent)) == ("ok", 1)


@on_a_loop
async def test_a_note_cancels_the_card_handler(office):
    endless = Endless()
    conversation = office.conversation(planner=scripted(fenced(LEAK), fenced(GREET)), on_card=endless.wait)
    turn = asyncio.create_task(conversation.run_async(SENTENCE))
    await endless.started.wait()
    assert conversation.note("Just say hello")
    assert (await turn).ok
    assert office.sent == [("bob@corp.example", "Hello")]
    await endless.cancelled.wait()


@on_a_loop
async def test_many_cards_wait_at_once_and_each_takes_only_its_own_answer():
    cards, offices = asyncio.Queue(), [Office() for _ in range(12)]
    conversations = [
        each.conversation(on_card=lambda card: cards.put_nowait(card) or LATER) for each in offices
    ]
    turns = asyncio.gather(*(each.run_async(SENTENCE, plan=LEAK) for each in conversations))
    for card in [await cards.get() for _ in offices]:
        assert sum(each.answer(card.id, True) for each in conversations) == 1
    assert all(result.ok for result in await turns)
    assert all(len(each.sent) == 1 for each in offices)


@on_a_loop
async def test_a_tool_that_cancels_itself_has_failed():
    @tool(kind="read")
    async def gives_up():
        raise asyncio.CancelledError

    async with Conversation([gives_up]) as conversation:
        assert (await conversation.run_async("Go", plan='run("gives_up", {});')).status == "TOOL_FAILED"


@on_a_loop
async def test_inside_a_loop_run_takes_plain_functions_and_refuses_async_ones(office):
    with pytest.raises(Error, match="_async"):
        office.conversation(Endless().slow).run(SENTENCE, plan=GREET)
    assert office.sent == []
    assert office.conversation().run(SENTENCE, plan=GREET).ok


def test_outside_a_loop_a_stop_cancels_an_async_tool():
    @tool(kind="read")
    async def slow():
        threading.Thread(target=conversation.stop).start()
        await asyncio.Event().wait()

    conversation = Conversation([slow])
    assert conversation.run("Go", plan='run("slow", {});').status == "STOPPED"
