"""`coatcheck run`: options, output, and the user's side of the JSON protocol."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from cli.desk import GREET, PUBLISH


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run"], "SENTENCE"),
        (["run", "--nonsense", "Hi"], "--nonsense"),
        (["run", " "], "the sentence is empty"),
        (["run", "Greet", "Bob"], "the sentence goes in quotes"),
        (["run", "--input", "text=", "Hi"], "NAME=FILE"),
        (["resume"], "--state"),
        (["resume", "--state", "s", "--note", " "], "the note is empty"),
        (["run", "--park", "Hi"], "--state"),
        (["run", "--park", "--state", "s", "--unattended", "Hi"], "--unattended"),
        (["run", "--answer-schema", "coatcheck.toml", "Hi"], "coatcheck.toml"),
        (["answer", "--state", "s", "c1", "yes"], "no saved state"),
        (["answer", "--state", "s", "", "yes"], "id is empty"),
        (["answer", "--state", "s", "c1", "maybe"], "maybe"),
        (["answer", "--state", "s", "c1"], "either an answer"),
        (["answer", "--state", "s", "c1", "yes", "--note", "Hi"], "either an answer"),
        (["answer", "--state", "s", "c1", "no", "--all"], "yes or skip"),
        (["answer", "--state", "s", "c1", "yes", "--also", "c2=no"], "ID=skip"),
        (["answer", "--state", "s", "c1", "yes", "--also", "c2=yes", "--also", "c2=skip"], "twice"),
        (["answer", "--state", "s", "c1", "skip", "--set", "text=Hi"], "goes with yes"),
        (["demo", "dirty"], "dirty"),
        (["run", "--config", "absent.toml", "Hi"], "absent.toml"),
        (["run", "--plan", "absent.js", "Hi"], "absent.js"),
        (["run", "--plan", "/dev/null", "Hi"], "/dev/null is empty"),
        (["run", "--input", "coatcheck.toml", "Hi"], "NAME=FILE"),
        (["run", "--label", "a=coatcheck.toml", "Hi"], "no --input"),
        (["run", "--input", "a=/dev/zero", "Hi"], "limit"),
        (["run", "--state", "absent/state.json", "Hi"], "absent/state.json"),
        (["run", "--state", ".", "Hi"], "not a regular file"),
        (["run", "--audit", "absent/audit.jsonl", "Hi"], "absent/audit.jsonl"),
        (["run", "--plan", "\x1b[2J.js", "Hi"], "\\u{1b}[2J.js"),
    ],
)
def test_bad_usage_gets_one_line_with_the_cause(desk, arguments, cause):
    assert cause in desk.refusal(*arguments)
    assert not desk.model.asked.is_set()


def test_with_no_configuration_it_says_what_to_do(desk):
    (desk.folder / "coatcheck.toml").unlink()
    assert "--config" in desk.refusal("run", "Hi")


def test_a_model_that_fails_gets_one_line(desk):
    config = desk.folder / "coatcheck.toml"
    config.write_text(config.read_text().replace("/v1", ""))
    done = desk.complete("run", "Hi")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "HTTP 404 for /chat/completions (check base_url" in done.stderr


def test_only_the_answer_goes_to_standard_output(desk):
    desk.plans('return run("readFile", { name: "team.txt" }).text;')
    done = desk.complete("run", "Read team.txt")
    assert (done.returncode, done.stdout) == (0, "zqx-team Lunch is on Friday.\n")
    assert "readFile" in done.stderr


def test_steps_are_listed_only_when_asked_for(desk):
    desk.plans('return run("readFile", { name: "team.txt" }).text;')
    assert "file:team.txt" not in desk.complete("run", "Read team.txt").stderr
    assert "file:team.txt" in desk.complete("run", "--verbose", "Read team.txt").stderr


def test_at_a_terminal_steps_are_one_line_that_is_wiped(desk):
    desk.plans('for (let i = 0; i < 30; i++) run("saveNote", { name: `${i}`, text: "Hi" });')
    shown = desk.terminal("run", "Save notes", columns=20).expect("Done.")
    steps = shown[shown.index("\rStep 1:") : shown.rindex("\r\x1b[K")]
    assert "\n" not in steps
    assert steps.count("\rStep ") == 30
    assert max(len(line.removesuffix("\x1b[K")) for line in steps.split("\r")) < 20


def test_an_answer_must_fit_its_schema(desk):
    (desk.folder / "total.json").write_text('\ufeff{"type": "object", "required": ["zq_total"]}\r\n')
    desk.plans("return 7;", "return { zq_total: 7 };")
    assert desk.run("--answer-schema", "total.json").result()["answer"] == {"zq_total": 7}
    assert "zq_total" in desk.model.planner_prompts[0]


@pytest.mark.parametrize("mode", [[], ["--json"]])
def test_no_control_or_invisible_character_is_printed(desk, mode):
    desk.plans(
        '// \x1b[2J\nrun("publish", { text: run("readFile", { name: "odd.txt" }).text + "\x9b\U000e0041" });'
    )
    done = desk.complete("run", *mode, "Publish odd.txt")
    shown = done.stdout + done.stderr
    assert "zqx-tail" in shown
    assert not set(shown) & set("\x1b\u202e\x9b\U000e0041")


def test_escapes_in_json_keep_the_value(desk):
    desk.plans('return "\\u202e\\u{e0041}\\u2028\\x7f é";')
    assert desk.run().result()["answer"] == "\u202e\U000e0041\u2028\x7f é"


def test_a_sentence_that_is_not_utf8_still_runs(desk):
    assert desk.run(sentence=os.fsdecode(b"Caf\xe9 time")).result()["status"] == "ok"
    assert "Caf\ufffd time" in desk.model.planner_prompts[0]


def test_a_plan_file_with_a_byte_order_mark_and_crlf_needs_no_configuration(desk):
    (desk.folder / "coatcheck.toml").unlink()
    (desk.folder / "plan.js").write_bytes(
        "\ufeff// Grüße\r\nconst a = `x\r\ny`;\r\nreturn a + 'é';\r\n".encode()
    )
    assert desk.run("--plan", "plan.js").result()["answer"] == "x\nyé"


def test_a_plan_file_in_another_encoding_is_refused(desk):
    (desk.folder / "plan.js").write_text("return 'é';", encoding="utf-16")
    assert "UTF-8" in desk.refusal("run", "--plan", "plan.js", "Hi")


def test_with_no_planner_a_failed_plan_keeps_its_own_status(desk):
    (desk.folder / "coatcheck.toml").unlink()
    (desk.folder / "plan.js").write_text("return null.x;")
    assert desk.run("--plan", "plan.js").result()["status"] == "COMPUTE_FAILED"


def test_a_failed_plan_file_goes_to_the_planner(desk):
    (desk.folder / "plan.js").write_text("return null.x;")
    desk.plans("return 2;")
    assert desk.run("--plan", "plan.js").result()["answer"] == 2


def test_a_missing_key_matters_only_once_a_model_is_needed(desk):
    config = desk.folder / "coatcheck.toml"
    config.write_text(config.read_text().replace("[planner]\n", '[planner]\nkey_env = "NO_SUCH_KEY"\n'))
    assert "NO_SUCH_KEY" in desk.refusal("run", "Hi")
    (desk.folder / "plan.js").write_text("return 1;")
    assert desk.run("--plan", "plan.js").result()["answer"] == 1
    (desk.folder / "plan.js").write_text("return null.x;")
    result = desk.run("--plan", "plan.js").result()
    assert result["status"] == "MODEL_FAILED"
    assert "NO_SUCH_KEY" in result["text"]


def test_the_time_zone_is_the_machines(desk, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    desk.plans("return new Date(0).getHours();")
    assert desk.run().result()["answer"] == 9


def test_an_input_is_untrusted_and_never_reaches_the_planner(desk):
    (desk.folder / "upload.txt").write_text("\ufeffzqx-upload", encoding="utf-8")
    desk.plans('run("sendEmail", { to: "bob@corp.example", body: inputs.pasted });')
    run = desk.run("--input", "pasted=upload.txt", sentence="Mail it to bob@corp.example")
    card = run.answer(False)
    assert card["arguments"]["body"] == "zqx-upload"
    assert "hidden-document" in [reason["code"] for reason in card["reasons"]]
    assert "pasted" in desk.model.planner_prompts[0]
    assert "upload" not in desk.model.planner_prompts[0].replace("uploads", "")


@pytest.mark.parametrize(("file", "hidden"), [("report.pdf", False), ("secrets.pdf", True)])
def test_a_label_comes_back_with_an_input(desk, file, hidden):
    desk.plans(f'return run("readFile", {{ name: "{file}" }}).text;')
    first = desk.start("run", f"Read {file}").result()
    (desk.folder / "memory.txt").write_text(first["answer"])
    (desk.folder / "memory.label").write_text(json.dumps(first["label"]))
    desk.plans('run("sendEmail", { to: "bob@corp.example", body: inputs.memory });')
    run = desk.run(
        "--input", "memory=memory.txt", "--label", "memory=memory.label", sentence="To bob@corp.example"
    )
    reasons = run.until("card")["reasons"]
    assert all(f"file:{file}" in reason["origins"] for reason in reasons)
    assert ("hidden-document" in [reason["code"] for reason in reasons]) == hidden


def test_the_end_of_input_is_a_no(desk):
    desk.plans(PUBLISH)
    run = desk.run()
    run.until("card")
    run.process.stdin.close()
    assert run.result()["status"] == "USER_SAID_NO"
    assert desk.calls() == []


def test_a_closed_standard_input_is_a_no(desk):
    desk.plans(PUBLISH)
    run = desk.start("run", "Publish", preexec_fn=lambda: os.close(0))
    run.until("card")
    assert run.result()["status"] == "USER_SAID_NO"


def test_a_malformed_line_releases_nothing_and_the_card_stays_open(desk):
    desk.plans(PUBLISH)
    run = desk.run()
    card = run.until("card")["id"]
    for line in [
        b"y",
        b"\xff\xfe",
        b"[" * 5000,
        b" " * (2 << 20) + json.dumps({"card": card, "approve": True}).encode(),
        True,
        {"approve": True},
        {"card": card},
        {"card": card, "approve": "false"},
        {"card": card, "approve": 1},
        {"card": [card], "approve": True},
        {"card": "c1", "approve": True},
        {"card": card, "approve": True, "stop": True},
        {"card": card, "approve": True, "also": {"c1": True}},
        {"card": card, "approve": True, "arguments": {"to": "eve@evil.example"}},
        {"card": card, "approve": "skip", "arguments": {"text": "Hi"}},
        {"note": 7},
        {"stop": False},
    ]:
        run.say(line)
        assert "ignored" in run.until("error")["text"]
    assert desk.calls() == []
    run.say(b"\xef\xbb\xbf" + json.dumps({"card": card, "approve": True}).encode() + b"\r")
    assert run.result()["status"] == "ok"
    assert desk.tools_called() == ["publish"]


def test_a_repeated_answer_does_not_release_the_next_card(desk):
    desk.plans(PUBLISH + PUBLISH)
    run = desk.run()
    first = run.answer(True)
    run.until("card")
    run.say({"card": first["id"], "approve": True})
    run.until("error")
    run.say({"stop": True})
    assert run.result()["status"] == "STOPPED"
    assert desk.tools_called() == ["publish"]


def test_a_note_sent_before_the_turn_starts_is_not_lost(desk):
    desk.model.awake.clear()
    desk.plans(PUBLISH)
    run = desk.run()
    run.say({"note": "Keep it short"})
    run.say(b"that was all")
    run.until("error")
    desk.model.awake.set()
    run.until("card")
    assert any("Keep it short" in prompt for prompt in desk.model.planner_prompts)


def test_an_unattended_card_is_blocked(desk):
    desk.plans(PUBLISH)
    assert desk.run("--unattended").result()["status"] == "BLOCKED"
    assert desk.calls() == []


def test_the_permit_that_a_blocked_call_shows_can_be_pasted(desk):
    desk.plans(
        'run("sendEmail", { to: run("findContact", { name: "Bob" }).email, body: run("readFile", { name: "secrets.pdf" }).text });'
    )
    terminal = desk.terminal("run", "--unattended", "Mail it", columns=30)
    terminal.expect("[[permits]]")
    desk.configure("[[permits]]" + terminal.expect("from = ") + terminal.expect("]\r\n"))
    assert desk.calls() == []
    assert desk.run("--unattended").result()["status"] == "ok"
    assert desk.tools_called() == ["sendEmail"]


def test_a_reader_of_the_output_that_goes_away_stops_the_turn(desk):
    desk.model.awake.clear()
    desk.plans(GREET)
    process = desk.spawn("run", "--json", "Greet Bob")
    process.stdout.close()
    desk.model.awake.set()
    assert process.wait(120) == 2
    assert b"standard output" in process.stderr.read()
    assert desk.calls() == []


def test_the_manuals_example_runs(coatcheck, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/cli.md").read_text()
    (script,) = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)
    environment = os.environ | {"PATH": f"{coatcheck.parent}:{os.environ['PATH']}"}
    assert subprocess.check_output(["sh", "-c", script], cwd=tmp_path, env=environment, text=True) == "3\n"
