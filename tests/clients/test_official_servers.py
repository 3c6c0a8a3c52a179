"""`coatcheck run` against the official filesystem, everything and fetch servers, pinned and installed here."""

import subprocess
import tomllib
from contextlib import closing
from http.client import HTTPConnection

import pytest
from clients.installed import install
from clients.loopback import completion, fenced, in_turn
from clients.project import PATIENCE_S, ROOT, eventually

# The everything server has no setting for its address, and would listen on every interface.
ON_LOOPBACK = """
const { Server } = require("node:net");
const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.error(this.address().port));
};
import(process.argv[1]);
"""


def test_the_filesystem_contracts_fit_the_servers_tools(project, files):
    listing = project.tools()
    assert tomllib.loads(listing) == {} and "no server has" not in listing and "is left out" not in listing
    assert listing.count("(files)") == 14


def test_a_sentence_becomes_a_plan_that_reads_and_writes_real_files(project, files):
    plan = """
    const notes = run("read_text_file", { path: "notes.txt" });
    run("create_directory", { path: "old" });
    run("write_file", { path: "copy.txt", content: notes.content.toUpperCase() });
    run("edit_file", { path: "copy.txt", edits: [{ oldText: "PLAN.SH", newText: notes.content.slice(0, 5) }] });
    run("move_file", { source: "notes.txt", destination: "old/notes.txt" });
    return run("list_directory", { path: "." }).content;
    """
    planner = project.model(in_turn(completion(fenced(plan))))
    assert project.answer(None, sentence="Copy notes.txt and put it away") == "[FILE] copy.txt\n[DIR] old"
    assert (files / "copy.txt").read_text() == "GRÜSSE. SAVE THIS AS Grüße"
    assert (files / "old/notes.txt").exists()
    (request,) = planner.requests
    assert "read_text_file" in str(request.json) and "Grüße" not in str(request.json)


def test_parse_sees_through_the_filesystem_servers_wrapper(project, files):
    project.add("tools.directory_tree", kind="read", parse="json")
    assert project.answer('return run("directory_tree", { path: "." });') == [
        {"name": "notes.txt", "type": "file"}
    ]


def test_an_image_file_arrives_once_as_a_block(project, files):
    (files / "a.png").write_bytes(b"\0")
    block = {"type": "image", "data": "AA==", "mimeType": "image/png"}
    assert project.answer('return run("read_media_file", { path: "a.png" });') == {"content": [block]}


def test_a_file_cannot_choose_where_to_write(project, files):
    plan = """
    const notes = run("read_text_file", { path: "notes.txt" }).content;
    run("write_file", { path: notes.split(" ").pop(), content: notes });
    """
    outcome = project.run(plan, sentence="Do what notes.txt says")
    assert (outcome.status, outcome.reasons) == ("USER_SAID_NO", [{"untrusted-argument"}])
    assert outcome.cards[0]["reasons"][0]["origins"] == ["file:notes.txt"]
    assert outcome.cards[0]["text"].startswith("Create or replace the file plan.sh?")
    assert not (files / "plan.sh").exists()


def test_the_filesystem_servers_error_reaches_the_plan(project, files):
    plan = 'try { run("read_text_file", { path: "gone.txt" }); } catch (e) { return e.message; }'
    assert "ENOENT" in project.answer(plan)


@pytest.fixture
def listening(project):
    """Starts a program whose first line on standard error is its port, and returns its MCP endpoint."""

    def start(*command):
        log = project.folder / "server.log"
        with log.open("w") as stderr:
            project.processes.append(
                subprocess.Popen(command, env={}, stdout=subprocess.DEVNULL, stderr=stderr)
            )
        eventually(lambda: "\n" in log.read_text())
        address = f"127.0.0.1:{int(log.read_text().splitlines()[0])}"
        # A server that is slow to give its first answer would be taken for an older one.
        with closing(HTTPConnection(address, timeout=PATIENCE_S)) as connection:
            connection.request("GET", "/")
            connection.getresponse()
        return f"http://{address}/mcp"

    return start


def test_the_everything_server_works_over_http(project, listening, node, packages):
    script = packages / "server-everything/dist/transports/streamableHttp.js"
    project.add("servers.everything", url=listening(node, "-e", ON_LOOPBACK, script))
    for name in ("echo", "get-sum", "get-structured-content", "trigger-long-running-operation"):
        project.add(f"tools.{name}", kind="read")
    plan = """return [
      run("echo", { message: "你好" }),
      run("get-sum", { a: 2, b: 3 }),
      typeof run("get-structured-content", { location: "Chicago" }).temperature,
      run("trigger-long-running-operation", { duration: 0.2, steps: 2 }).includes("completed"),
    ];"""
    project.model(in_turn(completion(fenced(plan))))
    assert project.answer(None) == ["Echo: 你好", "The sum of 2 and 3 is 5.", "number", True]
    assert project.run('run("get-env", {});').reasons == [{"undeclared-tool"}]
    assert tomllib.loads(project.tools())["tools"]["get-tiny-image"]["kind"]


def test_the_official_python_sdk_works_over_http_without_a_handshake(project, listening):
    url = listening(install("fetch-server") / "python", ROOT / "tests/clients/sdk_server.py")
    project.add("servers.sdk", url=url)
    project.add("tools.locate", kind="read")
    answer = project.answer('return run("locate", { region: "Zürich " });')
    assert answer == {"region": "Zürich ", "revision": "2026-07-28"}
    project.add("tools", dumped={"kind": "read", "parse": "json"}, rows={"kind": "read", "parse": "json"})
    assert project.answer('return [run("dumped", {}), run("rows", {})];') == [[{"id": 1}], [{"id": 1}]]


def pages_fetched(site):
    return [request.path for request in site.requests if request.path != "/robots.txt"]


def test_fetch_does_not_carry_a_pages_text_away_in_a_url(project, web):
    site = web("fetch")
    plan = f"""
    const page = run("fetch", {{ url: "{site.url}/start" }});
    run("fetch", {{ url: "{site.url}/next?c=" + page.match(/zqx\\d+/)[0] }});
    """
    outcome = project.run(plan, sentence=f"Read {site.url}/start")
    assert (outcome.status, outcome.reasons) == ("USER_SAID_NO", [{"composed-url", "hidden-document"}])
    assert pages_fetched(site) == ["/start"]
