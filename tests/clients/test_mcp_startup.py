"""Starting MCP servers, agreeing on a revision, listing their tools, and ending them."""

import json
import re
import sys
from pathlib import Path

import pytest
from clients.loopback import Reply, in_turn
from clients.mock_mcp import ACT, MODERN
from clients.project import eventually

SECRET = "token-0123456789"


def names_in(listing):
    return re.findall(r"^\[tools\.(.*)\]$", listing, re.MULTILINE)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("transport", ["stdio", "http", "events"])
@pytest.mark.parametrize("revision", [MODERN, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"])
def test_every_revision_works(project, transport, revision):
    project.mock(transport, revision=revision)
    project.add("tools.act", kind="read")
    assert project.act() == "mock did act"
    assert len(project.received("notifications/initialized")) == (revision != MODERN)


@pytest.mark.parametrize("probe", ["error", "empty", "silence", "exit", "wedge"])
def test_an_older_server_works_however_it_takes_the_probe(project, probe):
    project.mock(probe=probe, keys={"start_timeout": 20})
    assert names_in(project.tools()) == ["act"]
    assert json.loads((project.folder / "mock.log").read_text().split("\n")[0])["method"] == "server/discover"


def test_a_modern_server_that_starts_slowly_is_not_taken_for_an_older_one(project):
    project.mock(revision=MODERN, slow_start=True)
    assert names_in(project.tools()) == ["act"]
    assert project.received("initialize")


def test_a_server_may_take_more_than_half_of_its_time_to_start(project):
    project.mock(second=True, keys={"start_timeout": 10})
    assert names_in(project.tools()) == ["act"]


@pytest.mark.parametrize("revision", ["2099-01-01", "2020-01-01"])
def test_an_unknown_revision_is_named(project, revision):
    project.mock(revision=revision)
    assert f'mock: it speaks the revisions ["{revision}"]' in project.refusal()


@pytest.mark.parametrize("last", [None, "b", "c", "first"])
def test_every_page_loads_and_a_repeated_cursor_stops_the_loop(project, last):
    project.mock(pages={"first": "b", "b": "", "": "c", "c": last})
    assert names_in(project.tools()) == ["on_first", "on_b", "on_", "on_c"]


def test_pages_without_end_are_refused(project):
    project.mock(pages="endless")
    assert "more than 1,000 pages" in project.refusal()


@pytest.mark.parametrize(
    "quirk",
    [
        {
            "noise": 'Ready!\n\n[INFO] {up}\n{"level": 30, "id": 2, "result": {}}\n7\n{"jsonrpc": "2.0", "id": 99}\n'
        },
        {"noise": "\ufeff", "newline": "\r\n"},
        {"stderr": "\x1b[2J chatter\n" * 50_000},
    ],
    ids=["log-lines", "windows", "stderr"],
)
def test_what_a_server_writes_besides_messages_is_skipped_and_never_shown(project, quirk):
    project.mock(**quirk)
    project.add("tools.act", kind="read")
    outcome = project.run('return run("act", {});')
    assert (outcome.answer, outcome.stderr) == ("mock did act", "")


def test_a_program_that_is_not_there_is_named(project):
    project.add("servers.gone", command="./no-such-program")
    assert "MCP server gone: cannot start ./no-such-program: No such file" in project.refusal()


def test_a_command_written_as_for_a_shell_is_explained(project):
    project.add("servers.a", command="python3 office.py")
    assert "arguments go in `args`" in project.refusal()


def test_a_folder_that_is_not_there_is_named(project):
    project.mock(keys={"cwd": "nowhere"})
    assert re.search("cannot enter .*nowhere.*: No such file", project.refusal())


def test_a_crash_shows_the_servers_last_words_as_text_and_without_its_secrets(project):
    project.env["TOKEN"] = SECRET
    code = "import os, sys; sys.exit('x' * 9000 + '\\n\\x1b[2Jbad ' + os.environ['TOKEN'])"
    project.add("servers.a", command=sys.executable, args=["-c", code], env_from=["TOKEN"])
    message = project.refusal()
    assert "exited with status 1" in message and message.endswith("\\n\\u{1b}[2Jbad [hidden]\n")
    assert len(message) < 1000


def test_a_silent_program_times_out(project):
    project.add("servers.a", command="sleep", args=["300"], start_timeout=0.3)
    assert "no answer in 0.3 s (start_timeout)" in project.refusal()


def test_one_server_that_fails_does_not_wait_for_another(project, dead_url):
    project.add("servers.slow", command="sleep", args=["300"], start_timeout=3000)
    project.add("servers.dead", url=dead_url)
    assert "MCP server dead: Failed to connect" in project.refusal()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(f"bad token {SECRET}".encode(), 401), "HTTP 401: bad token [hidden]"),
        (Reply(status=302, headers={"Location": "/other"}), "redirects are not followed"),
        (Reply(b"<html>"), "not JSON"),
        (Reply({"hello": 1}), "not the response"),
        (Reply(status=202), "no reply"),
    ],
)
def test_a_url_that_is_no_working_server_gives_the_cause(project, reply, cause):
    project.env["TOKEN"] = SECRET
    server = project.serve(in_turn(reply))
    project.add("servers.a", url=server.url, key_env="TOKEN")
    assert cause in project.refusal()
    assert {request.path for request in server.requests} == {"/"}


def test_headers_come_from_the_file_and_from_variables_and_the_session_is_closed(project):
    project.env |= {"TOKEN": SECRET, "TEAM": "blue"}
    keys = {"key_env": "TOKEN", "headers": {"X-App": "a"}, "headers_from": {"X-Team": "TEAM"}}
    server = project.mock("http", keys=keys)
    project.tools()
    sent = {
        tuple(request.headers[h] for h in ("Authorization", "X-App", "X-Team")) for request in server.requests
    }
    assert sent == {(f"Bearer {SECRET}", "a", "blue")}
    eventually(lambda: server.requests[-1].command == "DELETE")


def test_a_program_gets_only_a_few_variables_and_those_named_for_it(project, dead_url):
    project.env |= {"MODEL_KEY": SECRET, "OTHER_SECRET": SECRET, "WANTED": "yes"}
    project.add("planner", base_url=dead_url, model="m", key_env="MODEL_KEY")
    project.mock(keys={"env": {"MODE": "é"}, "env_from": ["WANTED"]})
    project.add("tools.act", kind="read")
    seen = project.act(process=True)["env"]
    assert (seen["MODE"], seen["WANTED"]) == ("é", "yes") and "PATH" in seen
    assert SECRET not in json.dumps(seen) and "XDG_STATE_HOME" not in seen


def test_a_variable_that_is_not_set_is_named(project):
    project.mock(keys={"env_from": ["NOT_SET_ANYWHERE"]})
    assert "NOT_SET_ANYWHERE is not set, and `servers.mock.env_from`" in project.refusal()


def test_two_tools_of_one_name_need_a_prefix(project):
    project.mock(name="one")
    project.mock(name="two")
    assert "one and two both have a tool named act; give one of them a prefix" in project.refusal()
    project.config.write_text(project.config.read_text() + 'prefix = "two_"\n')
    project.add("tools", act={"kind": "read"}, two_act={"kind": "read"})
    assert project.answer('return [run("act", {}), run("two_act", {})];') == ["one did act", "two did act"]


@pytest.mark.parametrize("bad", [{"name": "a\nb"}, {"name": "x" * 129}, {"name": 7}, {"inputSchema": "?"}])
def test_a_malformed_tool_is_left_out_and_the_others_work(project, bad):
    project.mock(tools=[ACT | {"name": "odd"} | bad, ACT])
    project.add("tools.act", kind="read")
    outcome = project.run('return run("act", {});')
    assert outcome.answer == "mock did act"
    assert "is left out" in outcome.stderr and outcome.stderr[:-1].isprintable()


def test_a_keyword_that_is_not_checked_is_named_when_the_tool_is_loaded(project):
    project.mock(tools=[ACT | {"inputSchema": {"properties": {"a": {"maxlength": 3, "title": "A"}}}}])
    project.add("tools.act", kind="read")
    outcome = project.run('return run("act", {});')
    assert outcome.answer == "mock did act" and outcome.stderr.endswith("are not checked: maxlength\n")


@pytest.mark.parametrize("killed", [False, True])
def test_a_server_that_ignores_every_request_to_end_goes_with_us_and_so_does_its_child(project, killed):
    project.mock(stubborn=str(project.folder / "pids"))
    project.add("tools.act", kind="read")
    process = project.start('run("act", {hang: true});')
    eventually(lambda: project.received("tools/call"))
    pids = (project.folder / "pids").read_text().split()
    assert all(map(is_running, pids))
    if killed:
        process.kill()
    else:
        project.stop(process)
    eventually(lambda: not any(map(is_running, pids)))
