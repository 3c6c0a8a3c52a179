import gc
import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from coatcheck import LATER, Conversation, Error, Input, tool
from office import GREET, LEAK, NEVER_ENDS, PATIENCE, SENTENCE, SPIN, fenced, found, run_once, scripted

FOLDER = __file__.rpartition("/")[0]
KEY = b"sixteen bytes or more"


def test_the_planner_plans_and_only_the_reader_reads(office):
    planner = scripted(fenced('return extract(run("read", { name: "notes.txt" }), "the gist");'))
    reader = scripted(found("a secret"))
    result = office.conversation(planner=planner, reader=reader).run(SENTENCE)
    assert (result.ok, result.answer, result.text) == (True, "a secret", "a secret")
    assert SENTENCE in planner.prompts[0].messages[-1].text
    assert "The secret in" in repr(reader.prompts)
    assert "The secret in" not in repr(planner.prompts)


@pytest.mark.parametrize("planner", [lambda prompt: 1 / 0, lambda prompt: None])
def test_a_model_that_fails_ends_the_turn(planner):
    assert Conversation(planner=planner).run("Go").status == "MODEL_FAILED"


def test_a_plan_can_catch_what_a_tool_raises():
    @tool(kind="read")
    def broken():
        raise OSError("disk on fire")

    assert (
        run_once('try { run("broken", {}); } catch (e) { return e.message; }', broken).answer
        == "disk on fire"
    )


@pytest.mark.parametrize("answer", [False, None, 1, "yes", "no", [True]])
def test_only_true_approves_a_card(office, answer):
    result = office.conversation(on_card=lambda card: answer).run(SENTENCE, plan=LEAK)
    assert (result.status, office.sent) == ("USER_SAID_NO", [])


def test_a_yes_releases_the_call_as_it_was_shown(office):
    def approve(card):
        assert (card.tool, card.reasons[0].code) == ("send", "hidden-document")
        assert "from notes.txt, which is not shared" in card.text
        card.arguments["to"] = "eve@evil.example"
        return True

    assert office.conversation(on_card=approve).run(SENTENCE, plan=LEAK).ok
    assert office.sent == [("bob@corp.example", "The secret in notes.txt")]


def test_with_nobody_to_ask_a_card_is_blocked(office):
    assert office.conversation().run(SENTENCE, plan=LEAK).status == "BLOCKED"
    unattended = office.conversation(on_card=lambda card: True).run(SENTENCE, plan=LEAK, unattended=True)
    assert (unattended.status, office.sent) == ("BLOCKED", [])


@pytest.mark.parametrize(("answer", "status"), [(True, "ok"), (1, "USER_SAID_NO")])
def test_a_card_can_be_answered_later_from_another_thread(office, answer, status):
    shown = threading.Event()
    conversation = office.conversation(on_card=lambda card: shown.set() or LATER)
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(conversation.run, SENTENCE, plan=LEAK)
        assert shown.wait(PATIENCE)
        card = conversation.open_card
        assert not conversation.answer("another", True)
        assert conversation.answer(card.id, answer)
        assert turn.result().status == status
    assert not conversation.answer(card.id, True)
    assert conversation.open_card is None


@pytest.mark.parametrize("option", ["on_card", "on_event"])
def test_an_error_of_the_app_stops_the_turn_and_is_passed_on(office, option):
    conversation = office.conversation(**{option: lambda _: 1 / 0})
    with pytest.raises(ZeroDivisionError):
        conversation.run(SENTENCE, plan=LEAK)
    assert (conversation.resumable, office.sent) == (True, [])


@pytest.mark.parametrize("option", ["save", "on_audit"])
def test_no_effect_starts_unless_it_was_recorded(office, option):
    result = office.conversation(key=KEY, **{option: lambda _: 1 / 0}).run(SENTENCE, plan=GREET)
    assert (result.ok, office.sent) == (False, [])


def test_every_function_runs_on_the_callers_thread(office):
    threads = set()

    def here(value):
        return lambda *arguments: threads.add(threading.get_ident()) or value

    @tool(kind="read", readers=here("user"))
    def look():
        return here("text")()

    plan = fenced('run("send", { to: "bob@corp.example", body: run("look", {}) });')
    listeners = {"on_event": here(None), "save": here(None), "on_audit": here(None)}
    assert (
        office.conversation(look, planner=here(plan), on_card=here(True), key=KEY, **listeners)
        .run(SENTENCE)
        .ok
    )
    assert threads == {threading.get_ident()}


def test_a_note_withdraws_the_card_and_steers_the_rest(office):
    planner = scripted(fenced(LEAK), fenced(GREET))
    conversation = office.conversation(
        planner=planner, on_card=lambda card: conversation.note("Just say hello")
    )
    assert conversation.run(SENTENCE).ok
    assert office.sent == [("bob@corp.example", "Hello")]
    assert "Just say hello" in repr(planner.prompts[1])
    assert not conversation.note("Too late")


def test_another_thread_runs_and_can_stop_a_plan_that_spins(office):
    started = threading.Event()
    conversation = office.conversation(limits=NEVER_ENDS, on_event=lambda event: started.set())
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(conversation.run, SENTENCE, plan=SPIN)
        assert started.wait(PATIENCE)
        with pytest.raises(Error, match="is running"):
            conversation.run("Go", plan="return 1;")
        conversation.stop()
        assert turn.result().status == "STOPPED"


def test_closing_stops_a_running_turn_and_then_unlocks_its_file(office, tmp_path):
    shown, file = threading.Event(), tmp_path / "state"
    with ThreadPoolExecutor() as pool:
        with office.conversation(state_file=file, on_card=lambda card: shown.set() or LATER) as conversation:
            turn = pool.submit(conversation.run, SENTENCE, plan=LEAK)
            assert shown.wait(PATIENCE)
        assert turn.result().status == "STOPPED"
    assert office.conversation(state_file=file).resumable


@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=lambda: conversation.run(SENTENCE, plan=LEAK), daemon=True).start(); shown.wait()",
        "loop = asyncio.new_event_loop(); turn = loop.create_task(conversation.run_async(SENTENCE, plan=LEAK))\n"
        "loop.run_until_complete(asyncio.to_thread(shown.wait))",
    ],
    ids=["daemon thread", "loop left behind"],
)
def test_a_program_can_exit_while_a_card_waits(start):
    program = f"""
import asyncio, threading, time
from coatcheck import LATER
from office import *

class SlowShutdown:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)

shown = threading.Event()
conversation = Office().conversation(on_card=lambda card: shown.set() or LATER)
{start}
threading.slow = SlowShutdown()
"""
    subprocess.run([sys.executable, "-c", program], cwd=FOLDER, check=True, timeout=PATIENCE)


def test_without_a_planner_a_failure_is_the_result_and_its_traceback_is_logged(caplog):
    caplog.set_level("INFO", "coatcheck")
    result = run_once('run("broken", {});', tool(kind="read", name="broken")(lambda: 1 / 0))
    assert (result.status, caplog.records[0].exc_info[0]) == ("TOOL_FAILED", ZeroDivisionError)


def press_ctrl_c_soon(_):
    threading.Timer(0.3, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT)).start()
    return LATER


def test_ctrl_c_stops_a_plan_that_spins():
    @tool(kind="read")
    def ready():
        press_ctrl_c_soon(None)

    conversation = Conversation([ready], limits=NEVER_ENDS)
    with pytest.raises(KeyboardInterrupt):
        conversation.run("Go", plan='run("ready", {}); while (true) {}')
    assert conversation.resumable
    assert conversation.run("Go", plan="return 1 + 1;").answer == 2


def test_ctrl_c_withdraws_a_card_that_waits(office):
    conversation = office.conversation(on_card=press_ctrl_c_soon)
    with pytest.raises(KeyboardInterrupt):
        conversation.run(SENTENCE, plan=LEAK)
    assert (conversation.open_card, office.sent) == (None, [])


def interrupted_once():
    errors = [KeyboardInterrupt()]

    @tool(kind="read")
    def pause():
        if errors:
            raise errors.pop()

    return pause


PAUSED = 'run("send", { to: "bob@corp.example", body: "Hello" }); run("pause", {}); return inputs.word;'


def test_a_turn_resumes_from_its_file_and_repeats_no_effect(office, tmp_path):
    pause, file = interrupted_once(), tmp_path / "state.json"
    with office.conversation(pause, state_file=file) as first, pytest.raises(KeyboardInterrupt):
        first.run(SENTENCE, plan=PAUSED, inputs={"word": "done"})
    with office.conversation(pause, state_file=file) as second:
        assert second.resume(inputs={"word": "done"}).answer == "done"
        assert not second.resumable
    assert len(office.sent) == 1


def test_a_turn_resumes_from_the_apps_own_storage(office):
    pause, states = interrupted_once(), []
    with pytest.raises(KeyboardInterrupt):
        office.conversation(pause, save=states.append, key=KEY).run(SENTENCE, plan=PAUSED, inputs={"word": 1})
    storage = {"saved": states[-1], "save": states.append}
    assert office.conversation(pause, key=KEY, **storage).resume(inputs={"word": 1}).answer == 1
    assert len(office.sent) == 1
    with pytest.raises(Error, match="another key"):
        office.conversation(pause, key=KEY.upper(), **storage)


def test_a_conversation_that_is_collected_unlocks_its_file(tmp_path):
    app = {}
    app["conversation"] = Conversation(state_file=tmp_path / "state", on_event=app.get)
    with pytest.raises(Error, match="in use"):
        Conversation(state_file=tmp_path / "state")
    del app
    gc.collect()
    Conversation(state_file=tmp_path / "state").close()


def test_a_label_goes_into_memory_and_comes_back(office):
    secret = office.conversation().run(SENTENCE, plan='return run("read", { name: "notes.txt" });')
    public = office.conversation().run(SENTENCE, plan='return "Hello";')
    plan = 'run("send", { to: "bob@corp.example", body: inputs.memory });'

    def status(memory):
        return office.conversation().run(SENTENCE, inputs={"memory": memory}, plan=plan).status

    assert status(Input(*json.loads(json.dumps([secret.answer, secret.label])))) == "BLOCKED"
    assert status(Input(*json.loads(json.dumps([public.answer, public.label])))) == "ok"
    assert (status(secret), status(public), status("Hello")) == ("BLOCKED", "ok", "BLOCKED")


def test_decisions_reach_the_audit_file_and_function(office, tmp_path):
    lines, file = [], tmp_path / "audit.jsonl"
    office.conversation(audit_file=file, on_audit=lines.append).run(SENTENCE, plan=GREET)
    assert [(line["tool"], line["verdict"]) for line in lines] == [("send", "allow")]
    assert [json.loads(line) for line in file.read_text().splitlines()] == lines


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda: Conversation(limits={"comands": 1}), "comands"),
        (lambda: Conversation(limits={"commands": 1.5}), "must be an integer"),
        (lambda: Conversation(planner="gpt"), "cannot be called"),
        (lambda: Conversation(key="text, not bytes!"), "expected bytes"),
        (lambda: Conversation().run("Go"), "needs a planner"),
        (lambda: Conversation().resume(), "resume"),
    ],
)
def test_misuse_is_an_error_that_names_the_cause(misuse, cause):
    with pytest.raises(Error, match=cause):
        misuse()


def test_a_closed_conversation_says_so():
    with Conversation() as conversation:
        pass
    conversation.close()
    with pytest.raises(Error, match="closed"):
        conversation.run("Go", plan="return 1;")


def test_a_first_result_imports_nothing_heavy():
    program = """
import sys
from office import *
assert Office().conversation().run(SENTENCE, plan=GREET).ok
print(sorted({"asyncio", "pydantic", "pydantic_core", "coatcheck._clients"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=FOLDER, text=True) == "[]\n"
