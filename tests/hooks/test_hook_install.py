"""`hook install`, `uninstall` and `check`, on the clients' files of settings."""

import json

import pytest
from hooks.desk import SETTINGS

OWN = {
    "model": "Zoë’s",
    "temperature": 0.7,
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint"}]}]},
    "permissions": {"allow": [], "deny": ["Read(.env)"]},
}


def save(desk, client, text):
    path = desk.project / SETTINGS[client]
    path.parent.mkdir(parents=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("client", SETTINGS)
def test_install_check_and_uninstall(desk, client):
    path = desk.project / SETTINGS[client]
    assert desk.coatcheck("hook", "check", client).returncode == 1
    shown = desk.coatcheck("hook", "install", client).stdout
    assert str(path) in shown
    assert '+ own_hosts = ["localhost"]' in shown
    first = path.read_bytes()
    assert "has the hook already" in desk.coatcheck("hook", "install", client).stdout
    assert path.read_bytes() == first

    checked = desk.coatcheck("hook", "check", client)
    assert checked.returncode == 0
    assert "stops a `curl`" in checked.stdout
    assert "is not on PATH, so it is not known" in checked.stdout
    assert desk.coatcheck("hook", "uninstall", client).returncode == 0
    assert not path.exists()
    assert "nothing was changed" in desk.coatcheck("hook", "uninstall", client).stdout


@pytest.mark.parametrize(
    ("client", "variable", "path"),
    [
        ("claude-code", None, ".claude/settings.json"),
        ("claude-code", "CLAUDE_CONFIG_DIR", "moved/settings.json"),
        ("codex", "CODEX_HOME", "moved/hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
        ("opencode", None, ".config/opencode/plugins/coatcheck.ts"),
    ],
)
def test_the_users_hook_goes_where_the_client_looks(desk, client, variable, path):
    if variable:
        desk.environment[variable] = str(desk.home / "moved")
    assert desk.coatcheck("hook", "install", client, "--user").returncode == 0
    assert str(desk.home / ".config/coatcheck/hook.toml") in (desk.home / path).read_text()
    assert list(desk.project.iterdir()) == []
    assert desk.coatcheck("hook", "check", client).returncode == 0


@pytest.mark.parametrize(("indent", "line_end"), [(2, "\n"), ("\t", "\r\n")])
def test_all_other_settings_stay_as_they_are(desk, indent, line_end):
    text = (json.dumps(OWN, indent=indent, ensure_ascii=False) + "\n").replace("\n", line_end)
    path = save(desk, "claude-code", "\ufeff" + text)
    path.chmod(0o640)
    desk.coatcheck("hook", "install", "claude-code")
    changed = desk.settings("claude-code")
    assert changed["hooks"]["PreToolUse"][:-1] == OWN["hooks"]["PreToolUse"]
    assert changed | {"hooks": OWN["hooks"]} == OWN
    desk.coatcheck("hook", "uninstall", "claude-code")
    assert (path.read_bytes().decode(), path.stat().st_mode & 0o777) == (text, 0o640)


def test_a_file_with_comments_is_copied_first(desk):
    text = '{\n  // Mine\n  "theme": "dark",\n}\n'
    path = save(desk, "gemini", text)
    shown = desk.coatcheck("hook", "install", "gemini").stdout
    (copy,) = path.parent.glob("settings.json.*")
    assert (copy.read_text(), str(copy) in shown, desk.settings("gemini")["theme"]) == (text, True, "dark")


def test_a_link_stays_a_link(desk):
    path = save(desk, "codex", "")
    path.unlink()
    path.symlink_to(desk.home / "dotfiles.json")
    desk.coatcheck("hook", "install", "codex")
    assert path.is_symlink()
    assert "PreToolUse" in (desk.home / "dotfiles.json").read_text()


@pytest.mark.parametrize(
    ("client", "text"),
    [
        ("codex", '{"hooks": '),
        ("codex", "[]"),
        ("codex", '{"hooks": {"PreToolUse": 1}}'),
        ("opencode", "// Mine"),
    ],
)
def test_a_file_that_it_does_not_understand_is_left_alone(desk, client, text):
    path = save(desk, client, text)
    done = desk.coatcheck("hook", "install", client)
    assert (done.returncode, path.read_text(), desk.config.exists()) == (2, text, False)
    assert "left as it is" in done.stderr


def test_check_fails_for_a_changed_hook_and_install_mends_it(desk):
    desk.coatcheck("hook", "install", "codex")
    right = desk.settings("codex")
    path = desk.project / SETTINGS["codex"]
    path.write_text(path.read_text().replace(" hook run ", " --version hook run ", 1))
    assert desk.coatcheck("hook", "check", "codex").returncode == 1
    desk.coatcheck("hook", "install", "codex")
    assert desk.settings("codex") == right


def test_install_keeps_a_configuration_and_check_fails_if_it_refuses_nothing(desk):
    desk.config.parent.mkdir()
    desk.config.write_text('guard.mode = "off"\n')
    assert 'guard.mode = "off"' in desk.coatcheck("hook", "install", "gemini").stdout
    checked = desk.coatcheck("hook", "check", "gemini")
    assert (checked.returncode, "nothing is refused" in checked.stdout) == (1, True)


def test_an_unknown_client_gets_the_list(desk):
    done = desk.coatcheck("hook", "install", "emacs")
    assert (done.returncode, "claude-code, codex, gemini, opencode" in done.stderr) == (2, True)
