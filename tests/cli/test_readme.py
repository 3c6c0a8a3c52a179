"""The README's examples are true, and the docs' links lead somewhere."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def block(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]


def test_the_silent_send_is_silent(desk):
    desk.plans(block("js"))
    assert desk.run("--unattended", sentence="Mail report.pdf to Bob").result()["status"] == "BLOCKED"
    assert desk.run(sentence="Mail report.pdf to Bob").result()["status"] == "ok"
    assert desk.tools_called().count("sendEmail") == 1


def test_the_card_is_the_demos(coatcheck):
    shown = subprocess.run([coatcheck, "demo"], input="", capture_output=True, text=True).stdout
    lines = iter(shown.replace("│ ", "").splitlines())
    assert all(line in lines for line in block("text").splitlines())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
