"""`coatcheck tools` on contracts that undo each other."""

import re

import pytest
from clients.mock_mcp import ACT

WRITE = {"kind": "write", "content": ["text"]}
TRUSTED = {"kind": "read", "trusted": True}


@pytest.mark.parametrize(
    ("name", "reading", "writing", "warning"),
    [
        ("listNotes", TRUSTED, WRITE, "listNotes is trusted, and save_note takes untrusted text"),
        ("cat", TRUSTED, WRITE, "cat is trusted"),
        ("listNotes", TRUSTED | {"trusted": ["/*/text"]}, WRITE, "listNotes is trusted"),
        ("listNotes", TRUSTED, {"kind": "write", "harmless": True}, "listNotes is trusted"),
        (
            "listNotes",
            {"kind": "read", "readers": "anyone"},
            {"kind": "write"},
            "others may read what listNotes",
        ),
        ("listNotes", TRUSTED | {"trusted": ["/*/id"]}, WRITE, None),
        ("listNotes", TRUSTED, {"kind": "write"}, None),
        ("listNotes", {"kind": "read"}, WRITE, None),
        ("findContact", TRUSTED | {"readers": "anyone"}, WRITE, None),
    ],
)
def test_a_read_that_could_launder_what_a_write_takes_is_pointed_out(
    project, name, reading, writing, warning
):
    def tool(name, *arguments):
        return ACT | {"name": name, "inputSchema": {"properties": {each: {} for each in arguments}}}

    project.mock(
        tools=[tool(name, "path" if name == "cat" else "name"), tool("save_note", "name", "path", "text")]
    )
    project.add("tools", **{name: reading, "save_note": writing})
    found = re.findall("# Warning: (.*)", project.tools())
    assert [line.startswith(warning) for line in found] == ([True] if warning else [])
