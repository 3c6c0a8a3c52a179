"""Tool calls: their results, their failures, and what is never sent twice."""

import base64

import pytest
from clients.loopback import Reply
from clients.mock_mcp import ACT, MODERN, text
from clients.project import eventually

each_transport = pytest.mark.parametrize("transport", ["stdio", "http", "events"])
each_era = pytest.mark.parametrize("revision", [MODERN, "2025-11-25"])
IMAGE = {"type": "image", "data": "AA==", "mimeType": "image/png"}
RESOURCE = {"type": "resource", "resource": {"uri": "note:1", "text": "b"}}


def with_mock(project, transport="stdio", kind="read", limits=None, **settings):
    project.add("limits", attempts=1, **limits or {})
    project.add("tools.act", kind=kind)
    return project.mock(transport, **settings)


@pytest.mark.parametrize(
    ("result", "value"),
    [
        (text("plain") | {"structuredContent": {"a": 1}}, {"a": 1, "_content": "plain"}),
        ({"structuredContent": {"a": 1}}, {"a": 1}),
        ({"content": [], "structuredContent": [0]}, [0]),
        (text("false") | {"structuredContent": False}, False),
        (text("plain") | {"structuredContent": None, "isError": False}, "plain"),
        ({"content": [*text("a")["content"], RESOURCE]}, "a\nb"),
        ({"content": [IMAGE, RESOURCE]}, [IMAGE, RESOURCE]),
        ({"content": [IMAGE]}, [IMAGE]),
        ({"content": []}, ""),
        (text("no") | {"isError": True, "structuredContent": {"a": 1}}, {"failed": "no"}),
        ({"isError": True, "structuredContent": {"a": 1}}, {"failed": '{"a":1}'}),
    ],
)
def test_the_value_is_the_structured_content_else_the_text(project, result, value):
    with_mock(project)
    assert project.act(reply={"result": result}) == value


@pytest.mark.parametrize(
    ("told", "cause"),
    [
        ({"reply": {"error": {"code": -32602, "message": "bad argument"}}}, "bad argument"),
        ({"reply": {"result": 7}}, "has no result"),
        ({"reply": {"result": {"resultType": "input_required", "requestState": "s"}}}, "input_required"),
        ({"raw": "NaN"}, "not JSON"),
    ],
)
@each_transport
def test_an_error_or_a_malformed_reply_is_the_tools_failure(project, transport, told, cause):
    with_mock(project, transport)
    assert cause in project.act(**told)["failed"]
    assert len(project.received("tools/call")) == 1


@each_transport
@pytest.mark.parametrize("told", ["{bytes: 5e6}", "{bytes: 2e4}", '{raw: "[".repeat(300) + "]".repeat(300)}',
                                  '{raw: "[".repeat(2000) + "]".repeat(2000)}'])  # fmt: skip
def test_a_result_too_large_or_too_deep_is_a_limit(project, transport, told):
    with_mock(project, transport, limits={"value_bytes": 10_000})
    assert project.run(f'run("act", {told});').status == "LIMIT"
    assert len(project.received("tools/call")) == 1


@each_transport
def test_large_arguments_and_results_arrive_whole(project, transport):
    with_mock(project, transport)
    assert project.answer('return run("act", {bytes: 3e6, pad: "é".repeat(1e6)}).length;') == 3_000_000
    assert project.received("tools/call")[0]["params"]["arguments"]["pad"] == "é" * 1_000_000


@pytest.mark.parametrize("transport", ["stdio", "events"])
@pytest.mark.parametrize("method", ["ping", "sampling/createMessage", "elicitation/create", "roots/list"])
def test_a_server_may_ping_and_gets_nothing_else(project, transport, method):
    with_mock(project, transport)
    response = project.act(ask=method)
    assert response["result"] == {} if method == "ping" else response["error"]["code"] == -32601


@each_transport
@each_era
def test_a_read_is_sent_again_once_after_a_break(project, transport, revision):
    with_mock(project, transport, revision=revision)
    assert project.act(drop=1) == "mock did act"
    first, second = project.received("tools/call")
    assert transport == "stdio" or first["id"] != second["id"]
    assert "failed" in project.act(drop=99)
    assert len(project.received("tools/call")) == 4


@each_transport
@each_era
def test_an_effect_is_never_sent_again(project, transport, revision):
    with_mock(project, transport, kind="write", revision=revision)
    assert project.run('run("act", {drop: 1});').status == "TOOL_FAILED"
    assert len(project.received("tools/call")) == 1


def test_a_read_that_is_an_effect_for_some_arguments_is_never_sent_again(project):
    project.add("limits", attempts=1)
    project.add("tools.act", kind="read")
    project.add("[tools.act.when]", equals={"drop": 1}, kind="write")
    project.mock()
    assert project.run('run("act", {drop: 1});').status == "TOOL_FAILED"
    assert len(project.received("tools/call")) == 1


def test_an_older_stream_is_picked_up_where_it_broke(project):
    server = with_mock(project, "events", kind="write")
    assert project.answer('return run("act", {resume: true});') == "mock did act"
    assert [r.headers["Last-Event-ID"] for r in server.requests if r.command == "GET"] == ["e1"]
    assert len(project.received("tools/call")) == 1


@pytest.mark.parametrize("kind", ["read", "write"])
def test_a_call_that_meets_an_expired_session_runs_once_in_a_new_one(project, kind):
    project.add("tools.act", kind=kind, content=["after"])
    project.mock("http")
    assert project.answer('return run("act", {after: run("act", {expire: true})});') == "mock did act"
    assert len(project.received("initialize")) == 2 and len(project.received("tools/call")) == 2


@pytest.mark.parametrize(("kind", "status", "sent"), [("read", "ok", 2), ("write", "TOOL_FAILED", 1)])
def test_a_busy_server_is_asked_again_for_a_read_alone(project, kind, status, sent):
    def respond(request):
        if request.headers["Mcp-Method"] == "tools/call":
            calls.append(request)
            if len(calls) == 1:
                return Reply(status=429)
        return mock(request)

    server, calls = with_mock(project, "http", kind=kind, revision=MODERN), []
    mock, server.respond = server.respond, respond
    assert (project.run('return run("act", {});').status, len(calls)) == (status, sent)


def test_a_request_that_the_server_cannot_parse_fails_at_once(project):
    with_mock(project)
    failure = project.act(reply={"id": None, "error": {"code": -32700, "message": "Parse error"}})
    assert "could not read a request" in failure["failed"]


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_call_that_takes_too_long_fails_and_the_next_one_works(project, transport):
    with_mock(project, transport, keys={"call_timeout": 8})
    plan = 'try { run("act", {hang: true}); } catch (e) { return [e.message, run("act", {})]; }'
    assert project.answer(plan) == ["MCP server mock: no answer in 8 s (call_timeout)", "mock did act"]


@pytest.mark.parametrize(
    ("transport", "revision"), [("stdio", MODERN), ("stdio", "2025-11-25"), ("http", "2025-11-25")]
)
def test_a_stop_cancels_the_call(project, transport, revision):
    with_mock(project, transport, revision=revision)
    process = project.start('run("act", {hang: true});')
    eventually(lambda: project.received("tools/call"))
    assert project.stop(process).status == "STOPPED"
    eventually(lambda: project.received("notifications/cancelled"))
    (cancellation,) = project.received("notifications/cancelled")
    assert cancellation["params"]["requestId"] == project.received("tools/call")[0]["id"]


def marked(header, kind="string"):
    return {"type": kind, "x-mcp-header": header}


def test_marked_arguments_are_repeated_in_headers(project):
    inner = {"properties": {"n": marked("N", "integer"), "on": marked("On", "boolean")}}
    properties = {name: marked(name.upper()) for name in "abcde"} | {"inner": inner}
    server = with_mock(
        project, "http", revision=MODERN, tools=[ACT | {"inputSchema": {"properties": properties}}]
    )
    told = {"a": "us-west1", "b": "世界\r\nX: y", "c": " padded", "d": "=?base64?x?="}
    project.act(**told, inner={"n": -7, "on": False})
    headers = server.requests[-1].headers
    sent = {name.removeprefix("Mcp-Param-"): value for name, value in headers.items() if "Param" in name}
    encoded = {name.upper(): f"=?base64?{base64.b64encode(told[name].encode()).decode()}?=" for name in "bcd"}
    assert sent == {"A": "us-west1", "N": "-7", "On": "false"} | encoded
    assert headers["Mcp-Name"] == "act"


@pytest.mark.parametrize(
    "properties",
    [
        {"a": marked("X\r\nY")},
        {"a": marked("")},
        {"a": marked("X", "number")},
        {"a": marked("X"), "b": marked("x")},
        {"a": {"type": "array", "items": marked("X")}},
    ],
)
def test_a_tool_with_a_bad_mark_is_left_out(project, properties):
    with_mock(project, "http", revision=MODERN, tools=[ACT | {"inputSchema": {"properties": properties}}])
    listing = project.tools()
    assert "act (mock) is left out" in listing and "x-mcp-header" in listing
