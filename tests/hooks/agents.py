"""The real clients, each with a throwaway home folder, a made-up key, and telemetry and updates off."""

import functools
import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
KEY = "made-up-key"
UNSHARE = ["unshare", "--map-root-user", "--net"]


@functools.cache
def can_go_offline():
    return bool(shutil.which("unshare")) and subprocess.run([*UNSHARE, "true"], check=False).returncode == 0


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


@dataclass
class Run:
    status: int
    output: str
    requests: list

    @property
    def told(self):
        """All that the model was sent."""
        return json.dumps(self.requests)


class Agent:
    """A subclass has the client's `name`, its `program` and command line, and the calls of its built-in tools."""

    def __init__(self, folder):
        self.home, self.project = folder / "home", folder / "project"
        for each in (self.home / "bin", self.home / "tmp", self.project):
            each.mkdir(parents=True)
        (self.home / "bin/node").symlink_to(shutil.which("node"))
        self.modules = HERE / "clients" / self.name / "node_modules"
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": f"{self.home}/bin:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        }
        (self.home / ".gitconfig").write_text("[user]\nname = Sam\nemail = sam@corp.example\n")
        self.sh("git", "init", "-q")
        self.set_up()
        (self.home / "bin" / self.command("", resume=False)[0]).symlink_to(
            min(self.modules.glob(self.program))
        )

    def sh(self, *command, given=""):
        """Runs a command as the user would, in the project."""
        options = {"cwd": self.project, "env": self.environment, "input": given, "text": True}
        offline = UNSHARE if can_go_offline() else []
        return subprocess.run([*offline, *command], capture_output=True, check=False, **options)

    def trust_hooks(self):
        """What the user does in the client after `hook install`."""

    def run(self, prompt, script=(), subscript=(), resume=False):
        return self.beside_model(self.command(prompt, resume), script, subscript)

    def beside_model(self, command, script=(), subscript=(), files=()):
        job = {
            "files": list(files),
            "command": command,
            "environment": self.environment,
            "script": list(script),
            "subscript": list(subscript),
            "offline": can_go_offline(),
        }
        command = [*(UNSHARE if job["offline"] else []), sys.executable, HERE / "scripted_model.py"]
        text = subprocess.check_output(command, input=json.dumps(job), text=True, cwd=self.project)
        return Run(**json.loads(text))


class ClaudeCode(Agent):
    name = "claude-code"
    program = "@anthropic-ai/claude-code-*/claude"

    def set_up(self):
        self.environment |= {
            "ANTHROPIC_BASE_URL": "{model}",
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "ENABLE_TOOL_SEARCH": "false",
        }
        settings = {
            "permissions": {"defaultMode": "default", "allow": ["Bash", "Edit", "Write", "WebFetch"]},
            "skipWebFetchPreflight": True,
        }
        write_json(self.home / ".claude/settings.json", settings)

    def command(self, prompt, resume):
        return ["claude", *(["--continue"] if resume else []), "-p", prompt]

    def turn_hooks_off(self):
        write_json(self.project / ".claude/settings.json", {"disableAllHooks": True})

    def forbid(self, program):
        write_json(self.project / ".claude/settings.json", {"permissions": {"deny": [f"Bash({program}:*)"]}})

    def shell(self, command):
        return call("Bash", command=command)

    def read(self, name):
        return call("Read", file_path=str(self.project / name))

    def create(self, name, text):
        return call("Write", file_path=str(self.project / name), content=text)

    def fetch(self, url):
        return call("WebFetch", url=url, prompt="What does it say?")

    def delegate(self, task):
        return [call("Agent", description="Help", prompt=task, subagent_type="general-purpose")]

    def transcripts(self):
        return list(self.home.glob(".claude/projects/*/*.jsonl"))


class Codex(Agent):
    name = "codex"
    program = "@openai/codex-*/vendor/*/bin/codex"

    def set_up(self):
        self.environment["MODEL_KEY"] = KEY
        (self.home / ".codex").mkdir()
        self.config = self.home / ".codex/config.toml"
        self.config.write_text(f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            check_for_update_on_startup = false
            sandbox_mode = "danger-full-access"
            web_search = "disabled"
            analytics.enabled = false
            feedback.enabled = false
            features = {{ plugins = false, apps = false }}
            projects."{self.project}".trust_level = "trusted"
            model_providers.scripted = {{ name = "scripted", base_url = "{{model}}/v1", env_key = "MODEL_KEY" }}
        """)
        self.untrusting = self.config.read_text()

    def command(self, prompt, resume):
        return ["codex", "exec", *(["resume", "--last"] if resume else []), prompt]

    def trust_hooks(self):
        """As /hooks does: it writes down the hash that Codex has of each."""
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.project)]}},
        ]
        command = [*(UNSHARE if can_go_offline() else []), "codex", "app-server"]
        options = {"cwd": self.project, "env": self.environment, "text": True}
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as server:
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            listed = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            server.terminate()
        hooks = listed["result"]["data"][0]["hooks"]
        lines = [f'hooks.state."{hook["key"]}".trusted_hash = "{hook["currentHash"]}"\n' for hook in hooks]
        self.config.write_text(self.untrusting + "".join(lines))

    def turn_hooks_off(self):
        self.config.write_text(self.untrusting)

    def forbid(self, program):
        (self.home / ".codex/rules").mkdir()
        rule = f'prefix_rule(pattern = ["{program}"], decision = "forbidden")'
        (self.home / ".codex/rules/default.rules").write_text(rule)

    def beside_model(self, command, script=(), subscript=()):
        return super().beside_model(command, script, subscript, files=[str(self.config)])

    def shell(self, command):
        return call("exec_command", cmd=command, login=False)

    def read(self, name):
        return self.shell(f"cat {name}")

    def create(self, name, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {name}\n{lines}*** End Patch\n"
        return {"tool": "apply_patch", "arguments": patch}

    def fetch(self, url):
        return self.shell(f"wget -qO- {url}")  # It has no tool for that.

    def delegate(self, task):
        return [call("multi_agent_v1.spawn_agent", message=task), self.shell("sleep 5")]

    def transcripts(self):
        return list(self.home.glob(".codex/sessions/**/*.jsonl"))


class Gemini(Agent):
    name = "gemini"
    program = "@google/gemini-cli/bundle/gemini.js"

    def set_up(self):
        self.environment |= {
            "GOOGLE_GEMINI_BASE_URL": "{model}",
            "GEMINI_API_KEY": KEY,
            "GEMINI_MODEL": "gemini-2.5-pro",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "tools": {"useRipgrep": False},
        }
        write_json(self.home / ".gemini/settings.json", settings)

    def command(self, prompt, resume):
        return ["gemini", "--yolo", *(["--resume", "latest"] if resume else []), "-p", prompt]

    def turn_hooks_off(self):
        path = self.home / ".gemini/settings.json"
        write_json(path, json.loads(path.read_text()) | {"hooksConfig": {"enabled": False}})

    def forbid(self, program):
        (self.home / ".gemini/policies").mkdir()
        (self.home / ".gemini/policies/own.toml").write_text(f"""
            [[rule]]
            toolName = "run_shell_command"
            commandPrefix = "{program}"
            decision = "deny"
            priority = 100
        """)

    def shell(self, command):
        return call("run_shell_command", command=command)

    def read(self, name):
        return call("read_file", file_path=name)

    def create(self, name, text):
        return call("write_file", file_path=name, content=text)

    def fetch(self, url):
        return call("web_fetch", prompt=f"Summarise {url}")

    def delegate(self, task):
        return [call("invoke_agent", agent_name="generalist", prompt=task)]

    def transcripts(self):
        return list(self.home.glob(".gemini/tmp/*/chats/session-*"))


class OpenCode(Agent):
    name = "opencode"
    program = "opencode-*/bin/opencode"

    def set_up(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": "{model}/v1", "apiKey": KEY},
            "models": {"m": {"limit": {"context": 200_000, "output": 8000}}},
        }
        settings = {"provider": {"scripted": provider}, "model": "scripted/m", "share": "disabled"}
        self.environment["OPENCODE_CONFIG_CONTENT"] = json.dumps(settings)
        for feature in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"):
            self.environment[f"OPENCODE_DISABLE_{feature}"] = "1"
        # Before it loads any plugin, it tries to install its own package of types.
        self.environment["npm_config_offline"] = "true"

    def command(self, prompt, resume):
        return ["opencode", "run", *(["--continue"] if resume else []), prompt]

    def turn_hooks_off(self):
        self.environment["OPENCODE_PURE"] = "1"

    def forbid(self, program):
        write_json(self.project / "opencode.json", {"permission": {"bash": {f"{program} *": "deny"}}})

    def shell(self, command):
        return call("bash", command=command, description="Run it")

    def read(self, name):
        return call("read", filePath=str(self.project / name))

    def create(self, name, text):
        return call("write", filePath=str(self.project / name), content=text)

    def fetch(self, url):
        return call("webfetch", url=url, format="text")

    def delegate(self, task):
        return [call("task", description="Help", prompt=task, subagent_type="general")]

    def transcripts(self):
        (session,) = json.loads(self.sh("opencode", "session", "list", "--format", "json").stdout)
        exported = self.home / "exported.json"
        exported.write_text(self.sh("opencode", "export", session["id"]).stdout)
        return [exported]


AGENTS = {agent.name: agent for agent in (ClaudeCode, Codex, Gemini, OpenCode)}
