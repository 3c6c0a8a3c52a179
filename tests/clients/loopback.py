"""HTTP servers on loopback that play a model, an MCP server or a web site."""

import json
import queue
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic

from clients.mock_mcp import MODERN, Hangup, Mock


@dataclass
class Reply:
    body: object = b""  # Bytes, JSON, or an iterator of pieces.
    status: int = 200
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        self.json = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.time = monotonic()
        self.server.requests.append(self)
        with suppress(ConnectionError):
            try:
                self.send(self.server.respond(self))
            except Hangup:
                self.close_connection = True

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def send(self, reply):
        body = json.dumps(reply.body).encode() if isinstance(reply.body, dict | list) else reply.body
        framing = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json"} | framing | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    def never_answer(self):
        """Returns once the client has hung up."""
        self.rfile.read(1)
        raise Hangup

    def log_message(self, *_):
        pass


class Loopback(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, respond, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.respond = respond
        self.requests = []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


def in_turn(*replies):
    """A `respond` that gives these replies in order, and the last one from then on."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def completion(content, finish="stop", **message):
    message = {"role": "assistant", "content": content} | message
    return Reply({"choices": [{"index": 0, "finish_reason": finish, "message": message}]})


def fenced(plan):
    return f"```js\n{plan}\n```"


class HttpMcp:
    """The mock behind Streamable HTTP. With `stream`, replies are events."""

    def __init__(self, settings):
        self.mock = Mock(settings)
        self.stream = settings.get("stream", False)
        self.sessions = 0
        self.session = None
        self.later = queue.Queue()

    def __call__(self, request):
        message = request.json or {}
        method = message.get("method")
        if self.mock.revision == MODERN:
            assert request.headers["MCP-Protocol-Version"] == MODERN
            assert request.headers["Mcp-Method"] == method
        elif method == "initialize":
            self.sessions += 1
            self.session = f"session-{self.sessions}"
        elif "Mcp-Session-Id" not in request.headers:
            return Reply({"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": "no"}}, 400)
        elif request.headers["Mcp-Session-Id"] != self.session:
            return Reply(status=404)
        else:
            assert request.headers["MCP-Protocol-Version"] == self.mock.revision
        if request.command == "DELETE":
            return Reply()
        if request.command == "GET":
            return self.events([self.later.get()]) if self.later.qsize() else Reply(status=405)
        return self.post(request, message)

    def post(self, request, message):
        try:
            replies = self.mock.replies_to(message)
        except Hangup:
            if not self.stream:
                raise
            return self.events([])
        if "method" not in message:
            self.later.put(*replies)
        if "method" not in message or "id" not in message:
            return Reply(status=202)
        told = message["params"].get("arguments", {})
        if not replies:
            request.never_answer()
        if "resume" in told:
            self.later.put(*replies)
            return self.events([])
        if "ask" in told:
            return self.events(next(iter(replies)) if first else self.later.get() for first in (True, False))
        headers = {"Mcp-Session-Id": self.session} if self.session else {}
        if "expire" in told:
            self.session = None
        return self.events(replies, headers) if self.stream else Reply(replies[0].encode(), 200, headers)

    def events(self, messages, headers=None):
        def pieces():
            yield b": keep-alive\r\n\r\nid: e1\r\nretry: 10\r\ndata:\r\n\r\nevent: other\rdata: ?\r\r"
            yield b'data: {"jsonrpc":"2.0",\ndata: "method":"notifications/progress"}\n\n'
            for message in messages:
                yield f"event: message\r\ndata: {message}\r".encode()
                yield b"\n\r\n"

        return Reply(pieces(), 200, {"Content-Type": "text/event-stream; charset=utf-8"} | (headers or {}))
