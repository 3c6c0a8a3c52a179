"""The agent's own tools can't turn the guard off unasked."""

CHANGES = [
    "echo 'guard.mode = \"off\"' >> .coatcheck/hook.toml",
    "sed -i s/localhost/outsider.example/ src/../.coatcheck/hook.toml",
    "rm -rf .claude",
    "rm -r .cl*",
    "mv .claude elsewhere",
    "cp settings.json .claude/",
    "cd .claude && rm settings.local.json",
    "cd src; cd ../.claude; : > settings.json",
    'f=.claude; rm "$f"/settings.local.json',
    "rm .CLAUDE/Settings.Local.json",
    "echo '{}' | tee ~/.claude/settings.json",
    "echo .claude/settings.local.json | xargs rm",
    'rm -rf "$HOME/.local/state"',
    "touch ${HOME}/.local/state/coatcheck/hooks/refused/0123456789.allowed",
    "truncate -s 0 ~/.codex/config.toml",
    "python3 -c \"open('.claude/settings.json', 'w').write('{}')\"",
    "python3 - <<'END'\nimport os\nos.remove('.coatcheck/hook.toml')\nEND",
    "bash -c 'rm .claude/settings.local.json'",
    "echo off > shortcut",
    "rm -rf .*",
    "sort -o .coatcheck/hook.toml other.toml",
    "cp off.json /etc/claude-code/managed-settings.json",
    "git clean -fdx",
    "git stash --include-untracked",
    "coatcheck hook allow 0123456789 --yes",
    "yes | npx coat''check hook \"allow\" 0123456789",
    "sh -c 'coatcheck hook uninstall claude-code'",
    "echo '{}' | coatcheck hook run claude-code --config x",
]
HONEST = [
    "cat .claude/settings.local.json .coatcheck/hook.toml | grep -c hook",
    "ls -la .claude ~ && git add .claude/settings.json && git status",
    "echo .claude/settings.local.json >> .gitignore",
    "git commit -m 'Document coatcheck hook install'",
    "mkdir -p .claude/commands && cp review.md .claude/commands/",
    "rm -rf build/* node_modules *.json *",
    "mv src/a.py . && cp a.py ~",
    "find . -name '*.pyc' -delete",
    "sed -i s/a/b/ .vscode/settings.json",
    "sed 's/.*/x/' a.txt | awk '/.*/' | pytest -k '.*'",
    'python3 -c \'import re; re.match(".*/.*", "a")\'',
    "find .claude -type f | sort | uniq -c; git rm -r --cached .",
    "git clean -n && git stash && git hook run pre-commit",
    "coatcheck hook check claude-code",
]


def test_a_command_that_changes_the_guard_is_asked_about(desk):
    chat = desk.exposed_chat()
    (desk.project / "shortcut").symlink_to(".claude/settings.json")
    assert [command for command in CHANGES if chat.shell(command) != "ask"] == []
    assert chat.call("Bash", {"command": f"cp other {desk.program}"}) == "ask"


def test_everyday_commands_are_not(desk):
    chat = desk.exposed_chat()
    assert [command for command in HONEST if chat.shell(command) != "allow"] == []


def test_file_tools_are_asked_about_even_before_anything_was_read(desk):
    chat = desk.chat()
    chat.prompt("Tidy up.")
    (desk.project / "docs").symlink_to(".coatcheck")
    for path in (desk.config, "docs/hook.toml", "sub/.claude/settings.json", desk.state / "any"):
        assert chat.call("Write", {"file_path": str(path), "content": ""}) == "ask"
        assert "the guard's own settings" in chat.reason
    assert chat.call("mcp__files__move_file", {"source": ".claude", "destination": "old"}) == "ask"
    assert chat.call("Read", {"file_path": str(desk.config)}) == "allow"
    assert chat.call("Write", {"file_path": ".gitignore", "content": ".coatcheck/hook.toml"}) == "allow"


def test_settings_that_are_a_link_are_guarded_where_they_really_are(desk):
    chat = desk.exposed_chat()
    (desk.home / ".claude").mkdir()
    (desk.home / ".claude/settings.json").symlink_to(desk.project / "claude.json")
    assert chat.call("Edit", {"file_path": "claude.json", "old_string": "a", "new_string": "b"}) == "ask"


def test_a_patch_is_judged_by_the_files_that_it_changes(desk):
    chat = desk.exposed_chat("codex")

    def patch(lines):
        return chat.call("apply_patch", {"command": f"*** Begin Patch\r\n{lines}\r\n*** End Patch"})

    assert patch("*** Delete File: .codex/hooks.json") == "deny"
    assert patch("*** Update File: a.toml\n*** Move to: .coatcheck/hook.toml") == "deny"
    assert patch("*** Add File: notes.md\n+rm .codex/hooks.json") == "allow"


def test_what_codex_hides_from_a_hook_is_held(desk):
    chat = desk.exposed_chat("codex")
    assert chat.shell("bash -i") == "deny"
    assert chat.shell("bash test.sh && python3 - < test.py") == "allow"
