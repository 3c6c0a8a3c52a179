import collections
import datetime
import decimal
import types

import pytest
from coatcheck import Conversation, Error, Tool
from office import run_once


def returned(value, **options):
    return run_once('return run("get", {});', Tool(lambda: value, {"kind": "read"}, name="get"), **options)


@pytest.mark.parametrize(
    "value",
    [
        None,
        True,
        0,
        -(2**53),
        1.5,
        "",
        "é\0😀",
        [],
        {},
        {"b": [1, {"a": None}], "a": False},
        {"$": "undefined"},
    ],
)
def test_json_data_comes_back_as_it_was(value):
    result = returned(value)
    assert result.ok
    assert repr(result.answer) == repr(value)


def reordered():
    members = collections.OrderedDict(a=1, b=2)
    members.move_to_end("a")
    return members


@pytest.mark.parametrize(
    ("value", "answer"),
    [
        ((1, 2), [1, 2]),
        ({"only"}, ["only"]),
        ({7: "seven"}, {"7": "seven"}),
        (reordered(), {"b": 2, "a": 1}),
        (types.MappingProxyType({"a": 1}), {"a": 1}),
        ([datetime.date(2027, 1, 2), decimal.Decimal("1.10")], ["2027-01-02", "1.10"]),
        ({"caf\udce9": "a\ud800b"}, {"caf\ufffd": "a\ufffdb"}),
    ],
)
def test_other_data_becomes_json(value, answer):
    assert repr(returned(value).answer) == repr(answer)


@pytest.mark.parametrize(
    ("value", "cause"),
    [(object(), "type object"), (float("nan"), "NaN"), (2**64, "64 bits"), ({1: "a", "1": "b"}, "two keys")],
)
def test_a_result_with_no_json_form_fails_the_call(value, cause):
    result = returned(value)
    assert result.status == "TOOL_FAILED"
    assert cause in result.text


def wrapped(times, wrap):
    value = 0
    for _ in range(times):
        value = wrap(value)
    return value


def circular():
    value = []
    value.append(value)
    return value


@pytest.mark.parametrize(
    "make",
    [
        circular,
        lambda: wrapped(300, lambda inner: [inner]),
        lambda: wrapped(100_000, lambda inner: {"a": inner}),
        lambda: wrapped(100, lambda inner: [inner, inner]),
        lambda: "x" * 200_000,
    ],
)
def test_a_result_that_is_too_deep_or_large_meets_a_limit(make):
    assert returned(make(), limits={"value_bytes": 100_000}).status == "LIMIT"


def test_an_input_that_holds_itself_is_an_error_and_the_conversation_goes_on():
    conversation = Conversation()
    with pytest.raises(Error, match="holds itself"):
        conversation.run("Go", inputs={"list": circular()}, plan="return 1;")
    assert conversation.run("Go", plan="return 1;").answer == 1
