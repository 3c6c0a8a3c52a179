"""A stop ends the turn although what it waits for never would."""

import signal

import pytest
from cli.desk import GREET, PUBLISH
from clients.project import PATIENCE_S, eventually

pytestmark = pytest.mark.parametrize("how", ["message", "signal"])


def stop(run, how):
    if how == "message":
        run.say({"stop": True})
    else:
        run.process.send_signal(signal.SIGINT)
    assert run.result()["status"] == "STOPPED"


@pytest.mark.parametrize("loop", ["while (true) {}", 'while (true) run("listMail", {});'])
def test_in_an_endless_loop(desk, how, loop):
    desk.configure("[limits]\ncompute_ms = 3600000\ntool_calls = 1000000\ncommands = 1000000000\n")
    desk.plans('run("saveNote", { name: "a", text: "Hi" });' + loop)
    run = desk.run()
    run.until("step")
    stop(run, how)


def test_in_a_slow_model(desk, how):
    desk.model.awake.clear()
    desk.plans(GREET)
    run = desk.run()
    assert desk.model.asked.wait(PATIENCE_S)
    stop(run, how)
    desk.model.awake.set()
    assert desk.resume().result()["status"] == "ok"
    assert desk.tools_called() == ["sendEmail"]


def test_in_a_slow_tool(desk, how):
    desk.configure(hang_at=1)
    desk.plans(GREET)
    run = desk.run()
    eventually(desk.calls)
    stop(run, how)
    assert [reason["code"] for reason in desk.resume().until("card")["reasons"]] == ["maybe-done"]


def test_at_an_open_card(desk, how):
    desk.plans(PUBLISH)
    run = desk.run()
    card = run.until("card")
    stop(run, how)
    assert {"event": "withdrawn", "id": card["id"]} in run.events
    assert desk.calls() == []
