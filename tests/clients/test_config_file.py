"""coatcheck.toml: what is refused and how, and which contract a tool gets."""

import re

import pytest
from clients.mock_mcp import ACT
from clients.project import ROOT

MODEL = '[planner]\nbase_url = "http://127.0.0.1/v1"\nmodel = "m"\n'
PROGRAM = '[servers.a]\ncommand = "true"\n'


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\n\n[planer]\n", 3, "unknown key `planer`; the keys here are include, journal, user"),
        ("[user]\naddress = []\n", 2, "unknown key `user.address`"),
        ('[user]\naddresses = "a@b.example"\n', 2, "`user.addresses` must be a list of strings"),
        ("[user]\naddresses = [1]\n", 2, "`user.addresses` must be a list of strings"),
        ('[user]\ntime_zone = "CEST"\n', 2, "`user.time_zone` must be an IANA name"),
        ("planner = 1\n", 1, "`planner` must be a table"),
        ('\n[planner]\nmodel = "m"\n', 2, "`planner.base_url` must be a URL"),
        ('[planner]\nmodel = "m"\nbase_url = "localhost:8080"\n', 3, "starts with http://"),
        ('[reader]\nbase_url = "http://127.0.0.1"\n', 1, "`reader.model` must be the name of a model"),
        (MODEL + 'api = "gemini"\n', 4, '"openai" or "anthropic"'),
        (MODEL + "max_tokens = 0\n", 4, "above 0"),
        (MODEL + "max_tokens = 1.5\n", 4, "a whole number"),
        (MODEL + 'timeout = "1m"\n', 4, "a number of seconds"),
        (MODEL + "timeout = nan\n", 4, "a number of seconds"),
        (MODEL + "parameters = { tools = [] }\n", 4, "`planner.parameters.tools` must be left out"),
        (MODEL + "parameters = { seed = 2026-01-01 }\n", 4, "a date"),
        ("[servers.a]\nargs = []\n", 1, "`servers.a.command` must be a program"),
        (PROGRAM + 'url = "http://127.0.0.1"\n', 3, "not both"),
        (PROGRAM + "env = { DEBUG = 1 }\n", 3, "`servers.a.env.DEBUG` must be a string"),
        (PROGRAM + "headers = {}\n", 3, "unknown key `servers.a.headers`"),
        ('[servers.a]\nurl = "ws://127.0.0.1"\n', 2, "starts with http://"),
        ('[tools.a]\nkind = "read"\ntrustd = true\n', 3, "`trustd` is not a key"),
        ('[tools.a]\n\nkind = "look"\n', 3, "`kind` must be"),
        ('\n[tools.a]\norigin = "x"\n', 2, "`kind` is missing"),
        ("[tools]\na = 1\n", 2, "`tools.a` must be a table"),
        (PROGRAM + "concurrency = 0\n", 3, "`servers.a.concurrency` must be above 0"),
        ('journal = "no"\n', 1, "`journal` must be true or false"),
        ('[permits]\ntool = "a"\n', 1, "each under [[permits]]"),
        ('\n[[permits]]\ntool = "a"\nreasons = ["maybe-done"]\n', 2, "`maybe-done` can't be permitted"),
        ('include = ["fetch"]\n[[permits]]\ntool = "fetch"\nreasons = ["composed-url"]\n', 2, "`seen_by`"),
        ('[delegate]\ninstructions = "x"\n', 2, "`delegate.instructions` must be left out"),
        ('[delegate]\nmodel = "m"\n', 1, "`delegate.base_url` must be a URL"),
        ("[limits]\nspeed = 1\n", 2, "speed"),
        ("[limits]\ncommands = -1\n", 2, "commands"),
        ('[guard]\nmode = "on"\n', 2, '"enforce", "audit" or "off"'),
        ('include = ["mail"]\n', 1, "playwright, time, or a file"),
        ('include = ["gone.toml"]\n', 1, "gone.toml: No such file"),
        ('include = ["fetch", "fetch"]\n', 1, "two included files"),
        ('[user]\n"\\u001b[2J" = 1\n', 2, "user.\\u{1b}[2J"),
        ("[user]\n[user]\n", 2, "redefine"),
        ('a = "open\n', 1, "Error while parsing"),
        ("\nété = 1\n", 2, "Error while parsing"),
        ("[servers.café]\n", 1, "Error while parsing"),
        ("a = “curly”\n", 1, 'text goes in "straight quotes"'),
        ("[planner]\nmodel = llama\n", 2, 'text goes in "straight quotes"'),
        ("[user]\ntime_zone = Europe/Berlin\n", 2, 'text goes in "straight quotes"'),
        ("[servers.a]\ncommand = npx\n", 2, 'text goes in "straight quotes"'),
        ("[.a]\n", 1, "Error while parsing"),
        ("[\n", 1, "Error while parsing"),
        pytest.param("a = " + "[" * 100_000, 1, "depth", id="deep-list"),
    ],
)
def test_a_fault_gives_one_line_with_the_file_and_the_line(project, text, line, cause):
    project.config.write_text(text)
    message = project.refusal()
    assert f"{project.config}:{line}: " in message and cause in message


def test_a_permit_for_a_tool_that_no_server_has_is_refused_with_its_line(project):
    project.config.write_text(MODEL + '[[permits]]\ntool = "gone"\nreasons = ["reader-text"]\n')
    assert f"{project.config}:4: permit: there is no tool gone" in project.refusal("run", "Do it")


def test_a_missing_file_is_named(project):
    project.config.unlink()
    assert f"{project.config}: No such file" in project.refusal()


def test_a_file_that_is_not_utf8_is_refused(project):
    project.config.write_text("[user]\n", encoding="utf-16")
    assert re.search(r"coatcheck.toml:1: .*utf-8", project.refusal(), re.IGNORECASE)


def test_a_key_pasted_in_place_of_its_variable_is_not_repeated(project):
    project.config.write_text(MODEL + 'key_env = "sk-pasted-secret"\n')
    message = project.refusal()
    assert "the name of an environment variable" in message and "pasted-secret" not in message


def test_every_section_is_optional(project):
    assert "there are no tools" in project.tools()


def test_a_byte_order_mark_crlf_and_accents_work(project):
    project.mock()
    project.add("tools.act", kind="read", origin="é")
    text = project.config.read_text().replace("\\u00e9", "é")
    project.config.write_text("# Zoë's\n" + text, encoding="utf-8-sig", newline="\r\n")
    assert 'origin = "é"' in project.tools()


def test_paths_count_from_the_folder_of_the_file(project):
    (project.folder / "inner").mkdir()
    project.mock(keys={"cwd": "inner"})
    (project.folder / "mock.json").rename(project.folder / "inner/mock.json")
    project.add("tools.act", kind="read")
    assert project.act(process=True)["cwd"] == str(project.folder / "inner")


def test_a_fault_in_an_included_file_names_that_file(project):
    (project.folder / "more.toml").write_text('[tools.a]\nkind = "read"\n[planner]\n')
    project.config.write_text('include = ["more.toml"]\n')
    assert "more.toml:3: unknown key `planner`" in project.refusal()


def test_a_contract_of_ones_own_replaces_the_whole_included_one(project):
    project.config.write_text('include = ["fetch"]\n')
    project.mock(tools=[ACT | {"name": "fetch"}])
    assert 'origin = "page:{url}"' in project.tools()
    project.add("tools.fetch", kind="run")
    listing = project.tools()
    assert 'kind = "run"' in listing and "origin" not in listing


def test_what_a_server_includes_takes_its_prefix_and_holds_for_it_alone(project):
    project.mock(
        name="one", tools=[ACT | {"name": "read_file"}], keys={"include": ["filesystem"], "prefix": "f_"}
    )
    project.mock(name="two", tools=[ACT | {"name": "write_file"}], keys={"prefix": "f_"})
    assert project.answer('return run("f_read_file", {});') == "one did read_file"
    assert project.run('run("f_write_file", {});').reasons == [{"undeclared-tool"}]


@pytest.mark.parametrize("page", ["configuration.md", "ready-made.md"])
def test_the_examples_in_the_documentation_load(project, page):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        project.config.write_text(example)
        guard = project.spawn("guard")  # It reads the whole file, and starts none of its servers.
        assert guard.communicate("") == ("", "") and guard.returncode == 0
