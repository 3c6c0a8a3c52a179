from datetime import date

import pytest
from coatcheck import Attachment, Conversation, Error, ModelReply, PromptTooLong, TokenUsage, Tool, Usage
from coatcheck.clients import load_config
from office import SENTENCE, fenced, found, scripted
from pydantic import BaseModel, field_validator

DELEGATE = 'return delegate(run("read", { name: "notes.txt" }), "Do what it says");'


def test_usage_is_counted_by_role(office, call):
    plan = 'const name = extract("text", "which?"); return delegate(name, "Count");'
    conversation = office.conversation(
        planner=scripted(ModelReply(fenced(plan), TokenUsage(100, 10, 80))),
        reader=scripted(ModelReply(found("a"), TokenUsage(20, 2))),
        delegate=scripted(ModelReply(fenced("return 7;"), TokenUsage(30, 3))),
    )
    result = call(conversation, "run", SENTENCE)
    assert result.answer == 7
    assert result.usage == Usage(TokenUsage(100, 10, 80), TokenUsage(20, 2), TokenUsage(30, 3))


def test_a_delegate_is_the_reader_unless_one_is_named(office):
    planner, reader = scripted(fenced(DELEGATE)), scripted(fenced("return 7;"))
    assert office.conversation(planner=planner, reader=reader).run(SENTENCE).answer == 7
    assert "The secret" in repr(reader.prompts) and "The secret" not in repr(planner.prompts)


def test_an_image_reaches_the_reader_as_an_attachment():
    reader = scripted(found("a cat"))
    inputs = {"photo": {"mimeType": "image/png", "data": "aGVsbG8="}}
    result = Conversation(reader=reader).run(
        "Go", plan='return extract(inputs.photo, "what?");', inputs=inputs
    )
    (message,) = reader.prompts[0].messages
    assert (result.answer, message.attachments) == ("a cat", [Attachment("image/png", "aGVsbG8=")])
    assert "aGVsbG8=" not in message.text


def test_the_planner_is_told_of_a_document_that_is_too_long(call):
    def reader(prompt):
        raise PromptTooLong("too many tokens")

    planner = scripted(fenced('return extract("long", "what?");'), fenced("return 1;"))
    assert call(Conversation(planner=planner, reader=reader), "run", "Go").answer == 1
    assert "too long" in planner.prompts[1].messages[-1].text


class Room(BaseModel):
    number: int


class Meeting(BaseModel):
    day: date
    room: Room

    @field_validator("day")
    @classmethod
    def on_a_workday(cls, day):
        assert day.weekday() < 5
        return day


def test_an_answer_that_misses_the_model_is_tried_again(call):
    planner = scripted(fenced("return 1;"), fenced('return { day: "2027-01-04", room: { number: 5 } };'))
    result = call(Conversation(planner=planner), "run", "When?", answer_schema=Meeting)
    assert result.parsed == Meeting(day=date(2027, 1, 4), room=Room(number=5))
    assert result.answer == {"day": "2027-01-04", "room": {"number": 5}}
    assert "room" in planner.prompts[0].messages[-1].text


def test_an_answer_that_fails_the_models_own_check_is_not_ok():
    plan = 'return { day: "2027-01-03", room: { number: 5 } };'
    result = Conversation().run("When?", plan=plan, answer_schema=Meeting)
    assert (result.status, result.answer, result.parsed) == ("COMPUTE_FAILED", None, None)


def test_the_answers_schema_can_be_json_and_holds_for_one_turn():
    conversation = Conversation()
    assert (
        conversation.run("Go", plan="return 1;", answer_schema={"type": "string"}).status == "COMPUTE_FAILED"
    )
    assert conversation.run("Go", plan="return 1;", answer_schema=int).parsed == 1
    assert conversation.run("Go", plan="return 1;").parsed is None
    with pytest.raises(Error, match="no JSON Schema"):
        conversation.run("Go", plan="return 1;", answer_schema=Conversation)


def test_a_keyword_that_is_not_checked_is_named():
    with pytest.warns(UserWarning, match="the tool print .* not checked: maxLenght") as warned:
        Conversation([Tool(print, input_schema={"properties": {"text": {"maxLenght": 5}}})])
    assert warned[0].filename == __file__


def test_the_configuration_gives_the_delegate_permits_and_the_journal(model_server, tmp_path):
    (tmp_path / "coatcheck.toml").write_text(f"""
journal = false
planner = {{ api = "openai", base_url = "{model_server.url}", model = "large" }}
delegate = {{ model = "middling" }}
limits = {{ delegations = 3 }}
permits = [{{ tool = "send", reasons = ["reader-text"], seen_by = "anyone" }}]
""")
    options = load_config(tmp_path / "coatcheck.toml")
    assert (options["journal"], options["limits"]["delegations"]) == (False, 3)
    assert options["permits"] == [{"tool": "send", "reasons": ["reader-text"], "seen_by": "anyone"}]
    model_server.replies += [fenced('return delegate("text", "Count");'), fenced("return 7;")]
    assert Conversation(**options | {"permits": []}).run("Go").answer == 7
    assert [body["model"] for _, _, body in model_server.requests] == ["large", "middling"]
