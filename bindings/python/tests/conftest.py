import asyncio
import json
import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from office import Office
from web import Web

# Nothing here may reach a provider or a tracing service, whatever the developer's shell holds.
for name in list(os.environ):
    if name.startswith(("OPENAI_", "ANTHROPIC_", "LANGSMITH_", "LANGCHAIN_", "LOGFIRE_", "OTEL_")):
        del os.environ[name]
os.environ.update(
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LANGSMITH_TRACING="false",
    OTEL_SDK_DISABLED="true",
    DO_NOT_TRACK="1",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
    no_proxy="127.0.0.1",
)

# A shell starts a background job with Ctrl-C ignored, and Python then leaves it so.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state-home"))


@pytest.fixture
def office():
    return Office()


@pytest.fixture
def web():
    return Web()


class ModelHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        self.server.asked.set()
        if not self.server.replies:
            self.server.released.wait()
            return
        text = self.server.replies.pop(0)
        if self.path.endswith("/messages"):
            reply = {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
        else:
            reply = {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}
        data = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def model_server():
    """Speaks both model APIs. It gives its `replies` in order, and then never answers."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), ModelHandler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.replies, server.requests = [], []
    server.asked, server.released = threading.Event(), threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.02,)).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()


@pytest.fixture(params=["run", "run_async"])
def call(request):
    """`call(conversation, "run" or "resume", …)`, once through the plain method and once through asyncio."""

    def call(conversation, method, *arguments, **options):
        if request.param == "run":
            return getattr(conversation, method)(*arguments, **options)
        return asyncio.run(getattr(conversation, f"{method}_async")(*arguments, **options))

    return call
