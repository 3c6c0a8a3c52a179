"""Shows that the core's tests have teeth. Usage: mutate.py [WORD...]

In a copy of the tree, removes each join, each growth of the context and each reason in turn
(tests/core/mutations.txt, or its lines that hold a WORD), and reports which tests notice.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The quicker comes first.
SUITES = {"an example": "--test-case-exclude=guarantee*", "the two-run test": "--test-case=guarantee*"}


def mutations() -> Iterator[tuple[str, str, str]]:
    file = ""
    for line in (ROOT / "tests/core/mutations.txt").read_text().splitlines():
        if line.startswith("  "):
            old, new = (part.strip().replace("\\n", "\n") for part in line.split(" =>"))
            yield file, old, new
        elif line and not line.startswith("#"):
            file = line


def first_to_fail(copy: Path) -> str:
    built = subprocess.run(
        [copy / "dev", "build", "test_core"],
        capture_output=True,
        text=True,
        env=os.environ | {"BUILD_TYPE": "None"},
    )
    if built.returncode != 0:
        sys.exit(built.stderr)
    for name, selection in SUITES.items():
        command = [str(copy / "build/bin/test_core"), selection, "--abort-after=1"]
        if subprocess.run(command, capture_output=True).returncode != 0:
            return name
    return "nothing"


def main() -> int:
    words = sys.argv[1:] or [""]
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        subprocess.run(["git", "checkout-index", "--all", f"--prefix={copy}/"], cwd=ROOT, check=True)
        if first_to_fail(copy) != "nothing":
            sys.exit("The tests fail as they are.")
        for file, old, new in mutations():
            if not any(word in f"{file} {old}" for word in words):
                continue
            path = copy / "src" / file
            source = path.read_text()
            if source.count(old) != 1:
                sys.exit(f"{file} has {old!r} {source.count(old)} times")
            path.write_text(source.replace(old, new))
            caught_by = first_to_fail(copy)
            path.write_text(source)
            tally[caught_by] += 1
            print(f"caught by {caught_by:16}  {file}: {old!r} => {new!r}", flush=True)
    print(dict(tally))
    return 1 if tally["nothing"] else 0


if __name__ == "__main__":
    sys.exit(main())
