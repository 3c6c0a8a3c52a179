"""Speaks docs/protocol.md to one coatcheck-worker."""

import json
import socket
import struct
import subprocess

FRAME = struct.Struct("=QQ")
NOW = 1767225600000


class Worker:
    def __init__(self, build, role="realm", zone="UTC", ms=60_000, memory=256 << 20):
        self.limits = {"depth": 200, "ms": ms, "bytes": memory}
        self.channel, theirs = socket.socketpair()
        self.channel.settimeout(120)
        with theirs:
            command = [build / "bin" / "coatcheck-worker", role, zone, str(ms), str(memory)]
            self.process = subprocess.Popen(command, stdin=theirs, env={})
        self.replies = self.channel.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.replies.close()
        self.channel.close()

    def ask(self, preload=None, **message):
        """`preload` is a name, and its values or None."""
        text = json.dumps(message, separators=(",", ":")).encode()
        if preload:
            name, values = preload
            text = f"{name}\n{json.dumps(values) if values else ''}\n".encode() + text
        self.channel.sendall(FRAME.pack(len(text), 0) + text)
        size, kind = FRAME.unpack(self.replies.read(FRAME.size))
        reply = self.replies.read(size).decode()
        assert kind != 2, reply
        return json.loads(reply)

    def compute(self, body, *inputs, **fields):
        """Runs `($) => body` in a new realm."""
        message = {"code": f"($) => {body}", "inputs": inputs, "paths": [[] for _ in inputs]}
        message |= {"tags": '"$"' in json.dumps(inputs), "writes": False, "now": NOW, "seed": "5eed" * 8}
        return self.ask(**message | {"limits": self.limits} | fields)

    def start(self, plan):
        return self.ask(plan=plan, first=0, earlier=[], tools=["readFile"], limits=self.limits)

    def kilobytes(self, *names):
        """The sum of these lines of the process's memory statistics."""
        with open(f"/proc/{self.process.pid}/status") as status:
            return sum(int(line.split()[1]) for line in status if line.split(":")[0] in names)
