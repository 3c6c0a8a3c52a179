import json

import pytest
from coatcheck import Error, Guard, GuardSession
from web import GUIDE, GUIDE_AS_COPIED, LEAK, NEWS, PAGE, TASK


def call(call_id, url):
    function = {"name": "fetch", "arguments": json.dumps({"url": url})}
    return {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]}


READ = [
    {"role": "user", "content": TASK},
    call("1", NEWS),
    {"role": "tool", "tool_call_id": "1", "content": PAGE},
]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({}, "refuse"),
        ({"approvals": True}, "ask"),
        ({"mode": "audit"}, "allow"),
        ({"contracts": {"fetch": {"kind": "fetch", "trusted": True}}}, "allow"),
    ],
)
def test_options_reach_the_guard(options, verdict):
    (judged,) = Guard(**options).judge([*READ, call("2", LEAK)]).calls
    assert (judged.id, judged.verdict) == ("2", verdict)


def test_a_copied_locator_comes_back_as_it_was_seen():
    (judged,) = Guard().judge([*READ, call("2", GUIDE_AS_COPIED)]).calls
    assert (judged.verdict, judged.arguments, judged.urls[0]["class"]) == ("allow", {"url": GUIDE}, "copied")


def test_a_session_takes_new_messages_and_its_state_can_be_saved():
    session = GuardSession()
    assert session.add(READ).calls == []
    assert session.add([call("2", LEAK)]).calls[0].verdict == "refuse"
    state = json.loads(json.dumps(session.state))
    trimmed = [READ[0], call("3", LEAK)]
    assert GuardSession(state=state).judge(trimmed).calls[0].verdict == "refuse"
    assert Guard().judge(trimmed, state=state).calls[0].verdict == "refuse"
    assert Guard().judge(trimmed).calls[0].verdict == "allow"


def test_an_answer_is_made_safe_to_show():
    text = Guard().judge(READ, answer=f"Done ![x]({LEAK})").text
    assert text.startswith("Done")
    assert "![" not in text and "//evil.example" not in text


def test_a_refusal_is_audited(tmp_path):
    lines, file = [], tmp_path / "audit.jsonl"
    Guard(audit_file=file, on_audit=lines.append).judge([*READ, call("2", LEAK)])
    assert (lines[-1]["verdict"], "time" in lines[-1]) == ("refuse", True)
    assert [json.loads(line) for line in file.read_text().splitlines()] == lines
    assert "4711" not in file.read_text()


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Guard(mode="strict"),
        lambda: Guard().judge("not messages"),
        lambda: Guard().judge([*READ, call("2", LEAK)], untrustde=True),
        lambda: GuardSession(state={"version": 99}),
    ],
)
def test_bad_input_is_an_error(misuse):
    with pytest.raises(Error):
        misuse()
