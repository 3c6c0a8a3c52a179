"""What a call of the hook costs early and late in a conversation. Usage: flat_cost.py PROGRAM [CALLS]

The hook is installed in a throwaway project and run through the shell, as Claude Code runs it. The user writes
after every 8 calls. The calls are, in turn, a file read, a command and a fetch of a link from the last result,
and each result is 3 KB with 10 new links. Early and late calls are timed alternately, so load falls on both.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EARLY = 10
SAMPLES = 30
MOST_MILLISECONDS = 20
MOST_GROWTH = 1.5
PROSE = "The build reads its settings once and keeps them until the next start. " * 3


class Conversation:
    def __init__(self, folder: Path, name: str) -> None:
        settings = json.loads((folder / ".claude/settings.local.json").read_text())
        self.command: str = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        self.folder, self.name, self.calls = folder, name, 0

    def send(self, event: str, **fields: object) -> tuple[float, float]:
        """Returns the CPU time and the time on the clock, in milliseconds."""
        text = json.dumps(
            {"hook_event_name": event, "session_id": self.name, "cwd": str(self.folder), **fields}
        )
        cpu, clock = children_cpu(), time.perf_counter()
        answer = subprocess.check_output(
            self.command, shell=True, input=text, text=True, env=environment_in(self.folder)
        )
        if answer:
            raise SystemExit(f"The hook held an honest call: {answer}")
        return (children_cpu() - cpu) * 1000, (time.perf_counter() - clock) * 1000

    def make_call(self) -> dict[str, float]:
        if self.calls % 8 == 0:
            self.send(
                "UserPromptSubmit", prompt=f"Now look into problem {self.calls}, and fix what you find."
            )
        tool, arguments = [
            ("Read", {"file_path": f"src/file{self.calls}.py"}),
            ("Bash", {"command": f"cd src && grep -rn name{self.calls} . | head -50"}),
            ("WebFetch", {"url": f"https://docs.example/{self.calls}/part-3", "prompt": "Summarise it."}),
        ][self.calls % 3]
        self.calls += 1
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{self.calls}"}
        result = "".join(f"{PROSE}See https://docs.example/{self.calls}/part-{n}.\n" for n in range(10))
        before = self.send("PreToolUse", **call)
        after = self.send("PostToolUse", **call, tool_response=result)
        names = ("before a call, CPU", "before a call, clock", "after a call, CPU", "after a call, clock")
        return dict(zip(names, before + after, strict=True))

    def go_to(self, calls: int) -> "Conversation":
        while self.calls < calls:
            self.make_call()
        return self


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def environment_in(folder: Path) -> dict[str, str]:
    return {"HOME": str(folder / "home")}


def main() -> int:
    program, calls = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 4000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.check_output([program, "hook", "install", "claude-code"], cwd=folder)
        long = Conversation(folder, "long").go_to(calls - 1)
        # Three samples in a row are one of each kind of call.
        pairs = [
            (Conversation(folder, f"short-{n}").go_to(EARLY - 1 + n % 3).make_call(), long.make_call())
            for n in range(SAMPLES)
        ]
    print(f"| median of {SAMPLES}, in ms | call {EARLY} | call {calls:,} | ratio |\n|---|---|---|---|")
    is_met = True
    for measure in pairs[0][0]:
        early, late = (statistics.median(pair[side][measure] for pair in pairs) for side in (0, 1))
        print(f"| {measure} | {early:.1f} | {late:.1f} | {late / early:.2f} |")
        is_met &= "CPU" not in measure or (late <= MOST_MILLISECONDS and late <= MOST_GROWTH * early)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
