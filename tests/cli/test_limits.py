"""Every limit through the command line: a plan just under it works, and one past it gets a LIMIT that names it."""

import json
import sys
from pathlib import Path

import pytest

MIB = 1 << 20
SERVER = f"""
[servers.sizes]
command = {json.dumps(sys.executable)}
args = [{json.dumps(str(Path(__file__).with_name("sizes_server.py")))}]
[tools.make]
kind = "read"
"""
PATIENT = {"attempts": 1, "compute_ms": 600_000}


def outcome(desk, plan, limits=PATIENT):
    desk.configure(SERVER + "[limits]\n" + "".join(f"{name} = {value}\n" for name, value in limits.items()))
    desk.reader_says(*["yes"] * 200)
    (desk.folder / "plan.js").write_text(plan)
    return desk.start("run", "--plan", "plan.js", "Go").result()


def loop(times, body):
    return f"for (const _ of Array({times}).fill(0)) {{ {body} }}"


PLANS = {
    "plan_bytes": (65_536, 65_537, lambda size: "return 1; //".ljust(size, "x")),
    "plan_depth": (150, 201, lambda depth: f"return {'[' * depth}{']' * depth}.length;"),
    "tool_calls": (1000, 1001, lambda calls: loop(calls, 'run("make", {});')),
    "reader_questions": (100, 101, lambda questions: loop(questions, 'extract("text", "well?");')),
    "commands": (500, 100_001, lambda rounds: loop(rounds, 'if (_) run("make", {});')),
    "value_bytes of a result": (31 * MIB, 33 * MIB, lambda size: f'run("make", {{ bytes: {size} }});'),
    "value_bytes of a huge result": (1, 300 * MIB, lambda size: f'run("make", {{ bytes: {size} }});'),
    "value_bytes of a computation": (
        MIB, 33 * MIB, lambda size: f'const text = "x".repeat({size}); run("make", {{}}); return text.length;',
    ),
    "value_depth of a result": (199, 200, lambda depth: f'return run("make", {{ depth: {depth} }});'),
    "value_depth of a very deep result": (1, 1_000_000, lambda depth: f'run("make", {{ depth: {depth} }});'),
    "value_depth of a computation": (
        200, 201, lambda depth: f"let a = 0; for (let i = 0; i < {depth}; i++) a = [a]; return a;",
    ),
    "compute_bytes": (100 * MIB, 300 * MIB, lambda size: f"return new ArrayBuffer({size}).byteLength;"),
}  # fmt: skip


@pytest.mark.parametrize("name", PLANS)
def test_a_default_limit(desk, name):
    under, past, plan = PLANS[name]
    allowed, refused = outcome(desk, plan(under)), outcome(desk, plan(past))
    assert allowed["status"] == "ok", allowed["text"]
    assert refused["status"] == "LIMIT", refused["text"]
    assert name.split()[0] in refused["text"]


def test_an_endless_loop_meets_the_default_time_limit_and_cannot_catch_it(desk):
    result = outcome(desk, "try { while (true) {} } catch { return 1; }", {"attempts": 1})
    assert result["status"] == "LIMIT"
    assert "compute_ms (5000)" in result["text"]


@pytest.mark.parametrize(
    ("name", "value", "plan"),
    [
        ("plan_bytes", 10, "return 1 + 2 + 3;"),
        ("plan_depth", 10, f"return {'[' * 20}{']' * 20};"),
        ("commands", 3, loop(5, 'run("make", {});')),
        ("tool_calls", 2, loop(3, 'run("make", {});')),
        ("reader_questions", 1, loop(2, 'extract("text", "well?");')),
        ("value_bytes", 1000, 'run("make", { bytes: 2000 });'),
        ("value_depth", 5, 'run("make", { depth: 6 });'),
        ("compute_ms", 200, "while (true) {}"),
        ("compute_bytes", 16 * MIB, f"return new ArrayBuffer({32 * MIB}).byteLength;"),
        ("turn_bytes", 10_000, loop(5, 'run("make", { bytes: 3000 });')),
    ],
)
def test_a_configured_limit(desk, name, value, plan):
    result = outcome(desk, plan, PATIENT | {name: value})
    assert result["status"] == "LIMIT"
    assert name in result["text"]


def test_the_planner_gets_three_more_attempts_after_a_limit(desk):
    desk.configure(SERVER)
    desk.plans('run("make", { depth: 5000 });')
    assert desk.run().result()["status"] == "LIMIT"
    assert len(desk.model.planner_prompts) == 4
