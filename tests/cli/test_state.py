"""The state file, its key and its lock."""

import json
import resource
import shutil
import signal
import stat
from pathlib import Path

import pytest
from cli.desk import GREET, PUBLISH
from clients.project import eventually

FIXTURE = Path(__file__).parent / "state-v1"
PARKED = Path(__file__).parent / "state-v2"
COMMANDS = [["resume", "--state", "state.json"], ["run", "--state", "state.json", "Hi"]]


def stop_at_the_card(desk):
    desk.plans(GREET + PUBLISH)
    run = desk.run()
    run.until("card")
    run.say({"stop": True})
    assert run.result()["status"] == "STOPPED"


def assert_refused_and_untouched(desk, cause):
    before = (desk.state.read_bytes(), desk.state.stat().st_mtime_ns, desk.calls())
    for command in COMMANDS:
        assert cause in desk.refusal(*command)
    assert (desk.state.read_bytes(), desk.state.stat().st_mtime_ns, desk.calls()) == before


def test_the_state_and_its_key_are_their_owners_alone(desk, state_home):
    assert desk.run(umask=0).result()["status"] == "ok"
    key = state_home / "coatcheck" / "key"
    journal = desk.folder / "state.json.journal"
    assert {stat.S_IMODE(path.stat().st_mode) for path in (desk.state, journal, key)} == {0o600}
    assert stat.S_IMODE(key.parent.stat().st_mode) == 0o700
    assert key.read_text() not in desk.state.read_text()
    assert list(desk.folder.glob("state.json?*")) == [journal]


def test_no_key_is_made_unless_a_state_is_kept(desk, state_home):
    assert desk.start("run", "Hi").result()["status"] == "ok"
    assert not (state_home / "coatcheck" / "key").exists()


def test_processes_that_start_together_agree_on_one_key(desk):
    (desk.folder / "coatcheck.toml").unlink()
    (desk.folder / "plan.js").write_text("return answers.length;")
    for _ in range(2):
        runs = [desk.start("run", "--plan", "plan.js", "--state", f"{n}.json", "Hi") for n in range(6)]
        assert [run.result()["status"] for run in runs] == ["ok"] * 6


def test_run_goes_on_with_a_finished_conversation(desk):
    desk.run(sentence="My colleague is bob@corp.example").result()
    desk.plans('run("sendEmail", { to: "bob@corp.example", body: "Hello" });')
    assert desk.run(sentence="Greet him").result()["status"] == "ok"
    assert "My colleague is" in desk.model.planner_prompts[0]


def test_run_refuses_an_unfinished_turn_and_says_to_resume(desk):
    stop_at_the_card(desk)
    before = desk.state.read_bytes()
    assert "coatcheck resume" in desk.refusal(*COMMANDS[1])
    assert desk.state.read_bytes() == before


def test_a_resume_without_the_configuration_does_not_spend_the_turn(desk):
    stop_at_the_card(desk)
    (desk.folder / "coatcheck.toml").rename(desk.folder / "other.toml")
    assert_refused_and_untouched(desk, "--config")


def test_resume_refuses_a_missing_or_finished_state(desk):
    assert "no saved state" in desk.refusal(*COMMANDS[0])
    assert not desk.state.exists()
    desk.run().result()
    assert "nothing to resume" in desk.refusal(*COMMANDS[0])


@pytest.mark.parametrize("kept", [0, 0.5, 0.98])
def test_a_state_that_is_cut_short(desk, kept):
    stop_at_the_card(desk)
    whole = desk.state.read_bytes()
    desk.state.write_bytes(whole[: int(len(whole) * kept)])
    assert_refused_and_untouched(desk, "cut short")


@pytest.mark.parametrize(("old", "new"), [("Greet Bob", "Greet Eve"), ("news", "lies")])
def test_a_state_that_is_edited(desk, old, new):
    stop_at_the_card(desk)
    desk.state.write_text(desk.state.read_text().replace(old, new))
    assert_refused_and_untouched(desk, "edited")


def test_a_state_of_a_newer_version(desk):
    stop_at_the_card(desk)
    desk.state.write_text(json.dumps(json.loads(desk.state.read_text()) | {"version": 3}))
    assert_refused_and_untouched(desk, "newer")


def test_a_state_without_its_key(desk, state_home):
    stop_at_the_card(desk)
    key = state_home / "coatcheck" / "key"
    key.unlink()
    assert_refused_and_untouched(desk, "key")
    assert not key.exists()
    key.write_text("another key, of a fair length")
    assert_refused_and_untouched(desk, "key")


def test_a_state_in_use_is_locked_under_every_name_until_its_process_ends(desk):
    desk.plans(GREET + PUBLISH)
    run = desk.run()
    run.until("card")
    assert_refused_and_untouched(desk, "in use")
    (desk.folder / "link.json").symlink_to(desk.state)
    assert "in use" in desk.refusal("resume", "--state", "link.json")
    run.kill()
    resumed = desk.resume()
    resumed.answer(True)
    assert resumed.result()["status"] == "ok"


def test_a_users_file_with_the_name_of_the_lock_stays(desk):
    (desk.folder / "Cargo.lock").write_text("version = 4")
    assert desk.start("run", "--state", "Cargo", "Hi").result()["status"] == "ok"
    assert (desk.folder / "Cargo.lock").read_text() == "version = 4"


def test_a_file_that_is_no_state_is_not_blamed_on_the_key_alone(desk):
    assert "not a saved state" in desk.refusal("run", "--state", "coatcheck.toml", "Hi")


def test_a_version_1_state_resumes_and_repeats_no_effect(desk, state_home):
    (state_home / "coatcheck").mkdir()
    shutil.copy(FIXTURE / "key", state_home / "coatcheck")
    shutil.copy(FIXTURE / "state.json", desk.state)
    run = desk.resume()
    run.answer(True)
    assert run.result()["status"] == "ok"
    assert desk.tools_called() == ["publish"]


def test_the_card_of_a_parked_version_2_state_is_answered_from_its_journal(desk, state_home):
    (state_home / "coatcheck").mkdir()
    shutil.copy(PARKED / "key", state_home / "coatcheck")
    for name in ("state.json", "state.json.journal"):
        shutil.copy(PARKED / name, desk.folder)
    card = json.loads(desk.state.read_text())["card"]
    result = desk.start("answer", "--state", "state.json", card, "yes", "--all").result()
    assert (result["status"], result["answer"]) == ("ok", ["zqx-team Lunch is on Friday.", "zqx-receipt"])
    assert desk.calls() == [{"tool": "publish", "text": text} for text in ("zqx-summary", "zqx-input")]
    assert not desk.model.asked.is_set()


@pytest.mark.parametrize(
    ("first", "options", "status"),
    [
        ([], [], "ok"),
        (["--no-journal"], ["--input", "note=note.txt"], "ok"),
        (["--no-journal"], [], "RESULT_GONE"),
    ],
)
def test_a_resume_needs_its_inputs_again_only_with_no_journal(desk, first, options, status):
    (desk.folder / "note.txt").write_text("zqx-input")
    desk.plans(PUBLISH + "return inputs.note;", "return inputs.note;")
    run = desk.run("--input", "note=note.txt", *first)
    run.until("card")
    run.kill()
    assert "zqx-" not in desk.state.read_text()
    resumed = desk.resume(*options)
    resumed.answer(True)
    assert resumed.result()["status"] == status


@pytest.mark.parametrize("how", ["option", "configuration"])
def test_with_no_journal_there_is_no_file_and_an_old_one_goes(desk, how):
    desk.run().result()
    if how == "configuration":
        config = desk.folder / "coatcheck.toml"
        config.write_text("journal = false\n" + config.read_text())
    assert desk.run(*["--no-journal"] * (how == "option")).result()["status"] == "ok"
    assert list(desk.folder.glob("state.json?*")) == []


@pytest.mark.parametrize("effect", [1, 2, 3])
def test_a_kill_inside_an_effect_repeats_it_only_after_a_card(desk, effect):
    desk.configure(hang_at=effect)
    desk.plans("".join(f'run("saveNote", {{ name: "{n}", text: "Hi" }});' for n in (1, 2, 3)))
    run = desk.run()
    eventually(lambda: len(desk.calls()) == effect)
    run.kill()
    resumed = desk.resume()
    card = resumed.answer(True)
    assert (card["arguments"]["name"], card["reasons"][0]["code"]) == (str(effect), "maybe-done")
    assert resumed.result()["status"] == "ok"
    assert [int(call["name"]) for call in desk.calls()] == sorted([1, 2, 3, effect])


def test_no_effect_starts_while_the_state_cannot_grow(desk):
    desk.run().result()
    size = desk.state.stat().st_size

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    before = desk.state.read_bytes()
    desk.plans(GREET)
    result = desk.run(preexec_fn=fill_the_disk).result()
    assert result["status"] != "ok"
    assert "state.json" in result["text"]
    assert (desk.calls(), desk.state.read_bytes()) == ([], before)
    assert [path.name for path in desk.folder.glob("state.json?*")] == ["state.json.journal"]
