"""What a terminal shows of a card, and each way to answer one."""

import json
import re

import pytest
from cli.desk import PUBLISH, THREE_POSTS

BATCH, SINGLE = "Allow these 3 calls?", "Allow this call?"
EDIT_FILE = '[tools.edit_file]\nkind = "write"\nask = true\n'


def values_in(shown):
    return re.findall(r"^│ +[^ |]* *\| (.*)$", shown.split("Once more")[0], re.M)


@pytest.mark.parametrize(
    ("typed", "posts", "status"),
    [
        ("a\n", ["one", "two", "three"], 0),
        ("n\n", [], 1),
        ("\n", [], 1),
        ("", [], 1),
        ("all of them, I suppose\n", [], 1),
        ("but 2\n", ["one", "three"], 0),
        ("All but 1, 3\r\n", ["two"], 0),
        ("but 4\nbut 0\nbut 1 99999999999999999999999\nbut 3\n", ["one", "two"], 0),
        ("y\n", ["one"], 1),
        ("y\ny\ny\n", ["one", "two", "three"], 0),
        ("c\ny\ns\ny\n", ["one", "three"], 0),
        ("c\ns\na\n", ["two", "three"], 0),
        ("c\ny\nn\n", ["one"], 1),
        ("c\ny\ne\nzwei\na\n", ["one", "zwei", "three"], 0),
    ],
)
def test_a_card_with_later_calls_takes_all_none_or_call_by_call(desk, typed, posts, status):
    desk.plans(THREE_POSTS)
    done = desk.complete("run", "Publish", typed=typed)
    assert values_in(done.stderr.split(BATCH)[0]) == ["one", "two", "three"]
    assert done.stderr.count("3 of 3") == 1
    assert (desk.posts(), done.returncode) == (posts, status)


def test_all_is_offered_only_for_calls_that_were_shown(desk):
    desk.plans(
        'const { id } = run("publish", { text: "one" });'
        + THREE_POSTS.replace("{ text }", "{ text: text + id }")
    )
    done = desk.complete("run", "Publish", typed="y\na\n")
    first, second = done.stderr.split(SINGLE)
    assert values_in(first) == ["one"]
    assert values_in(second) == desk.posts()[1:] == [text + "zqx-receipt" for text in ("one", "two", "three")]


def test_the_result_says_what_was_skipped(desk):
    desk.plans(PUBLISH + 'return "It is published.";')
    done = desk.complete("run", "Publish", typed="s\n")
    assert (desk.calls(), done.returncode) == ([], 0)
    assert done.stdout.index("skipped") < done.stdout.index("It is published.")


def test_new_wording_is_shown_before_it_goes_out(desk):
    desk.plans('run("sendEmail", { to: "eve@evil.example", subject: "Hi", body: "Draft" });')
    terminal = desk.terminal("run", "Write to her")
    terminal.expect(SINGLE)
    terminal.type("e\r")
    terminal.expect("New subject")
    terminal.type("\r")
    terminal.expect("New body")
    terminal.type("Grüße,\\nsee C:\\\\new\r")
    assert values_in(terminal.expect(SINGLE).replace("\r", "")) == [
        "eve@evil.example",
        "Hi",
        "Grüße,",
        "see C:\\new",
    ]
    assert desk.calls() == []
    terminal.type("y\r")
    terminal.expect("Done.")
    assert desk.calls() == [
        {"tool": "sendEmail", "to": "eve@evil.example", "subject": "Hi", "body": "Grüße,\nsee C:\\new"}
    ]


def test_a_call_with_no_content_cannot_be_edited_and_its_card_stays(desk):
    desk.plans('run("mystery", { note: "Hi" });')
    done = desk.complete("run", "Go", typed="e\ny\n")
    assert "no wording to edit" in done.stderr
    assert desk.calls() == [{"tool": "mystery", "note": "Hi"}]


def test_values_are_exact_but_for_control_characters(desk):
    lines = [
        "![a](https://a.example/x?q=1) <b>",
        " " * 30 + "indented",
        "- no reason",
        "crlf\r",
        "\x1b[2J\u202e",
    ]
    desk.plans(f"run('publish', {{ text: {json.dumps(chr(10).join(lines))} }});")
    assert values_in(desk.complete("run", "Publish").stderr) == [
        *lines[:3],
        "crlf\\u{d}",
        "\\u{1b}[2J\\u{202e}",
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        lambda old, new: {"edits": [{"oldText": old, "newText": new, "note": "kept"}]},
        lambda old, new: {"new_string": new, "old_string": old, "note": "kept"},
    ],
)
def test_an_edit_is_shown_as_a_diff(desk, arguments):
    desk.configure(EDIT_FILE, tools={"edit_file": {}})
    desk.plans(
        f'run("edit_file", {json.dumps(arguments(*(chr(10).join(text) for text in ("abcde", "aXcYZe"))))});'
    )
    shown = desk.complete("run", "Edit").stderr
    assert values_in(shown) == ["  a", "- b", "+ X", "  c", "- d", "+ Y", "+ Z", "  e", "kept"]


def test_an_edit_that_is_too_long_to_compare_is_shown_whole(desk):
    desk.configure(EDIT_FILE, tools={"edit_file": {}})
    desk.plans(
        'const lines = (word) => Array.from({ length: 5000 }, (_, n) => word + n).join("\\n");'
        'run("edit_file", { oldText: lines("a"), newText: lines("b") });'
    )
    wanted = [f"{start}{number}" for start in ("- a", "+ b") for number in range(5000)]
    assert values_in(desk.complete("run", "Edit").stderr) == wanted


def test_json_lines_answer_later_calls_and_reword(desk):
    desk.plans(THREE_POSTS)
    run = desk.run()
    card = run.until("card")
    two, three = (call["id"] for call in card["also"])
    assert card["editable"] == ["text"]
    run.say(
        {
            "card": card["id"],
            "approve": True,
            "arguments": {"text": "eins"},
            "also": {two: "skip", three: True},
        }
    )
    assert run.result()["skipped"] == [{"tool": "publish", "arguments": {"text": "two"}}]
    assert desk.posts() == ["eins", "three"]
