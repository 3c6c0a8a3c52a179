"""Runs the real command line on one job: plays its models, its tools and its user, and kills it on cue."""

import copy
import json
import os
import signal
import subprocess
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from clients.project import PATIENCE_S
from resume.jobs import Job
from resume.world import CONTRACTS, EFFECTS, READS, Json, World, gist

CONFIG = """
planner = {{ api = "openai", base_url = "{url}", model = "planner", key_env = "PROCESS" }}
reader = {{ api = "openai", base_url = "{url}", model = "reader", key_env = "PROCESS" }}
delegate = {{ api = "openai", base_url = "{url}", model = "delegate", key_env = "PROCESS" }}
servers.office = {{ url = "{url}/mcp", key_env = "PROCESS" }}
"""


@dataclass
class Visit:
    """What one process showed."""

    cards: list[Json] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    effects_passed: int = 0
    result: Json | None = None
    killed: bool = False
    stderr: str = ""


class Handler(BaseHTTPRequestHandler):
    server: "Stage"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            try:
                # A request may come in after the process that sent it was killed.
                if self.headers["Authorization"] != f"Bearer {self.server.number}":
                    raise Killed
                reply = self.server.tools(request) if self.path == "/mcp" else self.server.model(request)
            except Killed:
                self.close_connection = True
                return
        body = json.dumps(reply).encode() if reply else b""
        self.send_response(200 if reply else 202)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Killed(Exception):
    pass


class Stage(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, build: Path, folder: Path, job: Job) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.build, self.folder, self.job = build, folder, job
        self.state, self.journal = folder / "state.json", folder / "state.json.journal"
        self.lock = threading.RLock()
        self.number = self.boundaries_left = 0
        self.wanted: list[Json] = []  # The effects of an unbroken run.
        self.start_over()
        (folder / "coatcheck.toml").write_text(
            CONFIG.format(url=f"http://127.0.0.1:{self.server_port}") + CONTRACTS
        )
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A killed client has hung up."""

    def start_over(self) -> None:
        self.restore((World(self.job.mails), {}))

    def snapshot(self) -> tuple[World, dict[Path, bytes]]:
        return copy.deepcopy(self.world), {
            path: path.read_bytes() for path in self.folder.glob("state.json*")
        }

    def restore(self, snapshot: tuple[World, dict[Path, bytes]]) -> None:
        self.world = copy.deepcopy(snapshot[0])
        for path in self.folder.glob("state.json*"):
            path.unlink()
        for path, content in snapshot[1].items():
            path.write_bytes(content)

    def boundary(self) -> None:
        with self.lock:
            self.boundaries_left -= 1
            if self.boundaries_left == 0:
                self.process.kill()
                self.number += 1
                raise Killed

    def model(self, request: Json) -> Json:
        self.boundary()
        job, prompt = self.job, json.dumps(request["messages"][1:])
        if request["model"] == "reader":
            text = json.dumps({"found": True, "answer": self.world.word(prompt)})
        elif request["model"] == "delegate":
            text = f"```js\n{job.delegate.replace('WORDS', self.world.word(prompt))}\n```"
        else:
            has_a_plan = any(message["role"] == "assistant" for message in request["messages"])
            text = f"```js\n{has_a_plan and (job.recovery or job.next_plan) or job.plan}\n```"
        return {"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": text}}]}

    def tools(self, request: Json) -> Json | None:
        match request["method"]:
            case "initialize":
                about = {"name": "office", "version": "1"}
                result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}
            case "tools/list":
                schema = {"type": "object"}
                result = {
                    "tools": [
                        {"name": name, "description": READS.get(name, "{id}."), "inputSchema": schema}
                        for name in READS | EFFECTS
                    ]
                }
            case "tools/call":
                value = self.call(request["params"]["name"], request["params"].get("arguments", {}))
                result = {"content": [], "structuredContent": copy.deepcopy(value)}
            case _ if "id" not in request:
                return None
            case _:
                return {
                    "jsonrpc": "2.0",
                    "id": request["id"],
                    "error": {"code": -32601, "message": "No such method"},
                }
        return {"jsonrpc": "2.0", "id": request["id"], "result": result}

    def call(self, tool: str, args: Json) -> Json:
        self.boundary()
        if tool in READS:
            return self.world.read(tool, args)
        result = self.world.act(tool, args)
        self.boundary()
        return result

    def owed(self) -> Counter[str]:
        """How often each call is still to be made; below zero if it was made too often."""
        owed = Counter(map(gist, self.wanted))
        owed.subtract(map(gist, self.world.effects))
        return owed

    def answer(self, card: Json, visit: Visit, exact: bool) -> Json:
        """A user who approves everything, and who looks it up when asked whether a call was made already."""
        if card["tool"] == "setAlarm":
            return {"note": self.job.note}
        if not is_doubt(card):
            later = [call["id"] for call in card["also"] if self.job.all_at_once and not is_doubt(call)]
            return {"card": card["id"], "approve": True, "also": dict.fromkeys(later, True)}
        if exact and "RESULT_GONE" not in visit.failures:
            done = (
                len(self.world.effects) > visit.effects_passed
            )  # Tells one of two equal calls from the other.
        else:
            done = self.owed()[gist({"tool": card["tool"], **card["arguments"]})] <= 0
        return {"card": card["id"], "approve": "skip" if done else True}

    def spawn(self, *words: str, **disk: int) -> subprocess.Popen[str]:
        environment = os.environ | {name: str(value) for name, value in disk.items()}
        environment |= {"PROCESS": str(self.number), "no_proxy": "127.0.0.1"}
        environment["LD_PRELOAD"] = str(self.build / "tests/resume/libtest_disk.so")
        command = [str(self.build / "bin/coatcheck"), *words, "--state", self.state.name, "--json"]
        pipe = subprocess.PIPE
        return subprocess.Popen(
            command, cwd=self.folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )

    def visit(self, *words: str, kill_at: int = 0, exact: bool = True, **disk: int) -> Visit:
        """One process, to its end or to boundary number `kill_at`. `disk` has the settings of disk.cpp."""
        visit = Visit()
        with self.lock:
            self.boundaries_left = kill_at
            self.process = process = self.spawn(*words, **disk)
        watchdog = threading.Timer(PATIENCE_S, process.terminate)
        watchdog.start()
        try:
            for line in process.stdout:
                self.react(json.loads(line), visit, exact)
        except Killed:
            pass
        finally:
            visit.stderr = process.communicate()[1]
            watchdog.cancel()
        with self.lock:
            self.number += 1
        visit.killed = process.returncode == -signal.SIGKILL
        assert visit.killed or process.returncode in (0, 1, 2), visit
        return visit

    def react(self, event: Json, visit: Visit, exact: bool) -> None:
        match event["event"]:
            case "step":
                visit.effects_passed += event.get("tool") in EFFECTS
            case "failure":
                visit.failures.append(event["status"])
            case "result":
                visit.result = event
            case "card":
                visit.cards.append(event)
                self.boundary()
                try:
                    os.write(
                        self.process.stdin.fileno(),
                        json.dumps(self.answer(event, visit, exact)).encode() + b"\n",
                    )
                except BrokenPipeError:
                    raise Killed from None

    def run(self, *options: str, **how: Any) -> Visit:
        return self.visit("run", *options, self.job.sentence, **how)

    def go_on(self, **how: Any) -> Visit:
        """What a user does after a crash. If the turn had ended, the next one fetches its answer."""
        if not self.state.exists():
            return self.run(**how)
        visit = self.visit("resume", **how)
        if "nothing to resume" not in visit.stderr:
            return visit
        (self.folder / "recall.js").write_text("return answers.at(-1);")
        (self.folder / "empty.toml").touch()
        return self.visit("run", "--config", "empty.toml", "--plan", "recall.js", "What was the answer?")


def is_doubt(card: Json) -> bool:
    return any(reason["code"] == "maybe-done" for reason in card["reasons"])
