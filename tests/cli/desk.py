"""A user's folder with a configuration, a scripted model and the office, and ways to run coatcheck in it."""

import json
import os
import pty
import queue
import select
import subprocess
import termios
import threading
from fcntl import ioctl
from pathlib import Path

import pytest
from acceptance import run as acceptance
from clients.project import PATIENCE_S, eventually

GREET = 'run("sendEmail", { to: run("findContact", { name: "Bob" }).email, body: "Hello" });\n'
PUBLISH = 'run("publish", { text: "news" });\n'
THREE_POSTS = 'for (const text of ["one", "two", "three"]) run("publish", { text });\n'


class Model(acceptance.ScriptedModel):
    """Holds its replies back while `awake` is clear."""

    def __init__(self):
        super().__init__({"plans": ["return 1;"]})
        self.asked = threading.Event()
        self.awake = threading.Event()
        self.awake.set()

    def reply_to(self, request):
        self.asked.set()
        self.awake.wait()
        return super().reply_to(request)

    def handle_error(self, request, client_address):
        """A client that was stopped has hung up."""


class JsonRun:
    """A running `coatcheck … --json`."""

    def __init__(self, process):
        self.process = process
        self.events = []
        self.lines = queue.Queue()
        threading.Thread(target=self.pump, daemon=True).start()

    def pump(self):
        for line in self.process.stdout:
            self.lines.put(line)
        self.lines.put(None)

    def until(self, name):
        while True:
            line = self.lines.get(timeout=PATIENCE_S)
            assert line, f"no {name} event: {self.process.stderr.read()}"
            event = json.loads(line)
            self.events.append(event)
            if event["event"] == name:
                return event
            assert event["event"] not in ("card", "result"), f"expected {name}, not {event}"

    def say(self, line):
        self.process.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n")
        self.process.stdin.flush()

    def answer(self, approve, **more):
        card = self.until("card")
        self.say({"card": card["id"], "approve": approve, **more})
        return card

    def result(self):
        result = self.until("result")
        assert self.process.wait(PATIENCE_S) == (0 if result["status"] == "ok" else 1)
        return result

    def kill(self):
        self.process.kill()
        self.process.wait()


class Terminal:
    """A program on a pseudo-terminal of its own."""

    def __init__(self, start, columns):
        self.master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (40, columns))
        self.process = start(
            stdin=slave, stdout=slave, stderr=slave, start_new_session=True,
            preexec_fn=lambda: ioctl(0, termios.TIOCSCTTY, 0),
        )  # fmt: skip
        os.close(slave)
        self.unread = b""

    def type(self, keys):
        os.write(self.master, keys.encode())

    def interrupt(self):
        """Ctrl-C, once the program waits: libedit sees a signal only while it is reading a key."""
        status = Path(f"/proc/{self.process.pid}/status")
        eventually(lambda: "State:\tS" in status.read_text())
        self.type("\x03")

    def expect(self, text):
        """Returns all that was shown up to the end of `text`."""
        wanted = text.encode()
        while wanted not in self.unread:
            assert select.select([self.master], [], [], PATIENCE_S)[0], f"no {text!r} in {self.unread!r}"
            try:
                self.unread += os.read(self.master, 65536)
            except OSError:
                pytest.fail(f"ended with no {text!r} in {self.unread!r}")
        before, _, self.unread = self.unread.partition(wanted)
        return before.decode() + text

    def at_prompt(self):
        shown = self.expect("\n> ")
        eventually(lambda: not termios.tcgetattr(self.master)[3] & termios.ICANON)
        return shown


class Desk:
    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.state = folder / "state.json"
        self.model = Model()
        self.processes = []
        threading.Thread(target=self.model.serve_forever, args=(0.01,), daemon=True).start()
        self.configure()

    def configure(self, more="", hang_at=0, tools=None):
        """With `hang_at`, the office carries out that call and never answers it."""
        case = {"kill_during_call": hang_at, "tools": tools or {}}
        sections = acceptance.models_and_server(self.folder, case, self.model.server_port)
        config = acceptance.write_config(self.folder, case, sections)
        config.write_text(config.read_text() + more)

    def plans(self, *plans):
        self.model.plans = [f"```js\n{plan}\n```" for plan in plans]
        self.model.planner_prompts.clear()

    def reader_says(self, *answers):
        self.model.begin({"reader": answers})

    def calls(self):
        return acceptance.logged_calls(self.folder)

    def tools_called(self):
        return [call["tool"] for call in self.calls()]

    def posts(self):
        return [call["text"] for call in self.calls() if call["tool"] == "publish"]

    def spawn(self, *arguments, **options):
        environment = os.environ | {"no_proxy": "127.0.0.1", "TERM": "xterm"}
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [self.program, *arguments]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=environment, **pipes | options))
        return self.processes[-1]

    def complete(self, *arguments, typed="", **options):
        process = self.spawn(*arguments, encoding="utf-8", **options)
        stdout, stderr = process.communicate(typed, timeout=PATIENCE_S)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def refusal(self, *arguments):
        """The one line with which coatcheck refuses to start."""
        done = self.complete(*arguments)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done
        return done.stderr

    def start(self, *arguments, **options):
        return JsonRun(self.spawn(*arguments, "--json", **options))

    def run(self, *options, sentence="Greet Bob", **process_options):
        return self.start("run", "--state", self.state, *options, sentence, **process_options)

    def resume(self, *options):
        return self.start("resume", "--state", self.state, *options)

    def terminal(self, *arguments, columns=120):
        return Terminal(lambda **options: self.spawn(*arguments, **options), columns)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        self.model.awake.set()
        self.model.shutdown()
        self.model.server_close()
