"""The ready-made clients, called from several threads at once."""

import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from coatcheck import Attachment, Message, Prompt, PromptTooLong
from coatcheck.clients import McpServer, mcp_tools, openai_model
from office import PATIENCE

HELLO = Prompt("", [Message("user", "Hi")])
REPLY = {"choices": [{"message": {"content": "ok"}}], "usage": {"prompt_tokens": 5, "completion_tokens": 2}}
LISTING = {"supportedVersions": ["2026-07-28"], "tools": [{"name": "look"}]}


@pytest.fixture
def serve():
    """Serves `respond(body)`, which gives a status and a body, and returns the URL."""
    servers = []

    def start(respond):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                status, reply = respond(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(status)
                self.send_header("Retry-After", "1")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            def log_message(self, *arguments):
                pass

        server_type = type("Server", (ThreadingHTTPServer,), {"request_queue_size": 64})
        servers.append(server_type(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,)).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


class Rounds:
    """Holds each request until `size` are open, and keeps the most that ever were."""

    def __init__(self, size):
        self.barrier, self.open, self.most = threading.Barrier(size), [], 0

    def join(self):
        self.open.append(None)
        self.most = max(self.most, len(self.open))
        self.barrier.wait(PATIENCE)
        self.open.pop()


def at_once(count, function):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(function, range(count)))


def test_models_on_one_server_share_its_bound(serve):
    rounds = Rounds(8)
    url = serve(lambda _: rounds.join() or (200, REPLY))
    models = [openai_model(name, base_url=url) for name in ("large", "small")]
    assert at_once(24, lambda number: models[number % 2](HELLO)) == ["ok"] * 24
    assert (rounds.most, models[0].concurrency) == (8, 8)


def test_a_429_holds_back_the_requests_that_follow(serve):
    times = []
    url = serve(lambda _: times.append(time.monotonic()) or (429 if len(times) == 1 else 200, REPLY))
    model = openai_model("small", base_url=url, concurrency=1)
    assert at_once(3, lambda _: model(HELLO)) == ["ok"] * 3
    assert len(times) == 4 and min(times[1:]) - times[0] > 0.9


def test_calls_over_http_are_open_together_up_to_the_bound(serve):
    def respond(request):
        if request["method"] == "tools/call":
            rounds.join()
        result = LISTING | {"structuredContent": request["params"].get("arguments")}
        return 200, {"jsonrpc": "2.0", "id": request["id"], "result": result}

    rounds = Rounds(3)
    (look,) = mcp_tools(McpServer("a", url=serve(respond), concurrency=3))
    assert at_once(9, lambda number: look(n=number)["n"]) == list(range(9))
    assert (rounds.most, look.concurrency) == (3, 3)


IN_EIGHTS = f"""
import json, sys
held = []
for request in map(json.loads, sys.stdin):
    if "id" not in request:
        continue
    held.append(request)
    if request["method"] != "tools/call" or len(held) == 8:
        for each in reversed(held):
            result = {LISTING} | {{"structuredContent": each["params"].get("arguments")}}
            if result["structuredContent"] == {{"n": 7}}:
                result["structuredContent"] = float("nan")
            print(json.dumps({{"jsonrpc": "2.0", "id": each["id"], "result": result}}), flush=True)
        held.clear()
"""


def test_calls_over_stdio_are_open_together_and_a_reply_that_is_not_json_fails_only_its_own():
    def call(number):
        try:
            return look(n=number)["n"]
        except Exception as error:
            return "not JSON" in str(error) and "failed"

    (look,) = mcp_tools(McpServer("a", command=sys.executable, args=["-c", IN_EIGHTS]))
    assert at_once(16, call) == [*range(7), "failed", *range(8, 16)]


def test_attachments_go_out_and_usage_comes_back(serve):
    sent = []
    url = serve(lambda body: sent.append(body) or (200, REPLY))
    model = openai_model("small", base_url=url, parameters={"max_completion_tokens": 7})
    reply = model(Prompt("", [Message("user", "What?", [Attachment("image/png", "AA==")])]))
    assert (reply.text, reply.usage) == ("ok", (5, 2, 0))
    assert sent[0]["messages"][0]["content"][0]["image_url"] == {"url": "data:image/png;base64,AA=="}
    assert sent[0]["max_completion_tokens"] == 7


def test_a_prompt_that_is_too_long_has_an_exception_of_its_own(serve):
    with pytest.raises(PromptTooLong, match="HTTP 413"):
        openai_model("small", base_url=serve(lambda _: (413, {})))(HELLO)
