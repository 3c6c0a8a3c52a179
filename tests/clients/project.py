"""A folder with a coatcheck.toml, and ways to run the command line on it."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from clients.loopback import HttpMcp, Loopback

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_S = 120


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(part)}" for key, part in value.items()) + "}"
    return json.dumps(value, default=str)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


@dataclass
class Outcome:
    status: str
    answer: object
    text: str
    cards: list
    stdout: str
    stderr: str

    @property
    def reasons(self):
        return [{reason["code"] for reason in card["reasons"]} for card in self.cards]


class Project:
    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.config = folder / "coatcheck.toml"
        self.config.touch()
        self.env = {}
        self.loopbacks = []
        self.processes = []

    def add(self, table, **keys):
        with self.config.open("a") as config:
            config.write(f"[{table}]\n" + "".join(f"{key} = {toml(value)}\n" for key, value in keys.items()))

    def serve(self, respond, tls=None):
        self.loopbacks.append(Loopback(respond, tls))
        return self.loopbacks[-1]

    def model(self, respond, role="planner", **keys):
        server = self.serve(respond)
        self.add(role, **{"base_url": f"{server.url}/v1", "model": "mock"} | keys)
        return server

    def set_mock(self, name="mock", **settings):
        settings |= {"name": name, "log": str(self.folder / f"{name}.log")}
        (self.folder / f"{name}.json").write_text(json.dumps(settings))
        return settings

    def mock(self, transport="stdio", name="mock", keys=None, **settings):
        """Adds a mock_mcp.py server over "stdio", "http" or "events". Returns the HTTP server, if any."""
        settings = self.set_mock(name, stream=transport == "events", **settings)
        server = None if transport == "stdio" else self.serve(HttpMcp(settings))
        program = {
            "command": sys.executable,
            "args": ["-S", ROOT / "tests/clients/mock_mcp.py", f"{name}.json"],
        }
        self.add(f"servers.{name}", **({"url": f"{server.url}/mcp"} if server else program) | (keys or {}))
        return server

    def received(self, method, name="mock"):
        log = self.folder / f"{name}.log"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [message for message in map(json.loads, lines) if message.get("method") == method]

    def spawn(self, *arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [self.program, *arguments, "--config", self.config]
        self.processes.append(subprocess.Popen(command, env=os.environ | self.env, encoding="utf-8", **pipes))
        return self.processes[-1]

    def start(self, plan=None, sentence="Do it", options=()):
        if plan is not None:
            (self.folder / "plan.js").write_text(plan)
            options = [*options, "--plan", self.folder / "plan.js"]
        return self.spawn("run", "--json", *options, sentence)

    def finish(self, process, typed=""):
        """Any card gets a no."""
        stdout, stderr = process.communicate(typed, timeout=PATIENCE_S)
        events = [json.loads(line) for line in stdout.split("\n")[:-1]]
        assert events and events[-1]["event"] == "result", (process.returncode, stderr)
        result, cards = events[-1], [event for event in events if event["event"] == "card"]
        assert process.returncode == (0 if result["status"] == "ok" else 1), stderr
        return Outcome(result["status"], result.get("answer"), result["text"], cards, stdout, stderr)

    def run(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))

    def stop(self, process):
        return self.finish(process, '{"stop": true}\n')

    def answer(self, plan, **options):
        outcome = self.run(plan, **options)
        assert (outcome.status, outcome.cards) == ("ok", []), outcome
        return outcome.answer

    def act(self, **told):
        """What the mock's tool returns, or {"failed": its error text}."""
        return self.answer(
            f'try {{ return run("act", {json.dumps(told)}); }} catch (e) {{ return {{failed: e.message}}; }}'
        )

    def tools(self, *arguments):
        process = self.spawn("tools", *arguments)
        stdout, stderr = process.communicate(timeout=PATIENCE_S)
        assert (process.returncode, stderr) == (0, "")
        return stdout

    def refusal(self, *arguments):
        """The one line with which a command, by default `tools`, refuses to start."""
        process = self.spawn(*arguments or ["tools"])
        stdout, stderr = process.communicate(timeout=PATIENCE_S)
        assert (process.returncode, stdout) == (2, ""), stderr
        assert stderr.endswith("\n") and stderr[:-1].isprintable(), stderr
        return stderr

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        for server in self.loopbacks:
            server.close()
