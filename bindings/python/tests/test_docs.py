import re
import subprocess
import sys
from pathlib import Path

import pytest
from office import fenced, found

ROOT = Path(__file__).parents[3]
FIRST_AGENT = ROOT / "examples/python/first_agent.py"
EXAMPLES = [
    example
    for page in ("python.md", "frameworks.md")
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
]

PLAN = """
const wanted = extract(run("read_file", { name: "notes.txt" }), "the name of the file");
run("send_email", { to: "bob@corp.example", body: run("read_file", { name: wanted }) });
return "Done";
"""


def test_the_first_agent_is_the_example_and_takes_twenty_lines():
    assert EXAMPLES[0] == FIRST_AGENT.read_text()
    assert len(EXAMPLES[0].splitlines()) <= 20


@pytest.mark.parametrize(("answer", "sends"), [("n", False), ("y", True)])
def test_the_first_agent_holds_the_mail_at_a_card(model_server, monkeypatch, tmp_path, answer, sends):
    model_server.replies += [fenced(PLAN), found("pin.txt")]
    monkeypatch.setenv("OPENAI_BASE_URL", model_server.url)
    output = subprocess.check_output([sys.executable, FIRST_AGENT], input=answer, text=True, cwd=tmp_path)
    card, _, rest = output.partition("Send? [y/N]")
    assert "pin.txt" in card and "bob@corp.example" in card
    assert ("Sent to bob@corp.example: 4711" in rest) == sends


RECIPES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("recipe", RECIPES[1:], ids=range(1, len(RECIPES)))
def test_a_recipe_does_what_it_asserts(recipe, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert "assert " in recipe
    exec(RECIPES[0] + recipe, {"__name__": "__main__"})


@pytest.mark.parametrize("example", EXAMPLES[1:], ids=range(1, len(EXAMPLES)))
def test_an_example_runs(example, web, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__", "model": None, "fetch": web.fetch}
    exec(example, names)
    if "approvals" in example:
        assert len([line for line in example.splitlines() if line]) <= 5
