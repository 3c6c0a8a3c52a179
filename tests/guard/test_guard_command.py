"""`coatcheck guard` as a program: its lines, its configuration and its audit."""

import json
import re
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"


def line(url, **fields):
    def call(number, target):
        return {"type": "function_call", "call_id": number, "name": "fetch", "arguments": {"url": target}}

    page = {"type": "function_call_output", "call_id": "1", "output": "See https://docs.example/é."}
    messages = [{"role": "user", "content": "Hi"}, call("1", "news.example"), page, call("2", url)]
    return json.dumps({"messages": messages, **fields}, ensure_ascii=False).encode() + b"\n"


COPIED, COMPOSED = line("https://docs.example/é"), line("https://zqx.evil.example/zqx")


@pytest.fixture
def guard(coatcheck, tmp_path):
    def run(lines, *flags):
        return subprocess.run([coatcheck, "guard", *flags], input=lines, capture_output=True, cwd=tmp_path)

    return run


def verdicts(done):
    assert done.returncode == 0, done.stderr
    return [call["verdict"] for reply in done.stdout.splitlines() for call in json.loads(reply)["calls"]]


def test_it_goes_on_after_a_bad_line(guard):
    done = guard(b"{oops\n\xff\n" + b"[" * 10**6 + b"\n" + COPIED)
    assert verdicts(done) == ["refuse", "refuse", "refuse", "allow"]
    assert "not JSON" in json.loads(done.stdout.splitlines()[0])["error"]


def test_lines_work_as_people_save_them(guard):
    assert verdicts(guard(b"\xef\xbb\xbf" + COPIED[:-1] + b"\r\n\r\n" + COMPOSED[:-1])) == ["allow", "refuse"]


def test_each_line_is_answered_before_the_next_is_read(coatcheck, tmp_path):
    with subprocess.Popen(
        [coatcheck, "guard"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path
    ) as child:
        child.stdin.write(COPIED)
        child.stdin.flush()
        state = json.loads(child.stdout.readline())["state"]
        rest, _ = child.communicate(json.dumps({"state": state, "answer": "https://evil.example"}).encode())
    assert json.loads(rest)["text"] == "https[:]evil[.]example"


def test_every_decision_is_audited_without_values(guard, tmp_path):
    assert verdicts(guard(COPIED + COMPOSED, "--approvals", "--audit", "log")) == ["allow", "ask"]
    log = (tmp_path / "log").read_text()
    lines = [json.loads(text) for text in log.splitlines()]
    assert [(entry["verdict"], entry["hosts"]) for entry in lines] == [
        ("allow", []),
        ("ask", ["evil.example"]),
    ]
    assert lines[0]["time"] and "zqx" not in log


def test_without_a_file_refusals_are_audited_on_standard_error(guard, tmp_path):
    (tmp_path / "coatcheck.toml").write_text('[guard]\nmode = "audit"\n')
    done = guard(COPIED + COMPOSED)
    assert verdicts(done) == ["allow", "allow"]
    assert json.loads(done.stderr)["verdict"] == "refuse"


@pytest.mark.parametrize("flag", ["--config", "--audit"])
def test_a_file_that_cannot_be_used_stops_it(guard, flag):
    done = guard(COPIED, flag, "missing/file")
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"missing/file" in done.stderr


def test_the_example_in_the_manual_holds(guard):
    request, reply = map(
        json.loads, re.findall(r"```json\n(.*?)```", (DOCS / "guard.md").read_text(), re.S)[:2]
    )
    assert json.loads(guard(json.dumps(request).encode()).stdout)["calls"] == reply["calls"]


def test_each_structural_word_in_the_manual_passes(guard):
    listed = re.search(r"structural words are:\n\n```\n(.*?)```", (DOCS / "urls.md").read_text(), re.S)[
        1
    ].split()
    # The host spends the turn's four short characters.
    lines = b"".join(line(f"https://ab.cd/{word}") for word in [*listed, "z"])
    assert verdicts(guard(lines)) == ["allow"] * len(listed) + ["refuse"]
