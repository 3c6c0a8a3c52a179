import asyncio
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from coatcheck import SKIP, Answer, Error, tool
from coatcheck.service import Listed, Refused, Service
from coatcheck.sql import StoreError
from desk import JOB, PAID, effect_of, is_in_doubt


@pytest.fixture
def service(open_store, desk):
    return Service(open_store(), desk.options)


@pytest.fixture
def card(service):
    return service.serve(service.say("ann", "bills", "Pay", plan=JOB)).card


def test_a_user_sees_and_answers_only_their_own_cards(service, card, desk):
    ((name, result),) = service.conversations("ann", waiting=True)
    assert (name, result.card, service.card("ann", card.id)) == ("bills", card, card)
    assert service.conversations("eve") == []
    for attempt in (lambda: service.answer("eve", card.id, True), lambda: service.resume("eve", "bills")):
        with pytest.raises(Refused):
            attempt()
    result = service.serve(service.answer("ann", card.id, True))
    assert service.conversations("ann") == [Listed("bills", result)]
    assert (service.conversations("ann", waiting=True), desk.effects("ann")) == ([], PAID)


def test_of_answers_that_arrive_together_one_counts(service, card, desk, open_store):
    def serve(request):
        try:
            return Service(open_store(), desk.options).serve(request).status
        except Refused as refusal:
            return str(refusal).partition(":")[0]

    requests = [service.answer("ann", card.id, True) for _ in range(3)]
    assert (service.unserved(), service.conversations("ann")) == (requests, [Listed("bills", None)])
    with ThreadPoolExecutor(6) as threads:
        outcomes = list(threads.map(serve, requests * 2))
    assert sorted(outcomes) == ["ok"] * 2 + [f"the card {card.id} is not waiting"] * 4
    assert (service.unserved(), desk.effects("ann")) == ([], PAID)


def test_an_answer_that_does_not_fit_leaves_the_card_waiting(service, card):
    with pytest.raises(Refused, match="can't be changed"):
        service.serve(service.answer("ann", card.id, Answer(True, {"receipt": "another"})))
    assert service.serve(service.answer("ann", card.id, SKIP)).skipped[0].tool == "mail"


def test_a_note_withdraws_the_card(service, card):
    again = service.serve(service.resume("ann", "bills", note="Write another letter")).card
    assert again.arguments["body"] != card.arguments["body"]
    with pytest.raises(Refused):
        service.answer("ann", card.id, True)


def test_a_sentence_that_is_sent_twice_runs_once(service, desk):
    for _ in range(2):
        assert service.serve(service.say("ann", "bills", "Pay", plan=JOB, once="form 7")).status == "WAITING"
    assert desk.effects("ann") == PAID[:1]


def test_an_input_keeps_its_label(service):
    earlier = service.serve(service.say("ann", "one", "Go", plan='return run("letter", {});'))
    request = service.say(
        "ann", "two", "Go", plan='run("pay", { bill: inputs.text });', inputs={"text": earlier}
    )
    assert service.serve(request).card.arguments == {"bill": earlier.answer}


def test_a_request_outlasts_a_fault_of_the_app(service, desk):
    request = service.say("ann", "bills", "Pay", plan=JOB)
    with pytest.raises(Error, match="on_card"):
        Service(service.store, lambda user: {"on_card": print}).serve(request)
    assert (service.result(request), service.serve(request).status) == (None, "WAITING")


@pytest.mark.parametrize("fault", [RuntimeError, Error, KeyboardInterrupt])
@pytest.mark.parametrize(("answer", "status", "effects"), [(True, "ok", 2), (False, "USER_SAID_NO", 1)])
def test_an_answer_outlasts_a_handler_that_raises(service, card, desk, fault, answer, status, effects):
    def on_event(event):
        raise fault("the metrics are down")

    request = service.answer("ann", card.id, answer)
    with pytest.raises(fault, match="metrics"):
        Service(service.store, lambda user: desk.options(user) | {"on_event": on_event}).serve(request)
    assert (service.serve(request).status, desk.effects("ann")) == (status, PAID[:effects])


def test_a_request_outlasts_being_served_wrongly(service):
    @tool(kind="read")
    async def look() -> str:
        return "seen"

    async def inside_a_loop():
        right.serve(request)

    right = Service(service.store, lambda user: {"tools": [look]})
    request = right.say("ann", "look", "Look", plan='return run("look", {});')
    with pytest.raises(Error, match="event loop"):
        asyncio.run(inside_a_loop())
    with pytest.raises(Error, match="needs the journal"):
        Service(service.store, lambda user: {"tools": [look], "journal": False}).serve(request)
    assert right.serve(request).answer == "seen"


def test_deleting_a_conversation_leaves_nothing(service, card):
    request = service.answer("ann", card.id, True)
    service.store.delete("ann", "bills")
    with pytest.raises(Refused, match="deleted"):
        service.serve(request)
    assert service.store._run("SELECT count(*) FROM coatcheck_journals") == [(0,)]


class Dying:
    """A database as seen by a worker that dies after so many writes."""

    def __init__(self, database):
        self.database, self.left = database, 0

    def run(self, statement, values):
        self.left -= not statement.startswith("SELECT")
        if self.left < 0:
            raise StoreError("the worker is dead")
        return self.database.run(statement, values)

    def close(self):
        self.database.close()


def test_a_worker_may_die_before_any_write(service, desk, open_store):
    store = open_store()
    dying = store._database = Dying(store._database)
    doubted = []

    def serve(request):
        try:
            return Service(store, desk.options).serve(request)
        except StoreError:
            service.store._run("UPDATE coatcheck_conversations SET expires = 0")
            return service.serve(request)

    for writes in itertools.count():
        dying.left, user = writes, f"user{writes}"
        result = serve(service.say(user, "bills", "Pay", plan=JOB))
        while card := result.card:
            done = effect_of(card) in desk.effects(user)
            assert is_in_doubt(card) or not done
            doubted += [card.tool] * is_in_doubt(card)
            result = serve(service.answer(user, card.id, SKIP if done else True))
        assert (result.answer, desk.effects(user)) == ("zqx-paid zqx-bill-1", PAID), writes
        assert service.conversations(user) == [Listed("bills", result)]
        if dying.left >= 0:
            break
    # Only two deaths leave a doubt for each effect: those between the journal's lines for its start and reply.
    assert (writes > 20, doubted) == (True, ["pay", "pay", "mail", "mail"])
