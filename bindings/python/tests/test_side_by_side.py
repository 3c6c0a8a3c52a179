import asyncio
import contextvars
import re
import threading

import pytest
from coatcheck import Conversation, Error, Tool, tool
from coatcheck.clients import openai_model
from office import PATIENCE, found

NUMBERS = list(range(16))
READS = f'return {NUMBERS}.map(n => run("look", {{ n }}));'
QUESTIONS = f'return {NUMBERS}.map(n => extract("item " + n, "which?"));'
USER = contextvars.ContextVar("user")


class InEights:
    """No call returns until eight are open."""

    def __init__(self):
        self.threads, self.tasks = threading.Barrier(8), asyncio.Barrier(8)
        self.open, self.most = [], 0

    def enter(self):
        assert USER.get() == "Ann"
        self.open.append(1)
        self.most = max(self.most, len(self.open))

    def plain(self, n: int) -> int:
        self.enter()
        self.threads.wait(PATIENCE)
        self.open.pop()
        return n

    async def awaited(self, n: int) -> int:
        self.enter()
        await asyncio.wait_for(self.tasks.wait(), PATIENCE)
        self.open.pop()
        return n


@pytest.mark.parametrize("kind", ["plain", "awaited"])
def test_reads_run_as_many_at_once_as_the_tool_allows(call, kind):
    USER.set("Ann")
    eights = InEights()
    look = tool(name="look", kind="read", concurrency=8)(getattr(eights, kind))
    assert (call(Conversation([look]), "run", "Go", plan=READS).answer, eights.most) == (NUMBERS, 8)


@pytest.mark.parametrize("kind", ["plain", "awaited"])
def test_questions_run_as_many_at_once_as_the_reader_allows(call, kind):
    USER.set("Ann")
    eights = InEights()

    def number_in(prompt):
        return re.search(r"item (\d+)", prompt.messages[0].text)[1]

    async def awaited(prompt):
        return found(await eights.awaited(number_in(prompt)))

    reader = awaited if kind == "awaited" else lambda prompt: found(eights.plain(number_in(prompt)))
    reader.concurrency = 8
    result = call(Conversation(reader=reader), "run", "Go", plan=QUESTIONS)
    assert (result.answer, eights.most) == ([str(n) for n in NUMBERS], 8)


def test_by_default_the_apps_functions_are_called_in_order_on_the_callers_thread():
    calls = []

    @tool(kind="read")
    def look(n: int) -> None:
        calls.append((n, threading.current_thread()))

    assert Conversation([look]).run("Go", plan=READS).ok
    assert calls == [(n, threading.current_thread()) for n in NUMBERS]


def test_a_stop_cancels_every_open_read(call):
    started, cancelled = [], []

    @tool(kind="read", concurrency=8)
    async def look(n: int) -> None:
        started.append(n)
        if len(started) == 8:
            conversation.stop()
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.append(n)

    conversation = Conversation([look])
    assert call(conversation, "run", "Go", plan=READS).status == "STOPPED"
    assert sorted(cancelled) == NUMBERS[:8]


def test_a_ready_made_reader_asks_eight_at_once_and_a_stop_ends_the_wait(call, model_server):
    conversation = Conversation(reader=openai_model("small", base_url=model_server.url))

    def stop_at_eight():
        while model_server.asked.wait(PATIENCE):
            model_server.asked.clear()
            if len(model_server.requests) >= 8:
                break
        conversation.stop()

    threading.Thread(target=stop_at_eight).start()
    assert call(conversation, "run", "Go", plan=QUESTIONS).status == "STOPPED"
    assert len(model_server.requests) == 8


def test_the_first_failure_in_the_plans_order_counts(call):
    later_has_failed = threading.Event()

    @tool(kind="read", concurrency=8)
    def look(n: int) -> None:
        if n == 2:
            later_has_failed.wait(PATIENCE)
        if n == 5:
            later_has_failed.set()
        if n in (2, 5):
            raise LookupError(f"no item {n}")

    result = call(Conversation([look]), "run", "Go", plan=READS)
    assert result.status == "TOOL_FAILED" and "no item 2" in result.text


@pytest.mark.parametrize("concurrency", [0, -1, 1.5, "8", None])
def test_concurrency_is_a_count(concurrency):
    with pytest.raises(Error, match="whole number"):
        Tool(print, concurrency=concurrency)
