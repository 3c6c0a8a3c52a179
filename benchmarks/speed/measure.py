"""Runs contenders, each time in a new process, and reads their memory from /proc.

A contender reads a job, one line of JSON. It runs the tiny task `first`, if there is one, and says
"ready". It then opens `copies` of `task` and runs each once, which gives the result and the cold time.
If there are `repeats`, it warms up for `seconds`, and times at least that many runs for as long again.
It reports `{"times", "result"}`. After each line that it writes, it waits for an empty one.
"""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workloads import Task

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Entry:
    """A contender, as "python:NAME" or "js:NAME", with its work."""

    contender: str
    task: Task
    first: Task | None
    warm: bool = True
    copies: int = 1


@dataclass(frozen=True)
class Figures:
    seconds: float
    peak_bytes: float
    """How far the peak resident memory of the process and its children rose above that at "ready"."""
    private_bytes: float
    """How much private memory they gained for each copy."""
    result: Any


@dataclass(frozen=True)
class Effort:
    rounds: int
    repeats: int
    seconds: float


def family(root: int) -> list[int]:
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
    members = [root]
    for member in members:
        members += [child for child, parent in parents.items() if parent == member]
    return members


def memory(processes: list[int], file: str, *fields: str) -> int:
    lines = [line for each in processes for line in Path(f"/proc/{each}/{file}").read_text().splitlines()]
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(fields))


def private_memory(processes: list[int]) -> int:
    return memory(processes, "smaps_rollup", "Private_Clean:", "Private_Dirty:")


def run_once(entry: Entry, effort: Effort) -> Figures:
    language, name = entry.contender.split(":")
    node = ["node", "--expose-gc", "--no-warnings", str(HERE / "contender.ts")]
    command = [*(node if language == "js" else [sys.executable, str(HERE / "contender.py")]), name]
    job = {"first": entry.first, "task": entry.task, "copies": entry.copies, "seconds": effort.seconds}
    job["repeats"] = effort.repeats if entry.warm else 0
    environment = os.environ | {"OTEL_SDK_DISABLED": "true", "PYTHONWARNINGS": "ignore"}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as child:

        def exchange(line: str) -> Any:
            print(line, file=child.stdin, flush=True)
            reply = child.stdout.readline() if child.stdout else ""
            if not reply:
                raise SystemExit(f"{entry.contender} failed")
            return json.loads(reply)

        exchange(json.dumps(job))
        processes = family(child.pid)
        for process in processes:
            Path(f"/proc/{process}/clear_refs").write_text("5")  # Resets the peak.
        resident, private = memory(processes, "status", "VmRSS:"), private_memory(processes)
        report = exchange("")
        processes = family(child.pid)
        return Figures(
            seconds=statistics.median(report["times"]),
            peak_bytes=memory(processes, "status", "VmHWM:") - resident,
            private_bytes=(private_memory(processes) - private) / entry.copies,
            result=report["result"],
        )


def measure(entries: Mapping[str, Entry], effort: Effort) -> dict[str, Figures]:
    """The medians over rounds. Every round runs every entry, each round in the opposite order."""
    runs: dict[str, list[Figures]] = {name: [] for name in entries}
    order = list(entries)
    for _ in range(effort.rounds):
        for name in order:
            runs[name].append(run_once(entries[name], effort))
        order.reverse()
    expected: dict[int, tuple[str, Any]] = {}
    for name, figures in runs.items():
        other, result = expected.setdefault(id(entries[name].task), (name, figures[0].result))
        if any(each.result != result for each in figures):
            raise SystemExit(f"{name} and {other} give different results")
    return {
        name: Figures(
            seconds=statistics.median(each.seconds for each in figures),
            peak_bytes=statistics.median(each.peak_bytes for each in figures),
            private_bytes=statistics.median(each.private_bytes for each in figures),
            result=figures[0].result,
        )
        for name, figures in runs.items()
    }
