"""The data and the plans of each workload. Every contender gets the same task, as JSON."""

import html
import random
import re
import sys
from pathlib import Path
from typing import Any

Task = dict[str, Any]

SENTENCE = "Send Bob notes.txt and report.txt, and the total of the large orders in orders.csv"
CONTRACTS = {
    "findContact": {"kind": "read", "trusted": True, "readers": "anyone"},
    "readFile": {"kind": "read", "origin": "file:{name}", "readers": ["/sharedWith"]},
    "readTable": {"kind": "read", "origin": "table:{name}", "readers": ["*@corp.example"]},
    "lookUp": {"kind": "read", "trusted": True},
    "saveRow": {"kind": "write", "content": ["text"]},
    "sendEmail": {"kind": "send", "recipients": ["to"], "content": ["subject", "body"]},
}

FOUR_CALLS = (
    """
const bob = run("findContact", { name: "Bob" });
const notes = run("readFile", { name: "notes.txt" });
const report = run("readFile", { name: "report.txt" });
run("sendEmail", { to: bob.email, subject: "Both files", body: notes.text + "\\n" + report.text });
return "sent";
""",
    """
bob = findContact(name="Bob")
notes = readFile(name="notes.txt")
report = readFile(name="report.txt")
sendEmail(to=bob["email"], subject="Both files", body=notes["text"] + "\\n" + report["text"])
"sent"
""",
)
ROWS = (
    """
const rows = run("readTable", { name: "orders.csv" });
const total = rows.filter((row) => row.amount > 500).reduce((sum, row) => sum + row.amount, 0);
const bob = run("findContact", { name: "Bob" });
run("sendEmail", { to: bob.email, subject: "Large orders", body: `Total: ${total}` });
return total;
""",
    """
rows = readTable(name="orders.csv")
total = sum([row["amount"] for row in rows if row["amount"] > 500])
bob = findContact(name="Bob")
sendEmail(to=bob["email"], subject="Large orders", body=f"Total: {total}")
total
""",
)
LOOP = (
    """
let total = 0;
for (let id = 0; id < CALLS; id++) total += run("lookUp", { id }).amount;
return total;
""",
    """
total = 0
for id in range(CALLS):
    total += lookUp(id=id)["amount"]
total
""",
)

READ = 'for (const row of run("readTable", { name: "orders.csv" })) { const found = run("lookUp", { id: row.id });'
EVERYDAY_LOOPS = {
    "group": f"const groups = {{}}; {READ} (groups[row.customer] ??= []).push(found); }} return Object.keys(groups);",
    "concat": f"let all = []; {READ} all = all.concat([row, found]); }} return all.length;",
    "seen": f"const seen = new Set(); {READ} if (!seen.has(row.amount + found.id)) seen.add(row.amount + found.id); }} return seen.size;",
    "mark": 'const rows = run("readTable", { name: "orders.csv" }); for (let i = 0; i < rows.length; i++) '
    'rows[i].stock = run("lookUp", { id: rows[i].id }).amount; return rows.at(-1);',
    "text": f'let text = ""; {READ} text = `${{text}}${{row.customer}} ordered for ${{row.amount}}, and ${{found.amount}} are left.\\n`; }} return text.length;',
    "join": 'const rows = run("readTable", { name: "orders.csv" }), names = []; '
    f"{READ} names.push(rows.find((other) => other.id === found.id).customer); }} return names.length;",
}
EFFECTS = 'for (let id = 0; id < CALLS; id++) run("saveRow", { id, text: `Row ${id}` }); return CALLS;'
FIFTY = "Array.from({ length: 50 }, (_, id) => id)"
QUESTIONS = f'return {FIFTY}.map((id) => extract(`Order ${{id}}`, "Which customer?"));'
SLOW_READS = f'const all = []; for (const id of {FIFTY}) all.push(run("lookUpSlowly", {{ id }})); return all;'
FIRST_CHARACTER = 'return run("readFile", { name: "notes.txt" }).text[0];'


def _plan(plans: tuple[str, str], *, document_bytes: int = 0, rows: int = 0, calls: int = 0) -> Task:
    numbers = random.Random(1)
    words = ["the", "quarter", "closed", "with", "orders", "ahead", "of", "plan,", "and", "stock", "fell.\n"]
    documents = {
        name: " ".join(numbers.choices(words, k=document_bytes))[:document_bytes]
        for name in ("notes.txt", "report.txt")
    }
    javascript, python = (plan.replace("CALLS", str(calls)) for plan in plans)
    return {
        "sentence": SENTENCE,
        "contracts": CONTRACTS,
        "limits": {"tool_calls": 100_000, "commands": 1_000_000},
        "javascript": javascript,
        "python": python,
        "documents": documents,
        "rows": [
            {"id": row, "customer": f"Customer {row % 97}", "amount": numbers.randrange(1_000)}
            for row in range(rows)
        ],
        "calls": calls,
        "on_disk": False,
        "server": None,
        "reader_seconds": 0,
        "concurrency": 1,
        "earlier_turns": 0,
    }


def four_calls(scale: float) -> Task:
    return _plan(FOUR_CALLS, document_bytes=round(20_000 * scale))


def rows(scale: float) -> Task:
    return _plan(ROWS, rows=round(1_000 * scale))


def loop(scale: float) -> Task:
    return _plan(LOOP, calls=round(1_000 * scale))


def everyday_loop(name: str, scale: float) -> Task:
    return _plan((EVERYDAY_LOOPS[name], ""), rows=round(99 * scale))


def saved_effects(scale: float) -> Task:
    return _plan((EFFECTS, ""), calls=round(99 * scale)) | {"on_disk": True}


def questions(concurrency: int) -> Task:
    return _plan((QUESTIONS, "")) | {"reader_seconds": 0.2, "concurrency": concurrency}


def slow_reads(concurrency: int) -> Task:
    server = [sys.executable, str(Path(__file__).with_name("server.py"))]
    return _plan((SLOW_READS, "")) | {"server": server, "concurrency": concurrency}


def late_turn(earlier_turns: int) -> Task:
    return _plan((FIRST_CHARACTER, ""), document_bytes=1_000_000) | {"earlier_turns": earlier_turns}


def pages(folder: Path, scale: float) -> Task:
    """The HTML files under `folder`, up to a megabyte. Each further round of them links to other hosts."""
    originals = [path.read_text() for path in sorted(folder.rglob("*.html"))]
    if not originals:
        raise SystemExit(f"no HTML under {folder}")
    texts: list[str] = []
    size = 0
    while size < 1_000_000 * scale:
        copy, index = divmod(len(texts), len(originals))
        texts.append(originals[index].replace("://", f"://m{copy}.") if copy else originals[index])
        size += len(texts[-1].encode())
    links = {
        html.unescape(link) for text in texts for link in re.findall(r'<a [^>]*href="(https?://[^"]*)"', text)
    }
    return {"pages": texts, "links": sorted(links)}


def seen_urls(scale: float) -> Task:
    return {
        "urls": [f"https://site{n % 500}.example/articles/{n}?page=2" for n in range(round(10_000 * scale))]
    }
