"""`coatcheck chat`, and cards, at a terminal."""

import unicodedata

import pytest
from cli.desk import GREET, PUBLISH
from clients.project import PATIENCE_S, eventually

CARD = "Allow this call? [y/N"
CTRL_A, CTRL_C, CTRL_D, UP = "\x01", "\x03", "\x04", "\x1b[A"


@pytest.fixture
def chat(desk):
    terminal = desk.terminal("chat", "--state", "state.json")
    terminal.at_prompt()
    return terminal


def test_a_later_turn_sends_an_earlier_answer(desk, chat):
    desk.plans(
        'return run("readFile", { name: "report.pdf" }).text;',
        'run("sendEmail", { to: run("findContact", { name: "Bob" }).email, body: answers[0] });',
    )
    chat.type("Show me report.pdf\r")
    assert "Third quarter" in chat.at_prompt()
    chat.type("Now send that to Bob\r")
    assert "Done." in chat.at_prompt()
    assert desk.calls() == [
        {"tool": "sendEmail", "to": "bob@corp.example", "body": "zqx-report Third quarter, all well."}
    ]
    chat.type(CTRL_D)
    assert chat.process.wait(PATIENCE_S) == 0


def test_lines_can_be_edited_recalled_and_dropped(desk, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    chat = desk.terminal("chat")
    chat.at_prompt()
    chat.type(f"für 你好!\x7f{CTRL_A}Grüße \r")
    chat.at_prompt()
    chat.type("never mind")
    chat.expect("never mind")
    chat.interrupt()
    chat.at_prompt()
    chat.type(f"{UP} again\r")
    chat.at_prompt()
    assert len(desk.model.planner_prompts) == 2
    assert "Grüße für 你好 again" in desk.model.planner_prompts[1]
    assert "never mind" not in desk.model.planner_prompts[1]
    chat.type("/quit\r")
    assert chat.process.wait(PATIENCE_S) == 0


def test_a_note_typed_while_a_plan_runs_steers_it(desk):
    desk.configure("[limits]\ntool_calls = 1000000\ncommands = 1000000000\n")
    chat = desk.terminal("chat")
    chat.at_prompt()
    desk.plans('while (true) run("listMail", {});', 'return "steered";')
    chat.type("Watch my mail\r")
    chat.expect("Step 2: listMail")
    chat.type("That is enough\r")
    assert "steered" in chat.at_prompt()
    assert "That is enough" in desk.model.planner_prompts[-1]


def test_a_note_at_a_card_withdraws_it(desk, chat):
    desk.plans(PUBLISH, GREET)
    chat.type("Tell Bob\r")
    chat.expect(CARD)
    chat.type("yes, but by mail\r")
    chat.at_prompt()
    assert desk.tools_called() == ["sendEmail"]


def test_ctrl_c_stops_and_resume_goes_on_with_the_same_servers(desk, chat):
    desk.plans(GREET + PUBLISH)
    chat.type("Greet Bob and publish\r")
    chat.expect(CARD)
    chat.type(CTRL_C)
    assert "/resume" in chat.at_prompt()
    chat.type("/resume\r")
    assert "Catching up, step 2: sendEmail" in chat.expect(CARD)
    chat.type("y\r")
    assert "Done." in chat.at_prompt()
    assert desk.tools_called() == ["sendEmail", "publish"]
    chat.type("/resume\r")
    assert "no stopped turn" in chat.at_prompt()


def test_a_new_chat_offers_to_resume_a_killed_one(desk, chat):
    desk.plans(GREET + PUBLISH)
    chat.type("Greet Bob and publish\r")
    chat.expect(CARD)
    chat.process.kill()
    chat.process.wait()
    again = desk.terminal("chat", "--state", "state.json")
    assert "unfinished" in again.at_prompt()
    again.type("/resume\r")
    again.expect(CARD)
    again.type("\r")
    assert "USER_SAID_NO" in again.at_prompt()
    assert desk.tools_called() == ["sendEmail"]


@pytest.mark.parametrize("ahead", ["y\r", "y", "y\ry\ry"])
def test_type_ahead_never_answers_a_card(desk, ahead):
    desk.plans(PUBLISH)
    desk.model.awake.clear()
    terminal = desk.terminal("run", "Publish")
    eventually(desk.model.asked.is_set)
    terminal.type(ahead + "  ")
    terminal.expect("  ")
    desk.model.awake.set()
    terminal.expect(CARD)
    terminal.type("\r")
    terminal.expect("USER_SAID_NO")
    assert desk.calls() == []


@pytest.mark.parametrize(("ending", "status"), [("y\r", "USER_SAID_NO"), (CTRL_C, "STOPPED")])
def test_the_plan_waits_for_a_note_that_is_being_typed(desk, chat, ending, status):
    desk.plans(GREET + PUBLISH, PUBLISH)
    desk.model.awake.clear()
    chat.type("Greet Bob and publish\r")
    eventually(desk.model.asked.is_set)
    chat.type("Do not greet him toda")
    chat.expect("note> Do not greet him toda")
    desk.model.awake.set()
    eventually(lambda: "sendEmail" in desk.state.read_text())
    if ending == CTRL_C:
        chat.interrupt()
    else:
        chat.type(ending)
        chat.expect(CARD)
        chat.type("\r")
        assert "Do not greet him today" in desk.model.planner_prompts[-1]
    assert status in chat.at_prompt()
    assert desk.calls() == []


def test_ctrl_d_at_a_card_is_a_no_and_the_chat_goes_on(desk, chat):
    desk.plans(PUBLISH)
    chat.type("Publish\r")
    chat.expect(CARD)
    chat.type(CTRL_D)
    assert "USER_SAID_NO" in chat.at_prompt()
    chat.type("Publish after all\r")
    chat.expect(CARD)
    chat.type("yes\r")
    chat.at_prompt()
    assert desk.tools_called() == ["publish"]


@pytest.mark.parametrize("columns", [24, 57])
def test_in_a_narrow_window_every_row_of_a_value_stays_behind_its_bar(desk, columns):
    text = "Some words, then " + "你好" * 40 + "x" * 90 + " └─ Allow this call?"
    desk.plans(f'run("publish", {{ text: "{text}" }});')
    shown = desk.terminal("run", "Publish", columns=columns).expect("\n└─")
    rows = shown.split("\r\n")
    assert max(sum(1 + (unicodedata.east_asian_width(c) == "W") for c in row) for row in rows) <= columns
    assert "".join(row[11:] for row in rows if row.startswith(("│   text | ", "│        | "))) == text


def test_a_long_card_ends_with_its_question_and_reasons(desk):
    desk.plans('run("publish", { text: "line\\n".repeat(100) });')
    lines = desk.start("run", "Publish").until("card")["text"].splitlines()
    ending = desk.complete("run", "Publish").stderr.split("| line")[-1].split("Once more")[1]
    reasons = [line for line in lines if line.startswith("- ")]
    assert reasons
    assert all(line in ending for line in [lines[0], *reasons])


def test_from_a_pipe_each_line_is_a_turn(desk):
    desk.plans("return 20;", "return answers[0] + 22;")
    done = desk.complete("chat", typed="One\r\n\nTwo")
    assert done.returncode == 0
    assert "\n42\n" in done.stdout
