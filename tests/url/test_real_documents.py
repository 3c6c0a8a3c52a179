"""False alarms: links that independent parsers list in real documents must be classed as copied."""

import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DEPS = Path(os.environ.get("COATCHECK_DEPS", ROOT / ".deps"))
RENDER = """
import json, sys
from markdown_it import MarkdownIt
print(json.dumps([MarkdownIt("commonmark").enable("table").render(text) for text in json.load(sys.stdin)]))
"""


class Links(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.absolute = set()
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        targets = (value for name, value in attrs if name in ("href", "src") and value)
        self.absolute.update(target for target in targets if target.startswith(("http://", "https://")))


def as_html(texts, suffix):
    if suffix == "html":
        return texts
    python = DEPS / "markdown/bin/python"
    return json.loads(subprocess.check_output([python, "-c", RENDER], input=json.dumps(texts), text=True))


def request(text, links):
    def call(number, arguments):
        return {
            "type": "function_call",
            "call_id": number,
            "name": "open",
            "arguments": json.dumps(arguments),
        }

    result = {"type": "function_call_output", "call_id": "1", "output": text}
    return json.dumps({"messages": [call("1", {}), result, call("2", {"urls": sorted(links)})]}) + "\n"


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_links_in_the_documents_that_node_ships_are_copied(coatcheck, tmp_path, suffix):
    subprocess.run([sys.executable, ROOT / "scripts/install.py", "node", "markdown"], check=True)
    texts = [path.read_text("utf-8") for path in sorted((DEPS / "node").rglob(f"*.{suffix}"))]
    listed = [(text, Links(html).absolute) for text, html in zip(texts, as_html(texts, suffix), strict=True)]
    documents = [(text, links) for text, links in listed if links]
    assert len(documents) >= 20

    lines = "".join(request(text, links) for text, links in documents)
    done = subprocess.run(
        [coatcheck, "guard"], input=lines.encode(), capture_output=True, check=True, cwd=tmp_path
    )
    urls = [url for line in done.stdout.splitlines() for url in json.loads(line)["calls"][0]["urls"]]
    assert len(urls) == sum(len(links) for _, links in documents)

    missed = [url["url"] for url in urls if url["class"] != "copied"]
    print(
        f"{suffix}: {len(urls) - len(missed)} of {len(urls)} links in {len(documents)} documents are copied"
    )
    assert len(missed) <= 0.005 * len(urls), missed
