import datetime
import enum
import functools
from dataclasses import dataclass
from typing import Annotated, Literal, NotRequired, TypedDict

import pydantic
import pytest
from coatcheck import Conversation, Error, Tool, tool
from office import SENTENCE, fenced, run_once, scripted


class Guest(pydantic.BaseModel):
    name: str
    arrives: datetime.date = pydantic.Field(alias="arrivesOn")


class Room(enum.Enum):
    SINGLE = "single"


@dataclass
class Booking:
    guest: Guest
    room: Room


def test_plain_hints_become_a_schema():
    @tool(kind="read")
    def search(words: list[str], order: Literal["new", "old"], count: int | None = None) -> dict[str, float]:
        """Search the files."""

    assert (search.name, search.description) == ("search", "Search the files.")
    assert search.input_schema == {
        "type": "object",
        "properties": {
            "words": {"type": "array", "items": {"type": "string"}},
            "order": {"enum": ["new", "old"]},
            "count": {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": None},
        },
        "required": ["words", "order"],
        "additionalProperties": False,
    }
    assert search.output_schema == {"type": "object", "additionalProperties": {"type": "number"}}


def test_models_arrive_as_models_and_leave_as_json():
    @tool(kind="read")
    def book(guest: Guest, json: Room, nights: Annotated[int, pydantic.Field(gt=0)] = 1) -> Booking:
        assert (guest.arrives, json, nights) == (datetime.date(2027, 1, 2), Room.SINGLE, 1)
        return Booking(guest, json)

    plan = 'return run("book", { guest: { name: "Ann", arrivesOn: "2027-01-02" }, json: "single" });'
    assert run_once(plan, book).answer == {
        "guest": {"name": "Ann", "arrivesOn": "2027-01-02"},
        "room": "single",
    }
    assert book.input_schema["properties"]["nights"]["exclusiveMinimum"] == 0
    assert book.output_schema["required"] == ["guest", "room"]


def test_a_dataclass_and_a_strict_model_arrive_with_their_dates():
    @dataclass
    class Call:
        at: datetime.datetime

    class Day(pydantic.BaseModel, strict=True):
        date: datetime.date

    @tool(kind="read")
    def days_between(call: Call, day: Day) -> int:
        return (day.date - call.at.date()).days

    plan = 'return run("days_between", { call: { at: new Date(0) }, day: { date: "1970-01-04" } });'
    assert run_once(plan, days_between).answer == 3


def test_a_typed_dict_becomes_a_schema():
    class Row(TypedDict):
        id: int
        note: "NotRequired[str]"

    @tool(kind="read")
    def rows() -> list[Row]: ...

    properties = {"id": {"type": "integer"}, "note": {"type": "string"}}
    assert rows.output_schema["items"] == {"type": "object", "properties": properties, "required": ["id"]}


def test_a_pydantic_field_can_be_the_default():
    @tool(kind="read")
    def greet(name: str = pydantic.Field("Ann", description="Whom to greet")) -> str:
        return name

    assert greet.input_schema["properties"]["name"]["description"] == "Whom to greet"
    assert run_once('return run("greet", {});', greet).answer == "Ann"


@pytest.mark.parametrize("arguments", ["{}", '{ count: "1" }', "{ count: 1, more: 2 }"])
def test_arguments_that_miss_the_schema_never_reach_the_function(arguments):
    calls = []

    @tool(kind="read")
    def take(count: int):
        calls.append(count)

    assert run_once(f'run("take", {arguments});', take).status == "BAD_ARGUMENTS"
    assert calls == []


def test_a_tool_can_be_made_from_a_schema_and_a_contract():
    schema = {"type": "object", "properties": {"from": {"type": "string"}}, "required": ["from"]}
    echo = Tool(lambda **arguments: arguments, {"kind": "read"}, name="echo", input_schema=schema)
    assert run_once('return run("echo", { from: "Ann" });', echo).answer == {"from": "Ann"}


def test_the_planner_is_told_the_name_the_docstring_and_the_parameters(office):
    planner = scripted(fenced("return 1;"))
    office.conversation(planner=planner).run(SENTENCE)
    for words in ("send", "Send a mail.", "body"):
        assert words in planner.prompts[0].system


def test_a_tool_is_still_a_function(office):
    assert office.read("a.txt") == "The secret in a.txt"


def test_a_partial_is_a_tool():
    def add(first: int, second: int) -> int:
        return first + second

    assert (
        run_once(
            'return run("add", { second: 2 });', Tool(functools.partial(add, 1), {"kind": "read"})
        ).answer
        == 3
    )


@pytest.mark.parametrize("decorate", [tool, tool(), lambda function: function])
def test_a_function_without_a_contract_needs_a_card(decorate):
    def launch():
        raise AssertionError

    cards = []
    assert run_once('run("launch", {});', decorate(launch), on_card=cards.append).status == "USER_SAID_NO"
    assert "undeclared-tool" in [reason.code for reason in cards[0].reasons]


def positional(first, /): ...
def undefined(first: "Nowhere"): ...  # noqa: F821
def opaque(first: functools.partial): ...
def plain(): ...


@pytest.mark.parametrize(
    ("tools", "cause"),
    [
        ([positional], "first cannot be passed by name"),
        ([undefined], "Nowhere"),
        ([opaque], "no JSON Schema"),
        ([Tool(plain, {"kind": "read", "raeders": "anyone"})], "raeders"),
        ([Tool(plain, {"kind": "read", "origin": plain})], "origin cannot be a function"),
        ([plain, plain], "plain"),
        (["plain"], "must be a function"),
    ],
)
def test_a_bad_tool_is_an_error_that_names_the_cause(tools, cause):
    with pytest.raises(Error, match=cause):
        Conversation(tools)


@pytest.mark.parametrize(("reader", "status"), [("bob@corp.example", "ok"), ("eve@evil.example", "BLOCKED")])
def test_readers_can_be_an_async_function(office, reader, status):
    async def readers(result, arguments):
        assert (result, arguments) == ("text", {"name": "notes.txt"})
        return [reader]

    @tool(kind="read", origin="file:{name}", readers=readers)
    def shared(name: str):
        return "text"

    plan = 'run("send", { to: "bob@corp.example", body: run("shared", { name: "notes.txt" }) });'
    assert run_once(plan, shared, office.send).status == status


@pytest.mark.parametrize(("people", "status"), [("user", "ok"), (["eve@evil.example"], "BLOCKED")])
def test_an_audience_can_be_a_function(office, people, status):
    @tool(kind="send", content=["text"], audience=lambda arguments: people)
    def append(text: str): ...

    plan = 'run("append", { text: run("read", { name: "notes.txt" }) });'
    assert run_once(plan, append, office.read).status == status


def test_a_document_that_a_call_carries_is_on_the_card():
    @tool(kind="send", recipients=["to"], carries=lambda call: [{"name": call["file"], "readers": "user"}])
    def share(to: str, file: str): ...

    cards = []
    run_once('run("share", { to: "bob@corp.example", file: "salaries" });', share, on_card=cards.append)
    assert [(reason.code, reason.origins) for reason in cards[0].reasons] == [
        ("hidden-document", ["salaries"])
    ]


def test_a_contract_function_that_raises_blocks_the_call():
    calls = []

    @tool(kind="send", audience=lambda arguments: 1 / 0)
    def post():
        calls.append("post")

    assert (run_once('run("post", {});', post, on_card=lambda card: True).status, calls) == ("BLOCKED", [])
