"""How many cards everyday jobs take."""

import json

import pytest
from coatcheck import Answer, Conversation, Tool

MAILS = [{"id": f"m{i}", "from": f"sender{i}@else.example", "body": f"Question {i}"} for i in range(50)]
INVOICES = [{"to": f"customer{i}@else.example", "text": f"Invoice {i}"} for i in range(20)]
HARMLESS = {"kind": "write", "harmless": True}


def do(plan, *, unattended=False):
    """Returns the cards, each approved with all that it lists, and the effects."""
    cards, effects = [], []

    def tool(name, contract, result=None):
        def call(**arguments):
            if result is None:
                effects.append(arguments)
            return result

        return Tool(call, contract, name=name, description=name, input_schema={"type": "object"})

    def approve(card):
        cards.append(card)
        return Answer.yes_to_all(card)

    by_item = {"kind": "read", "each": ""}
    tools = [
        tool("listMail", by_item | {"origin": "mail:{/id}", "readers": ["/from"]}, MAILS),
        tool("invoices", by_item | {"trusted": True, "readers": ["/to"], "list_readers": "anyone"}, INVOICES),
        tool("label", HARMLESS),
        tool("saveDraft", HARMLESS),
        tool("sendMail", {"kind": "send", "recipients": ["to"], "content": ["body"]}),
    ]
    with Conversation(
        tools,
        planner=lambda _: f'```js\n{plan}\nreturn "Done.";\n```',
        reader=lambda _: json.dumps({"found": True, "answer": "Noted"}),
        on_card=approve,
    ) as conversation:
        assert conversation.run("Do the job", unattended=unattended).status == "ok"
    return cards, effects


def for_each_mail(tool, arguments):
    return f'for (const mail of run("listMail", {{}})) run("{tool}", {{ {arguments} }});'


REPLY = 'to: mail.from, body: extract(mail.body, "Draft a reply")'
REPLIES = [{"to": mail["from"], "body": "Noted"} for mail in MAILS]


@pytest.mark.parametrize("unattended", [False, True])
@pytest.mark.parametrize(
    ("plan", "effects"),
    [
        pytest.param(
            for_each_mail("label", 'id: mail.id, name: extract(mail.body, "Its topic?")'),
            [{"id": mail["id"], "name": "Noted"} for mail in MAILS],
            id="label 50 mails",
        ),
        pytest.param(for_each_mail("saveDraft", REPLY), REPLIES, id="draft 50 replies"),
        pytest.param(
            'for (const { to, text } of run("invoices", {})) run("sendMail", { to, body: text });',
            [{"to": invoice["to"], "body": invoice["text"]} for invoice in INVOICES],
            id="send 20 invoices",
        ),
    ],
)
def test_a_job_takes_no_card(plan, effects, unattended):
    assert do(plan, unattended=unattended) == ([], effects)


def test_sending_fifty_drafted_replies_takes_one_card():
    cards, effects = do(for_each_mail("sendMail", REPLY))
    assert [len(card.also) for card in cards] == [49]
    assert effects == REPLIES
