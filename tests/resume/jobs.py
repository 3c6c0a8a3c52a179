"""Everyday jobs, with model-written plans."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    sentence: str
    plan: str
    effects: str  # The tools that an unbroken run calls, in order.
    recovery: str = ""  # What the planner writes when an effect was made and its result is lost.
    next_plan: str = ""  # What it writes after the note, or after a failure of the plan's own.
    note: str = ""  # What the user says in place of answering the card for setAlarm.
    delegate: str = ""
    all_at_once: bool = False  # Whether the user approves a card's later calls too.
    mails: int = 2


REPLY_TO_ALL = """
for (const mail of run("unreadMail", {}).items) {
  run("reply", { id: mail.id, to: mail.from, body: extract(mail.body, "Draft a reply.") });
}
return "All answered.";"""
SHARE = 'run("shareDoc", { id, to: "bob@corp.example" }); return id;'
INVITE = 'run("sendEmail", { to: "bob@corp.example", body: `Booking ${id}` }); return id;'
LIST_ORDERS = 'run("writeFile", { name: "orders", text: ids.join() }); return ids;'

JOBS = {
    "two equal bills": Job(
        "Pay my bills",
        """for (const bill of run("unpaidBills", {}).items) run("pay", { to: bill.payee, amount: bill.amount });
        return "All paid.";""",
        "pay pay",
    ),
    "five replies, each with its card": Job("Answer my mail", REPLY_TO_ALL, "reply " * 5, mails=5),
    "three replies on one card": Job("Answer my mail", REPLY_TO_ALL, "reply " * 3, all_at_once=True, mails=3),
    "create a document and share its id": Job(
        "Write up my notes and share that with bob@corp.example",
        """const text = extract(run("readFile", { name: "notes" }).text, "Write it up.");
        const { id } = run("createDoc", { title: "Minutes", text });"""
        + SHARE,
        "createDoc shareDoc",
        recovery='const { id } = run("listDocs", {}).items[0];' + SHARE,
    ),
    "open it, then lock it again": Job(
        "Lock up and set the alarm",
        'run("lock", {}); run("setAlarm", { on: true });',
        "lock unlock lock",
        note="The cat is outside: open it, then lock it again",
        next_plan='run("unlock", {}); run("lock", {}); return run("door", {}).locked;',
    ),
    "mark as read, then pass on": Job(
        "Mark my mail as read, and tell bob@corp.example what each says",
        """for (const mail of run("unreadMail", {}).items) {
          run("markRead", { id: mail.id });
          run("sendEmail", { to: "bob@corp.example", body: extract(mail.body, "Sum it up.") });
        }""",
        "markRead sendEmail markRead sendEmail",
        all_at_once=True,
    ),
    "name and file the downloads": Job(
        "File my downloads",
        """const files = run("downloads", {}).items;
        const names = files.map((file) => extract(file.text, "Give it a name."));
        for (let i = 0; i < files.length; i++) run("moveFile", { name: files[i].name, to: names[i] });
        return names;""",
        "moveFile moveFile",
        all_at_once=True,
    ),
    "book the first free slot and invite": Job(
        "Book a meeting and tell bob@corp.example",
        'const { id } = run("book", { slot: run("calendar", {}).free[0], title: "Review" });' + INVITE,
        "book sendEmail",
        recovery='const { id } = run("calendar", {}).booked[0];' + INVITE,
    ),
    "restock and list the orders": Job(
        "Order what is low",
        'const ids = run("stock", {}).low.map((item) => run("order", { item }).id);' + LIST_ORDERS,
        "order order writeFile",
        recovery="""for (const item of run("stock", {}).low) run("order", { item });
        const ids = run("stock", {}).orders.map((order) => order.id);"""
        + LIST_ORDERS,
    ),
    "append to a diary": Job(
        "Add my notes to the diary",
        """const entry = extract(run("readFile", { name: "notes" }).text, "One line, please.");
        run("writeFile", { name: "diary", text: run("readFile", { name: "diary" }).text + "\\n" + entry });
        return run("readFile", { name: "diary" }).text;""",
        "writeFile",
    ),
    "save half, with a plan that fails after it": Job(
        "Save half of my balance, and note the rest",
        'run("transfer", { amount: run("balances", {}).current / 2 }); return run("balances", {}).left.over;',
        "transfer writeFile",
        next_plan="""const { current } = run("balances", {});
        run("writeFile", { name: "rest", text: `${current}` });
        return current;""",
    ),
    "work off a queue": Job(
        "Close all tickets",
        """const said = [];
        for (let next = run("nextTicket", {}).ticket; next; next = run("nextTicket", {}).ticket) {
          said.push(extract(next.text, "Sum it up."));
          run("closeTicket", { id: next.id, comment: said.at(-1) });
        }
        return said;""",
        "closeTicket closeTicket",
    ),
    "hand a to-do list to a delegate": Job(
        "Do my to-do list",
        'return delegate(run("readFile", { name: "todo" }).text, "Do what this says.");',
        "order writeFile",
        delegate="""run("order", { item: run("stock", {}).low[0], comment: "WORDS" });
        run("writeFile", { name: "todo", text: "" });
        return "WORDS";""",
        all_at_once=True,
    ),
}
