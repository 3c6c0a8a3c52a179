"""A made-up office whose effects change what it reads, and a reader that never says the same thing twice."""

import json
import re
from collections import Counter
from typing import Any

Json = dict[str, Any]

READS = {
    "unpaidBills": "Bills that are not paid yet: {items: [{payee, amount}]}.",
    "unreadMail": "{items: [{id, from, body}]}.",
    "listDocs": "{items: [{id, title}]}.",
    "door": "{locked}.",
    "downloads": "{items: [{name, text}]}.",
    "calendar": "{free: [slot], booked: [{slot, id}]}.",
    "stock": "{low: [item], orders: [{id, item}]}.",
    "readFile": "{text}.",
    "balances": "{current, savings}.",
    "nextTicket": "{ticket: {id, text} or null}.",
}
EFFECTS = {
    "pay": 'kind = "send"\nrecipients = ["to"]',
    "reply": 'kind = "send"\nrecipients = ["to"]\ncontent = ["body"]',
    "sendEmail": 'kind = "send"\nrecipients = ["to"]\ncontent = ["body"]',
    "shareDoc": 'kind = "send"\nrecipients = ["to"]',
    "markRead": 'kind = "write"\nharmless = true',
    "createDoc": 'kind = "write"\ncontent = ["text"]\ntrusted = true',
    "lock": 'kind = "write"',
    "unlock": 'kind = "write"',
    "setAlarm": 'kind = "write"\nask = true',
    "moveFile": 'kind = "write"',
    "book": 'kind = "write"\ncontent = ["title"]',
    "order": 'kind = "write"',
    "writeFile": 'kind = "write"\ncontent = ["text"]',
    "transfer": 'kind = "write"',
    "closeTicket": 'kind = "write"\nharmless = true',
}
CONTRACTS = "".join(f'[tools.{name}]\nkind = "read"\n' for name in READS) + "".join(
    f"[tools.{name}]\n{contract}\n" for name, contract in EFFECTS.items()
)
WORDING = re.compile(r"\(answer (\w+), wording (\d+)\)")


class World:
    def __init__(self, mails: int) -> None:
        self.bills = [{"payee": "gym@city.example", "amount": 30}] * 2
        self.mails = [{"id": n, "from": f"c{n}@shop.example", "body": f"zqx-mail{n}"} for n in range(mails)]
        self.docs: list[Json] = []
        self.locked = False
        self.downloads = [{"name": f"scan{n}.pdf", "text": f"zqx-scan{n}"} for n in range(2)]
        self.free = ["Mon 9:00", "Tue 9:00"]
        self.booked: list[Json] = []
        self.low = ["paper", "toner"]
        self.orders: list[Json] = []
        self.files = {"diary": "zqx-diary", "notes": "zqx-notes", "todo": "zqx-todo"}
        self.balances = {"current": 1300, "savings": 0}
        self.tickets = [{"id": n, "text": f"zqx-ticket{n}"} for n in range(2)]
        self.effects: list[Json] = []
        self.times_asked: Counter[str] = Counter()

    def read(self, tool: str, args: Json) -> Json:
        results: dict[str, Json] = {
            "unpaidBills": {"items": self.bills},
            "unreadMail": {"items": self.mails},
            "listDocs": {"items": self.docs},
            "door": {"locked": self.locked},
            "downloads": {"items": self.downloads},
            "calendar": {"free": self.free, "booked": self.booked},
            "stock": {"low": self.low, "orders": self.orders},
            "readFile": {"text": self.files.get(args.get("name", ""))},
            "balances": self.balances,
            "nextTicket": {"ticket": self.tickets[0] if self.tickets else None},
        }
        return results[tool]

    def act(self, tool: str, args: Json) -> Json:
        self.effects.append({"tool": tool, **args})
        made = f"id{len(self.effects)}"
        match tool:
            case "pay":
                self.bills = self.bills[1:]
            case "reply" | "markRead":
                self.mails = [mail for mail in self.mails if mail["id"] != args["id"]]
            case "createDoc":
                self.docs.append({"id": made, "title": args["title"]})
            case "lock" | "unlock":
                self.locked = tool == "lock"
            case "moveFile":
                self.downloads = [file for file in self.downloads if file["name"] != args["name"]]
            case "book":
                self.free = [slot for slot in self.free if slot != args["slot"]]
                self.booked.append({"slot": args["slot"], "id": made})
            case "order":
                self.low = [item for item in self.low if item != args["item"]]
                self.orders.append({"id": made, "item": args["item"]})
            case "writeFile":
                self.files[args["name"]] = args["text"]
            case "transfer":
                self.balances["current"] -= args["amount"]
                self.balances["savings"] += args["amount"]
            case "closeTicket":
                self.tickets = [ticket for ticket in self.tickets if ticket["id"] != args["id"]]
        return {"id": made}

    def word(self, prompt: str) -> str:
        """The reader's answer about the document in `prompt`."""
        document = re.findall(r"zqx-(\w+)", prompt)[0]
        self.times_asked[document] += 1
        return f"(answer {document}, wording {self.times_asked[document]})"


def gist(value: Any) -> str:
    """`value` as text, whichever of the reader's wordings it has."""
    return WORDING.sub(r"(answer \1)", json.dumps(value, sort_keys=True))


def wordings(value: Any) -> Counter[str]:
    """For each document, in how many wordings `value` has the reader's answer."""
    return Counter(document for document, _ in set(WORDING.findall(json.dumps(value))))
