import json

import pytest
from coatcheck import PARK, SKIP, Answer, Conversation, Error, Result, Skipped, tool
from office import GREET, LEAK, SENTENCE, fenced, found, scripted

THANKS = 'for (const to of run("senders", {})) run("send", { to, body: "Thanks" }); return "Thanked";'
BOB, CY, DEE = "bob@corp.example", "cy@corp.example", "dee@corp.example"


@tool(kind="read")
def senders() -> list[str]:
    return [BOB, CY, DEE]


def answering(*answers):
    """A card handler that keeps its `cards`. An answer may be a function of the card."""

    def handler(card):
        handler.cards.append(card)
        answer = answers[len(handler.cards) - 1]
        return answer(card) if callable(answer) else answer

    handler.cards = []
    return handler


@pytest.mark.parametrize(
    "said", [1, "yes", "skip", "park", {"approve": True}, [True], Answer(1), Answer("y")]
)
def test_nothing_but_true_is_a_yes(office, call, said):
    result = call(office.conversation(on_card=answering(said)), "run", SENTENCE, plan=LEAK)
    assert (result.status, office.sent) == ("USER_SAID_NO", [])


def test_a_skipped_call_is_not_made_and_the_result_says_so(office, call):
    conversation = office.conversation(senders, on_card=answering(True, SKIP, True))
    result = call(conversation, "run", "Thank all", plan=THANKS)
    assert office.sent == [(BOB, "Thanks"), (DEE, "Thanks")]
    assert (result.ok, result.skipped) == (True, [Skipped("send", {"to": CY, "body": "Thanks"})])
    assert Result.from_json(json.loads(json.dumps(result.to_json()))) == result


def test_one_answer_decides_the_later_calls_and_rewords_the_first(office, call):
    handler = answering(
        lambda card: Answer(True, {"body": "Ta"}, {card.also[0].id: SKIP, card.also[1].id: True})
    )
    assert call(office.conversation(senders, on_card=handler), "run", "Thank all", plan=THANKS).ok
    (card,) = handler.cards
    assert (card.editable, [later.arguments["to"] for later in card.also]) == (["body"], [CY, DEE])
    assert office.sent == [(BOB, "Ta"), (DEE, "Thanks")]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer(True, {"to": CY}), "can't be changed"),
        (Answer(True, {"body": 5}), "reworded"),
        (Answer(True, also={"c1": True}), "no later call"),
        (Answer(True, also=["c1"]), "must map"),
        (lambda card: Answer(True, also={card.also[0].id: 1}), "also"),
    ],
)
def test_an_answer_that_does_not_fit_releases_nothing(office, answer, cause):
    conversation = office.conversation(senders, on_card=answering(PARK))
    card = conversation.run("Thank all", plan=THANKS).card
    with pytest.raises(Error, match=cause):
        conversation.resume(card=card.id, answer=answer(card) if callable(answer) else answer)
    assert (office.sent, conversation.open_card) == ([], card)


def test_a_parked_card_is_answered_elsewhere_and_only_once(office, call, tmp_path):
    options = {"state_file": tmp_path / "state", "on_card": lambda card: PARK}
    first = office.conversation(senders, **options)
    waiting = call(first, "run", "Thank all", plan=THANKS)
    assert (waiting.status, office.sent) == ("WAITING", [])
    assert Result.from_json(json.loads(json.dumps(waiting.to_json()))) == waiting
    answer = {"card": waiting.card.id, "answer": Answer.yes_to_all(waiting.card)}
    with office.conversation(senders, **options) as second:
        assert second.open_card == waiting.card
        assert call(second, "resume", **answer).answer == "Thanked"
    with pytest.raises(Error, match="not waiting"):
        call(first, "resume", **answer)
    assert [to for to, _ in office.sent] == [BOB, CY, DEE]


def test_a_note_withdraws_a_parked_card(office, call):
    planner = scripted(fenced(LEAK), fenced(GREET))
    conversation = office.conversation(planner=planner, on_card=lambda card: PARK)
    assert call(conversation, "run", SENTENCE).status == "WAITING"
    assert call(conversation, "resume", note="Just say hello").ok
    assert office.sent == [(BOB, "Hello")]
    assert "Just say hello" in planner.prompts[1].messages[-1].text


@pytest.mark.parametrize("given", [{"answer": True}, {"card": "c1"}, {"card": "", "answer": True}])
def test_an_answer_needs_its_card(office, given):
    conversation = office.conversation(on_card=lambda card: PARK)
    conversation.run(SENTENCE, plan=LEAK)
    with pytest.raises(Error, match="go together"):
        conversation.resume(**given)


def test_says_can_be_a_function(call):
    async def says(arguments):
        return f"Delete the file {['a.txt', 'b.txt'][arguments['number']]}"

    @tool(kind="write", ask=True, says=says)
    def delete(number: int) -> None: ...

    conversation = Conversation([delete], on_card=lambda card: PARK)
    card = call(conversation, "run", "Go", plan='run("delete", { number: 1 });').card
    assert card.text.startswith("Delete the file b.txt")


def test_when_gives_some_calls_another_contract(office):
    when = [{"absent": "guests", "kind": "write", "content": ["title"]}]

    @tool(kind="send", recipients=["guests"], content=["title"], when=when)
    def book(title: str, guests: list[str] | None = None) -> None:
        office.sent.append(guests)

    plan = """const title = run("read", { name: "notes.txt" });
        run("book", { title }); run("book", { title, guests: ["bob@corp.example"] });"""
    assert (office.conversation(book).run(SENTENCE, plan=plan).status, office.sent) == ("BLOCKED", [None])


def test_a_blocked_call_names_the_permit_that_lets_it_through(office, call):
    def nightly(**options):
        conversation = office.conversation(addresses=[BOB], reader=scripted(found("In short")), **options)
        plan = 'run("send", { to: "bob@corp.example", body: extract(run("read", { name: "a" }), "sum up") });'
        return call(conversation, "run", "Sum up", plan=plan, unattended=True)

    blocked = nightly()
    assert (blocked.status, blocked.permits[0]["tool"], office.sent) == ("BLOCKED", "send", [])
    assert nightly(permits=blocked.permits).ok
    assert office.sent == [(BOB, "In short")]
