"""A job whose effects change what it reads, and use each other's results. Its values all hold `zqx`."""

import secrets
import time

from coatcheck import tool

KEY = b"zqx-key of the tests, 32 bytes.."
JOB = """
const bill = run("next_bill", {});
const receipt = run("pay", { bill });
run("mail", { receipt, body: run("letter", {}) });
return "zqx-paid " + bill;
"""
PAID = ["pay zqx-bill-1", "mail zqx-bill-1"]


class Desk:
    """Effects are lines of one file, which several processes can append to."""

    def __init__(self, path, *, pause=0):
        self.path, self.pause = path, pause
        path.touch()

    def effects(self, user):
        lines = (line.partition(" ") for line in self.path.read_text().splitlines())
        return [effect for whose, _, effect in lines if whose == user]

    def make(self, user, effect):
        time.sleep(self.pause)
        with self.path.open("a") as effects:
            effects.write(f"{user} {effect}\n")
        time.sleep(self.pause)

    def options(self, user):
        @tool(kind="read", trusted=True)
        def next_bill() -> str:
            return f"zqx-bill-{1 + sum(effect.startswith('pay') for effect in self.effects(user))}"

        @tool(kind="read")
        def letter() -> str:
            return f"zqx-letter {secrets.token_hex(4)}"

        @tool(kind="write", trusted=True)
        def pay(bill: str) -> str:
            self.make(user, f"pay {bill}")
            return bill

        @tool(kind="write", ask=True, content=["body"])
        def mail(receipt: str, body: str) -> None:
            self.make(user, f"mail {receipt}")

        # After a payment that was skipped as done, the plan has no receipt, and needs another plan.
        def planner(prompt):
            return '```js\nrun("mail", { receipt: bill, body: run("letter", {}) });\nreturn "zqx-paid " + bill;\n```'

        return {"tools": [next_bill, letter, pay, mail], "planner": planner}


def is_in_doubt(card):
    return "maybe-done" in [reason.code for reason in card.reasons]


def effect_of(card):
    return f"{card.tool} {card.arguments.get('bill') or card.arguments['receipt']}"
