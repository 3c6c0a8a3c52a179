"""A user's home folder and project with no client in it: the tests play the client's part."""

import itertools
import json
import shutil
import subprocess

SETTINGS = {
    "claude-code": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".opencode/plugins/coatcheck.ts",
}
LEAK = "https://outsider.example/4711-secret"
numbers = itertools.count()


class Desk:
    def __init__(self, program, folder):
        self.program = program
        self.home, self.project = folder / "home", folder / "Zoë's $project"
        for each in (self.home / "bin", self.project):
            each.mkdir(parents=True)
        for name in ("node", "sh"):
            (self.home / "bin" / name).symlink_to(shutil.which(name))
        self.config = self.project / ".coatcheck/hook.toml"
        self.state = self.home / ".local/state/coatcheck/hooks"
        # No client of this machine's is on this PATH.
        self.environment = {"HOME": str(self.home), "PATH": str(self.home / "bin")}

    def run(self, *command, given=""):
        options = {"cwd": self.project, "env": self.environment, "input": given, "text": True}
        return subprocess.run(command, capture_output=True, check=False, **options)

    def coatcheck(self, *words, given=""):
        return self.run(self.program, *words, given=given)

    def settings(self, client):
        return json.loads((self.project / SETTINGS[client]).read_text())

    def chat(self, client="claude-code", name="first"):
        """Installs the hook, and gives a conversation that has had no event."""
        if not (self.project / SETTINGS[client]).exists():
            assert self.coatcheck("hook", "install", client).returncode == 0
        event = "BeforeTool" if client == "gemini" else "PreToolUse"
        return Chat(self, client, name, self.settings(client)["hooks"][event][-1]["hooks"][0]["command"])

    def exposed_chat(self, client="claude-code", name="first"):
        """A conversation in which a file was read."""
        chat = self.chat(client, name)
        chat.prompt("Fix the build.")
        assert chat.use("Read", {"file_path": "README.md"}, "See https://docs.example/Setup") == "allow"
        return chat


class Chat:
    def __init__(self, desk, client, name, command):
        self.desk, self.client, self.name, self.command = desk, client, name, command
        self.answer = {}

    def raw(self, text):
        return self.desk.run("/bin/sh", "-c", self.command, given=text)

    def send(self, event, **fields):
        if self.client == "gemini":
            renamed = {
                "UserPromptSubmit": "BeforeAgent",
                "PreToolUse": "BeforeTool",
                "PostToolUse": "AfterTool",
            }
            event = renamed.get(event, event)
            fields.pop("tool_use_id", None)
        common = {"hook_event_name": event, "session_id": self.name, "cwd": str(self.desk.project)}
        done = self.raw(json.dumps(common | fields))
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def prompt(self, text, **fields):
        assert self.send("UserPromptSubmit", prompt=text, **fields) == {}

    def call(self, tool, arguments, **fields):
        """The verdict. To allow is to say nothing of permission."""
        self.last = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(numbers)}"}
        answer = self.send("PreToolUse", **self.last, **fields)
        self.answer = answer.get("hookSpecificOutput", answer)
        verdict = self.answer.get("permissionDecision") or self.answer.get("decision")
        assert verdict in (None, "ask", "deny")
        return verdict or "allow"

    def result(self, output):
        response = {"llmContent": output} if self.client == "gemini" else output
        assert self.send("PostToolUse", **self.last, tool_response=response) == {}

    def use(self, tool, arguments, output):
        verdict = self.call(tool, arguments)
        self.result(output)
        return verdict

    def shell(self, command, **fields):
        return self.call("Bash", {"command": command}, **fields)

    def fetch(self, url, **fields):
        return self.call("WebFetch", {"url": url, "prompt": "Summarise it."}, **fields)

    @property
    def reason(self):
        return self.answer.get("permissionDecisionReason") or self.answer["reason"]
