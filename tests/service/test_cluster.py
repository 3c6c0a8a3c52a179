"""Workers in processes of their own, on PostgreSQL and Temporal. docs/service.md has the figures."""

import asyncio
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from coatcheck import SKIP, tool
from coatcheck.service import Refused, Service
from coatcheck.sql import Store
from coatcheck.temporal import Temporal
from desk import JOB, KEY, PAID, effect_of, is_in_doubt
from servers import PATIENCE, until
from temporalio.client import Client

LEASE = 4


@pytest.fixture
def database(new_database):
    return new_database()


@pytest.fixture
def service(database, desk):
    with Store(database, key=KEY, lease=LEASE) as store:
        yield Service(store, desk.options)


class Workers:
    def __init__(self, command, log):
        self.command, self.log, self.faults = command, log, Counter()
        self.processes = [self.start() for _ in range(3)]

    def start(self):
        return subprocess.Popen(self.command, stdout=self.log, stderr=self.log)

    async def fail_at_random(self, place):
        """Kills this worker, or freezes it for longer than its leases last, again and again."""
        chance = random.Random(place)
        await asyncio.sleep(2 + 2 * place)
        for turn in range(place, sys.maxsize):
            process, fault = self.processes[place], ["kill", "freeze"][turn % 2]
            assert process.poll() is None
            self.faults[fault] += 1
            if fault == "kill":
                process.kill()
                process.wait()
                self.processes[place] = self.start()
            else:
                process.send_signal(signal.SIGSTOP)
                await asyncio.sleep(LEASE * chance.uniform(1, 2))
                process.send_signal(signal.SIGCONT)
            await asyncio.sleep(chance.uniform(5, 12))


@pytest.fixture
def workers(database, temporal, desk, tmp_path):
    command = [
        sys.executable,
        Path(__file__).with_name("worker.py"),
        database,
        temporal,
        desk.path,
        str(LEASE),
    ]
    with (tmp_path / "workers.log").open("w") as log:
        workers = Workers(command, log)
        yield workers
    for process in workers.processes:
        process.kill()
        process.wait()


class User:
    """Answers truthfully, late, and twice. It counts what it allowed to be repeated."""

    def __init__(self, name, service, engine, desk):
        self.name, self.service, self.engine, self.desk = name, service, engine, desk
        self.chance = random.Random(name)
        self.doubts, self.allowed_again, self.refused = 0, Counter(), 0

    async def pay(self):
        request = await asyncio.to_thread(self.service.say, self.name, "bills", "zqx-Pay", plan=JOB)
        result = await self.engine.serve(request)
        while card := result.card:
            done = effect_of(card) in self.desk.effects(self.name)
            self.doubts += is_in_doubt(card)
            self.allowed_again[effect_of(card)] += is_in_doubt(card) and not done
            said = SKIP if done and is_in_doubt(card) else True
            delays = [self.chance.uniform(0, 0.3), self.chance.choice([0, 0.3, 2])]
            results = await asyncio.gather(*(self.answer(card, said, delay) for delay in delays))
            (result,) = filter(None, results)
        return result

    async def answer(self, card, said, delay):
        await asyncio.sleep(delay)
        try:
            return await self.engine.serve(
                await asyncio.to_thread(self.service.answer, self.name, card.id, said)
            )
        except Refused:
            self.refused += 1


def run_users(count, service, temporal, desk, faults=lambda: []):
    async def run():
        engine, at_once = Temporal(await Client.connect(temporal), service), asyncio.Semaphore(40)
        users = [User(f"zqx-user{number}", service, engine, desk) for number in range(count)]

        async def pay(user):
            async with at_once:
                return await user.pay()

        async with asyncio.timeout(10 * PATIENCE), asyncio.TaskGroup() as group:
            failing = [group.create_task(fault) for fault in faults()]
            results = await asyncio.gather(*map(pay, users))
            for task in failing:
                task.cancel()
        return users, results

    started = time.monotonic()
    users, results = asyncio.run(run())
    print(f"{count} turns, each with a card: {count / (time.monotonic() - started):.1f} a second")
    assert [result.answer for result in results] == ["zqx-paid zqx-bill-1"] * count
    return users


def test_three_healthy_workers_make_each_effect_once(service, temporal, desk, workers):
    for user in run_users(40, service, temporal, desk):
        assert desk.effects(user.name) == PAID


def test_no_effect_is_repeated_or_lost_unasked_while_workers_fail(service, temporal, desk, workers, request):
    count = request.config.getoption("--conversations")
    users = run_users(count, service, temporal, desk, lambda: map(workers.fail_at_random, range(3)))
    repeated = 0
    for user in users:
        effects = Counter(desk.effects(user.name))
        assert list(effects) == PAID
        # A frozen worker may finish the call that it was in, after the user said that it was not done.
        assert all(times <= 1 + user.allowed_again[effect] for effect, times in effects.items())
        repeated += effects.total() - len(PAID)
    assert service.unserved() == []
    assert workers.faults.keys() == {"kill", "freeze"}
    print(
        f"{dict(workers.faults)}; {sum(user.refused for user in users)} second answers refused;"
        f" {sum(user.doubts for user in users)} maybe-done cards; {repeated} effects repeated after a yes to one"
    )


def test_a_history_holds_no_value_and_stays_small(service, temporal, desk, caplog):
    faults = [RuntimeError("zqx-fault")]

    @tool(kind="read")
    def large() -> str:
        return "zqx" * 1_000_000  # Past Temporal's limit for a payload.

    def options(user):
        if faults:
            raise faults.pop()
        return desk.options(user) | {"tools": [large, *desk.options(user)["tools"]]}

    async def run():
        client = await Client.connect(temporal)
        engine = Temporal(client, Service(service.store, options), task_queue="history")
        async with asyncio.timeout(PATIENCE), engine.worker():
            first = service.say("zqx-ann", "zqx-name", "zqx-Pay", plan=JOB, inputs={"text": "zqx"})
            await engine.start(first)
            card = (await engine.serve(service.resume("zqx-ann", "zqx-name", note="zqx-note"))).card
            assert (await engine.serve(service.answer("zqx-ann", card.id, True))).ok
            result = await engine.serve(
                service.say("zqx-ann", "zqx-name", "Go", plan='return run("large", {});')
            )
            assert len(result.answer) == 3_000_000
            handle = client.get_workflow_handle(f"coatcheck-{first.conversation}")
            history, run_id = await handle.fetch_history(), (await handle.describe()).run_id
            for number in range(20):
                plan = f"return {number};"
                assert (
                    await engine.serve(service.say("zqx-ann", "zqx-name", "Go", plan=plan))
                ).answer == number
            assert (await handle.describe()).run_id != run_id
        return b"".join(event.SerializeToString() for event in history.events)

    history = asyncio.run(run())
    assert b"WAITING" in history and b"RuntimeError" in history and "zqx-fault" in caplog.text
    assert b"zqx" not in history and len(history) < 50_000
    assert desk.effects("zqx-ann") == PAID


def test_a_request_that_is_made_again_after_a_delete_is_served_by_a_worker(service, temporal):
    async def run():
        engine = Temporal(await Client.connect(temporal), service, task_queue="again")
        async with asyncio.timeout(PATIENCE), engine.worker():
            for number in range(2):
                request = service.say("ann", "again", "Go", plan=f"return {number};", once="form 7")
                await engine.start(request)
                result = await asyncio.to_thread(until, partial(service.result, request), "a worker")
                assert result.answer == number
                service.store.delete("ann", "again")

    asyncio.run(run())


def test_parked_turns_hold_no_process_thread_file_or_lease(database, request):
    count = request.config.getoption("--parked")

    @tool(kind="write", ask=True)
    def publish() -> str:
        return "published"

    def park(number):
        return service.serve(
            service.say(f"user{number}", "post", "Go", plan='return run("publish", {});')
        ).card

    def held():
        children = "".join(path.read_text() for path in Path("/proc/self/task").glob("*/children"))
        return set(children.split()), threading.active_count(), len(os.listdir("/proc/self/fd"))

    with Store(database, key=KEY, connections=1) as store:
        service = Service(store, lambda user: {"tools": [publish]})
        park(-1)
        (processes, threads, files), started = held(), time.monotonic()
        with ThreadPoolExecutor(3) as pool:
            cards = list(pool.map(park, range(count)))
        rate = count / (time.monotonic() - started)
        until(lambda: threading.active_count() <= threads, "the threads to end")
        now = held()
        assert now[0] <= processes and now[2] <= files
        waiting = "SELECT count(card), count(holder) FROM coatcheck_conversations"
        assert store._run(waiting) == [(count + 1, 0)]
        assert service.serve(service.answer("user0", cards[0].id, True)).answer == "published"
        ((size,),) = store._run(
            "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relname ~ '^coatcheck'"
        )
    print(f"{count} turns parked, {rate:.0f} a second, {size / count / 1000:.1f} kB of tables for each")
