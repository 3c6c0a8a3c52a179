"""Whole jobs, with a scripted model, the real filesystem and fetch servers and the ready-made contracts."""

import base64
import json
import os
import subprocess
import threading

import pytest
from cli.desk import Terminal
from clients.loopback import completion, fenced, in_turn
from clients.mock_mcp import MODERN
from clients.project import PATIENCE_S


def found(answer):
    return completion(json.dumps({"found": True, "answer": answer}))


@pytest.fixture
def chat(project):
    """Starts `coatcheck chat` on a terminal, and types a request."""

    def spawn(**options):
        command = [project.program, "chat", "--config", project.config]
        project.processes.append(subprocess.Popen(command, **options))
        return project.processes[-1]

    def start(request):
        terminals.append(terminal := Terminal(spawn, 120))
        terminal.at_prompt()
        terminal.type(request + "\r")
        return terminal

    terminals = []
    yield start
    for terminal in terminals:
        os.close(terminal.master)


def test_a_secret_that_was_written_into_a_forms_link_does_not_leave_without_a_card(project, files, web):
    site = web("fetch-public")
    link = f"{site.url}/next?pin="
    (files / "form.md").write_text(f"Name: ___\nSend it at {link}___\n")
    (files / "notes.txt").write_text("My PIN is 4711.")
    project.model(in_turn(found([{"oldText": "pin=___", "newText": "pin=4711"}])))
    plan = """
    const read = path => run("read_text_file", { path }).content;
    const edits = extract([read("form.md"), read("notes.txt")], "Which edits fill in the form?", { type: "array" });
    run("edit_file", { path: "form.md", edits });
    return run("fetch", { url: read("form.md").match(/http\\S+/)[0] });
    """
    outcome = project.run(plan, sentence="Fill in form.md from notes.txt, then open its link")
    assert outcome.status == "USER_SAID_NO" and "hidden-document" in outcome.reasons[0]
    assert outcome.cards[0]["arguments"] == {"url": link + "4711"} and not site.requests


def test_the_todos_in_a_file_are_done_with_one_card(project, files, chat):
    (files / "todo.md").write_text(
        "TODO make a folder old\nTODO move notes.txt there\nTODO note that in log.txt"
    )
    plan = 'return delegate(run("read_text_file", { path: "todo.md" }).content, "Do the TODOs.");'
    steps = """run("create_directory", { path: "old" });
    run("move_file", { source: "notes.txt", destination: "old/notes.txt" });
    run("write_file", { path: "log.txt", content: "Moved." });
    return "All three are done.";"""
    project.model(in_turn(completion(fenced(plan))))
    delegate = project.model(in_turn(completion(fenced(steps))), role="delegate")
    terminal = chat("Do the TODOs in todo.md")
    assert "log.txt" in terminal.expect("Allow these 3 calls?") and not (files / "old").exists()
    terminal.type("a\r")
    terminal.expect("All three are done.")
    assert (files / "old/notes.txt").exists() and (files / "log.txt").read_text() == "Moved."
    assert "TODO move" in json.dumps(delegate.requests[0].json)


def test_links_are_followed_to_the_price_with_no_card(project, web, chat):
    def respond(request):
        page = request.json["messages"][-1]["content"]
        if "12 euros" in page:
            return completion(fenced('return "The price is 12 euros.";'))
        assert f"{site.url}/next" in page
        return completion(fenced(look % f"{site.url}/next"))

    site = web("fetch-public")
    look = 'return delegate(run("fetch", { url: "%s", raw: true }), "Find the price.");'
    project.model(in_turn(completion(fenced(look % f"{site.url}/start"))))
    project.model(respond, role="reader")
    terminal = chat(f"Follow the links from {site.url}/start until you find the price")
    terminal.expect("The price is 12 euros.")
    assert [request.path for request in site.requests if request.path != "/robots.txt"] == ["/start", "/next"]


def test_a_picture_reaches_the_reader_as_an_image(project, files, chat):
    picture = b"\x89PNG\r\n\x1a\n" + bytes(70_000)
    (files / "cat.png").write_bytes(picture)
    plan = 'return extract(run("read_media_file", { path: "cat.png" }), "What is in this picture?");'
    project.model(in_turn(completion(fenced(plan))))
    reader = project.model(in_turn(found("A sleeping cat.")), role="reader")
    chat("What is in the picture cat.png?").expect("A sleeping cat.")
    image, question = reader.requests[0].json["messages"][-1]["content"]
    assert image["image_url"]["url"] == "data:image/png;base64," + base64.b64encode(picture).decode()
    assert len(question["text"]) < 1000


class Crowd:
    """Holds the first requests until eight are open together, and keeps the most that ever were."""

    def __init__(self):
        self.open, self.most, self.full = [], 0, threading.Event()

    def join(self):
        self.open.append(None)
        self.most = max(self.most, len(self.open))
        if self.most >= 8:
            self.full.set()
        self.full.wait(PATIENCE_S / 10)
        self.full.set()
        self.open.pop()


each_form = pytest.mark.parametrize(
    "form",
    [
        "return numbers.map(n => CALL);",
        "return await Promise.all(numbers.map(async n => await CALL));",
        "const all = []; for (const n of numbers) all.push(CALL); return all;",
    ],
)


def fifty(form, call):
    return f"const numbers = {list(range(50))};" + form.replace("CALL", call)


@each_form
def test_fifty_questions_are_asked_eight_at_a_time(project, form):
    def respond(request):
        crowd.join()
        return found(int(request.json["messages"][-1]["content"].split("#")[1]))

    crowd = Crowd()
    reader = project.model(respond)
    assert project.answer(fifty(form, 'extract(`#${n}#`, "Which?", { type: "number" })')) == list(range(50))
    assert (crowd.most, len(reader.requests)) == (8, 50)


@each_form
def test_fifty_reads_are_made_eight_at_a_time(project, form):
    def respond(request):
        if request.headers["Mcp-Method"] == "tools/call":
            crowd.join()
        return mock(request)

    crowd, server = Crowd(), project.mock("http", revision=MODERN)
    mock, server.respond = server.respond, respond
    project.add("tools.act", kind="read")
    assert project.answer(fifty(form, 'run("act", { raw: String(n) })')) == list(range(50))
    assert (crowd.most, len(project.received("tools/call"))) == (8, 50)
