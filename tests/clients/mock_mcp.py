"""An MCP server whose every quirk is set by a test. Over stdio: mock_mcp.py SETTINGS.json

Settings: `revision`; `probe`, what an older server does about server/discover; `tools`; `pages`, each
cursor's next one; `noise`, written before each reply; `stubborn`; `slow_start`; `second`.
A call's arguments say
what it does. Each message that arrives is appended to the file `log`.
"""

import itertools
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

MODERN = "2026-07-28"
ACT = {"name": "act", "description": "Does as told.", "inputSchema": {"type": "object"}}


class Hangup(Exception):
    """The server drops the connection without a reply."""


def text(words):
    return {"content": [{"type": "text", "text": words}]}


class Mock:
    def __init__(self, settings):
        self.settings = settings
        self.revision = settings.get("revision", "2025-11-25")
        self.log = Path(settings["log"])
        self.ready = self.revision >= MODERN
        self.wedged = False
        self.waiting = None

    def replies_to(self, message):
        """The messages to send back, as text."""
        with self.log.open("a") as log:
            print(json.dumps(message), file=log)
        if "method" not in message:
            return [self.encode(self.waiting, {"result": {"structuredContent": message}})]
        if "id" not in message or self.wedged:
            return []
        body = self.answer(message["method"], message.get("params", {}), message["id"])
        return [] if body is None else [body if isinstance(body, str) else self.encode(message["id"], body)]

    def encode(self, number, body):
        if self.revision >= MODERN and "result" in body:
            body = {"result": {"resultType": "complete"} | body["result"]}
        return json.dumps({"jsonrpc": "2.0", "id": number} | body)

    def answer(self, method, params, number):
        if self.revision >= MODERN:
            meta = params.get("_meta", {})
            if meta.get("io.modelcontextprotocol/protocolVersion") != self.revision:
                return {"error": {"code": -32022, "message": "no", "data": {"supported": [self.revision]}}}
            assert meta["io.modelcontextprotocol/clientCapabilities"] == {}
        if method == "server/discover":
            return self.discover()
        if method == "initialize":
            self.ready = True
            return {"result": {"protocolVersion": self.revision, "capabilities": {"tools": {}}}}
        assert self.ready, f"{method} came before the handshake"
        if method == "tools/list":
            return self.page(params.get("cursor", "first"))
        return self.call(params["name"], params["arguments"], number)

    def discover(self):
        if self.revision >= MODERN:
            return {"result": {"supportedVersions": [MODERN], "capabilities": {"tools": {}}}}
        probe = self.settings.get("probe", "error")
        if probe == "exit":
            raise Hangup
        self.wedged = probe == "wedge"
        return {"error": {"error": {"code": -32602, "message": "no"}}, "empty": {"result": {}}}.get(probe)

    def page(self, cursor):
        pages = self.settings.get("pages")
        if pages is None:
            return {"result": {"tools": self.settings.get("tools", [ACT])}}
        following = cursor + "+" if pages == "endless" else pages[cursor]
        return {"result": {"tools": [ACT | {"name": f"on_{cursor[:9]}"}], "nextCursor": following}}

    def call(self, tool, told, number):
        if told.get("drop", 0) >= self.log.read_text().count('"tools/call"'):
            raise Hangup
        if "hang" in told:
            return None
        if "ask" in told:
            self.waiting = number
            return json.dumps({"jsonrpc": "2.0", "id": number, "method": told["ask"]})
        if "raw" in told:
            return f'{{"jsonrpc":"2.0","id":{number},"result":{{"structuredContent":{told["raw"]}}}}}'
        if "bytes" in told:
            return {"result": text("x" * told["bytes"])}
        if "process" in told:
            return {"result": {"structuredContent": {"env": dict(os.environ), "cwd": os.getcwd()}}}
        return told.get("reply", {"result": text(f"{self.settings['name']} did {tool}")})


def main():
    settings = json.loads(Path(sys.argv[1]).read_text())
    mock = Mock(settings)
    if settings.get("stubborn"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
        Path(settings["stubborn"]).write_text(f"{os.getpid()} {child.pid}")
    # With `second`, the first copy answers only once a second one has started, and that one never does.
    if settings.get("second"):
        first, second = Path("first-copy"), Path("second-copy")
        (second if first.exists() else first).touch()
        time.sleep(300 if second.exists() else 0)
        while not second.exists():
            time.sleep(0.02)
    # A slow start lasts until the client has given up on its first message.
    backlog = [input(), input()] if settings.get("slow_start") else []
    for line in itertools.chain(backlog, sys.stdin):
        try:
            replies = mock.replies_to(json.loads(line))
        except Hangup:
            sys.exit(3)
        for reply in replies:
            print(settings.get("stderr", ""), end="", file=sys.stderr, flush=True)
            print(settings.get("noise", "") + reply, end=settings.get("newline", "\n"), flush=True)
    time.sleep(300 if settings.get("stubborn") else 0)


if __name__ == "__main__":
    main()
