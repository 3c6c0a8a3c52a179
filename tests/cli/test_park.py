"""Cards that outlive their process: `--park`, `answer`, and notes on a resume."""

import re
import shlex

import pytest
from cli.desk import GREET, PUBLISH, THREE_POSTS

ANSWER = ["answer", "--state", "state.json"]


def park(desk, plan):
    desk.plans(plan, GREET)
    result = desk.run("--park").result()
    assert result["status"] == "WAITING"
    return result["card"]


def printed_command(shown):
    (line,) = re.findall(r"^  coatcheck (.*)", shown, re.M)
    return shlex.split(line)


def test_the_printed_command_answers_the_printed_card(desk):
    (desk.folder / "coatcheck.toml").rename(desk.folder / "Ann's; office.toml")
    (desk.folder / "a post.txt").write_text("zqx-post")
    desk.plans(GREET + 'run("publish", { text: inputs.post });')
    options = [
        "--config",
        "Ann's; office.toml",
        "--state",
        "my state",
        "--input",
        "post=a post.txt",
        "--audit",
        "log",
    ]
    parked = desk.complete("run", "--park", *options, "Greet Bob and publish", typed="y\n")
    assert (parked.returncode, parked.stdout, desk.tools_called()) == (1, "", ["sendEmail"])
    assert "| zqx-post" in parked.stderr
    assert desk.complete(*printed_command(parked.stderr)).returncode == 0
    assert (desk.tools_called(), desk.posts()) == (["sendEmail", "publish"], ["zqx-post"])
    assert '"publish"' in (desk.folder / "log").read_text()


def test_with_no_journal_the_printed_command_gives_the_inputs_again(desk):
    (desk.folder / "post.txt").write_text("zqx-post")
    desk.plans('run("publish", { text: inputs.post });')
    terminal = desk.terminal(
        "run", "--state", "state.json", "--input", "post=post.txt", "--no-journal", "Publish"
    )
    terminal.expect("Allow this call?")
    terminal.type("\x03")
    command = printed_command(terminal.expect("--no-journal"))
    terminal.process.wait()
    assert desk.complete(*command, typed="y\n").returncode == 0
    assert desk.posts() == ["zqx-post"]
    assert list(desk.folder.glob("state.json?*")) == []


def test_a_turn_with_no_configuration_prints_a_command_that_works(desk):
    (desk.folder / "coatcheck.toml").unlink()
    (desk.folder / "plan.js").write_text("while (true) {}")
    terminal = desk.terminal("run", "--plan", "plan.js", "--state", "state.json", "Spin")
    terminal.expect("while (true)")
    terminal.type("\x03")
    terminal.expect("To go on:")
    command = printed_command(terminal.expect("state.json"))
    terminal.process.wait()
    desk.start(*command).until("start")


@pytest.mark.parametrize(
    ("words", "posts", "status"),
    [
        ("yes", ["one"], "WAITING"),
        ("skip", [], "WAITING"),
        ("no", [], "USER_SAID_NO"),
        ("yes --all", ["one", "two", "three"], "ok"),
        ("skip --all", [], "ok"),
        ("yes --all --also {2}=skip", ["one", "three"], "ok"),
        ("skip --also {2}=yes --also {3}=yes", ["two", "three"], "ok"),
        ("yes --all --set text=a=1", ["a=1", "two", "three"], "ok"),
    ],
)
def test_an_answer_by_id(desk, words, posts, status):
    desk.plans(THREE_POSTS)
    ids = re.findall(r", id (\S+)", desk.complete("run", "--park", "--state", "state.json", "Publish").stderr)
    result = desk.start(*ANSWER, ids[0], *words.format(None, *ids).split()).result()
    assert (desk.posts(), result["status"]) == (posts, status)
    assert status != "WAITING" or result["card"]["arguments"] == {"text": "two"}


@pytest.mark.parametrize("all", [[], ["--all"]])
def test_a_yes_works_once(desk, all):
    card = park(desk, PUBLISH + PUBLISH)
    second = desk.start(*ANSWER, card["id"], "yes").result()["card"]
    assert "not waiting" in desk.refusal(*ANSWER, card["id"], "yes", *all)
    assert desk.start(*ANSWER, second["id"], "yes").result()["status"] == "ok"
    assert "not waiting" in desk.refusal(*ANSWER, second["id"], "yes", *all)
    assert desk.posts() == ["news", "news"]


@pytest.mark.parametrize(
    ("words", "cause"), [(["--also", "c1=yes"], "no later call"), (["--set", "to=eve"], "can't be changed")]
)
def test_an_answer_that_does_not_fit_leaves_the_card_waiting(desk, words, cause):
    card = park(desk, THREE_POSTS)
    assert cause in desk.refusal(*ANSWER, card["id"], "yes", *words)
    assert desk.resume("--park").result()["card"] == card
    assert desk.calls() == []


def test_parking_is_refused_with_no_journal_and_nothing_is_lost(desk):
    card = park(desk, THREE_POSTS)
    assert "needs the journal" in desk.refusal(*ANSWER, "--no-journal", card["id"], "yes")
    assert "needs the journal" in desk.refusal("run", "--state", "other", "--no-journal", "--park", "Hi")
    assert desk.start(*ANSWER, card["id"], "yes", "--all").result()["status"] == "ok"


def test_if_the_journal_is_lost_later_calls_are_named_one_by_one(desk):
    card = park(desk, THREE_POSTS)
    (desk.folder / "state.json.journal").unlink()
    assert "resume --park" in desk.refusal(*ANSWER, card["id"], "yes", "--all")
    also = [f"--also={call['id']}=yes" for call in card["also"]]
    assert desk.start(*ANSWER, card["id"], "yes", *also).result()["status"] == "ok"
    assert desk.posts() == ["one", "two", "three"]


@pytest.mark.parametrize("command", ["answer", "resume"])
def test_a_note_withdraws_the_waiting_card_and_steers(desk, command):
    card = park(desk, PUBLISH)
    words = [
        command,
        "--state",
        "state.json",
        "--note",
        "Only greet Bob",
        *[card["id"]] * (command == "answer"),
    ]
    assert desk.start(*words).result()["status"] == "ok"
    assert "Only greet Bob" in desk.model.planner_prompts[-1]
    assert desk.tools_called() == ["sendEmail"]
    assert "not waiting" in desk.refusal(*ANSWER, card["id"], "yes")


def test_at_a_terminal_resume_takes_notes_like_chat(desk):
    park(desk, PUBLISH)
    terminal = desk.terminal("resume", "--state", "state.json")
    terminal.expect("Allow this call?")
    terminal.type("Only greet Bob\r")
    terminal.expect("Done.")
    assert "Only greet Bob" in desk.model.planner_prompts[-1]
    assert desk.tools_called() == ["sendEmail"]


def test_json_lines_park_only_with_a_state_and_its_journal(desk):
    desk.plans(PUBLISH)
    for options in ([], ["--state", "other", "--no-journal"]):
        run = desk.start("run", *options, "Publish")
        run.answer("park")
        assert "--state" in run.until("error")["text"]

    run = desk.run()
    card = run.answer("park")
    assert run.result()["card"]["id"] == card["id"]
    assert desk.start(*ANSWER, card["id"], "yes").result()["status"] == "ok"
    assert desk.posts() == ["news"]
