"""A plan means what it means in Node 22, or is refused. Every plan in plans/ is model-written."""

import json
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


def run_script(name, *arguments):
    subprocess.run([sys.executable, ROOT / "scripts/install.py", "node"], check=True)
    node = Path(os.environ.get("COATCHECK_DEPS", ROOT / ".deps")) / "node/bin/node"
    command = [node, HERE / name, *arguments]
    report = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    print(report)
    return report


def compare(*arguments):
    """The counts of one set of plans, none of which may differ. Pytest shows the report on a failure."""
    report = run_script("compare.mjs", *arguments)
    counts = json.loads(report.splitlines()[-1])
    assert counts["different"] == 0
    return counts


def test_everyday_plans_match_node_and_few_are_refused():
    counts = compare("written")
    assert counts["plans"] >= 170
    assert counts["threw"] <= 0.03 * counts["plans"]
    assert counts["refused"] <= 0.03 * counts["plans"]


def test_corners_of_what_must_work_match_node():
    counts = compare("corners")
    assert counts["same"] == counts["plans"] > 0


def test_tricky_plans_match_node_or_are_refused():
    counts = compare("tricky")
    assert counts["same"] > counts["plans"] / 2


def test_generated_plans_match_node_and_most_run():
    counts = compare("generated", "150")
    assert counts["same"] - counts["threw"] >= 0.8 * counts["plans"]


def test_generated_changes_through_several_names_match_node_and_most_run():
    counts = compare("aliases", "150")
    assert counts["same"] - counts["threw"] >= 0.9 * counts["plans"]


def test_generated_loops_over_large_containers_match_node_and_most_run():
    counts = compare("large", "100")
    assert counts["same"] - counts["threw"] >= 0.9 * counts["plans"]


def test_ten_times_the_items_take_at_most_twelve_times_the_traffic_with_the_workers():
    loops = [json.loads(line) for line in run_script("loops.mjs").splitlines()]
    assert loops
    for loop in loops:
        assert loop["small"]["same"], loop
        assert loop["large"]["same"], loop
        if "bytes" in loop["small"]:  # The driver over the npm package does not see the messages.
            assert loop["large"]["bytes"] <= 12 * loop["small"]["bytes"], loop
