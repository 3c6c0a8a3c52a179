"""The page, and reading its forms. Every value goes through `escape`, and the page has no script."""

import re
from collections.abc import Mapping, Sequence
from html import escape

from coatcheck import SKIP, Answer, Card
from coatcheck.service import Listed
from office import JOBS


def document(body: str, *, refresh: bool = False) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{'<meta http-equiv="refresh" content="2">' if refresh else ""}
<title>Inbox</title>
<link rel="stylesheet" href="/page.css">
<main>{body}</main>
</html>"""


def notice(text: str) -> str:
    return document(
        f'<h1>Inbox</h1><section><p role="alert">{escape(text)}</p><a href="/">Back</a></section>'
    )


def inbox(user: str, token: str, waiting: Sequence[Listed], recent: Sequence[Listed]) -> str:
    jobs = "".join(
        f'<button name="job" value="{name}">{escape(job.sentence)}</button>' for name, job in JOBS.items()
    )
    cards = [_card(token, name, result.card) for name, result in waiting if result and result.card]
    others = [_outcome(token, each) for each in recent if not (each.result and each.result.card)]
    body = f"""<h1>Inbox <small>{escape(user)}</small></h1>
{_form("/job", {"token": token}, f'<div class="buttons">{jobs}</div>')}
<h2>Waiting for you</h2>{"".join(cards) or '<p class="quiet">Nothing.</p>'}
{"<h2>Recent</h2>" if others else ""}{"".join(others)}"""
    # A refresh would wipe what the user is typing into a card.
    return document(body, refresh=not cards and any(each.result is None for each in recent))


def answer_in(form: Mapping[str, str], card: Card) -> Answer:
    button = form.get("approve")
    if button not in ("all", "ticked"):
        return Answer(False)
    also = {each.id: button == "all" or each.id in form or SKIP for each in [card, *card.also]}
    if also.pop(card.id) is SKIP:
        return Answer(SKIP, also=also)
    typed = {name: _lines(form.get(f"edit-{name}", text)) for name, text in _editable(card).items()}
    changed = {name: text for name, text in typed.items() if text != _lines(card.arguments[name])}
    return Answer(True, changed, also)


def _lines(text: str) -> str:
    """A browser rewrites line ends, which is no change by the user."""
    return re.sub(r"\r\n?", "\n", text)


def _editable(card: Card) -> dict[str, str]:
    return {name: card.arguments[name] for name in card.editable if isinstance(card.arguments[name], str)}


def _form(action: str, hidden: Mapping[str, str], body: str) -> str:
    fields = "".join(
        f'<input type="hidden" name="{name}" value="{escape(text)}">' for name, text in hidden.items()
    )
    return f'<form method="post" action="{action}">{fields}{body}</form>'


def _call(card: Card, *, tick: bool) -> str:
    """Lays out `card.text`, in which hidden characters are already visible and links are inert."""
    action, *lines = card.text.split("\n")
    values, reasons = "", ""
    for line in lines:
        if line.startswith("- "):
            reasons += f"<li>{escape(line[2:])}</li>"
        elif row := re.fullmatch(r" +(.*?) *\| ?(.*)", line):
            values += (f"<dt>{escape(row[1])}</dt>" if row[1] else "") + f"<dd>{escape(row[2])}</dd>"
        else:
            values += f"<dd>{escape(line.strip())}</dd>"
    title = f"<strong>{escape(action)}</strong>"
    if tick:
        title = f'<label><input type="checkbox" name="{escape(card.id)}">{title}</label>'
    return f'<div class="call">{title}<dl>{values}</dl><ul>{reasons}</ul></div>'


def _card(token: str, name: str, card: Card) -> str:
    edits = "".join(
        f'<label>{escape(key)}<textarea name="edit-{escape(key)}" rows="5">\n{escape(text)}</textarea></label>'
        for key, text in _editable(card).items()
    )
    # Enter presses a form's first button. It must not be a yes, so this one submits nothing.
    answer = f"""<button formmethod="dialog" hidden></button>{_call(card, tick=bool(card.also))}
{f"<details><summary>Reword</summary>{edits}</details>" if edits else ""}
{"".join(_call(later, tick=True) for later in card.also)}
<div class="buttons">
<button name="approve" value="all" class="yes">{f"Yes to all {1 + len(card.also)}" if card.also else "Yes"}</button>
<button name="approve" value="ticked">{"Only those ticked" if card.also else "Skip"}</button>
<button name="approve" value="no">No, stop</button>
</div>"""
    note = """<details><summary>Say what to do instead</summary>
<label>Note<input name="note" required></label><button>Send note</button></details>"""
    return f"""<section class="card">{_form("/answer", {"token": token, "card": card.id}, answer)}
{_form("/resume", {"token": token, "name": name}, note)}</section>"""


def _outcome(token: str, listed: Listed) -> str:
    name, result = listed
    if result is None:
        return '<section class="quiet">Working… <a href="/">Refresh</a></section>'
    again = _form("/resume", {"token": token, "name": name}, "<button>Go on</button>")
    resumable = result.status in ("STOPPED", "MODEL_FAILED")
    return f'<section><span class="text">{escape(result.text)}</span>{again if resumable else ""}</section>'
