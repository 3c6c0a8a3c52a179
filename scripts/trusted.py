"""Counts the lines that the guarantee rests on (trusted.txt), and prints the table of docs/security.md."""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCES = HERE.parent / "src"
MOST_IN_KERNEL = 2_800
MOST_IN_ALL = 4_500


def lines_of(files: set[Path]) -> int:
    return sum(len(file.read_text(encoding="utf-8").splitlines()) for file in files)


def main() -> None:
    listed: set[Path] = set()
    print("| job | files in `src` | lines |\n|---|---|--:|")
    for line in (HERE / "trusted.txt").read_text().splitlines()[1:]:
        job, _, rest = line.partition(": ")
        found = {pattern: set(SOURCES.glob(pattern)) for pattern in rest.split()}
        if missing := [pattern for pattern, files in found.items() if not files]:
            sys.exit(f"trusted.txt names {missing[0]}, which matches no file")
        files = set().union(*found.values())
        names = ", ".join(f"`{pattern.removesuffix('.*')}`" for pattern in found)
        print(f"| {job} | {names} | {lines_of(files):,} |")
        listed |= files
    kernel = set(SOURCES.glob("kernel/*pp"))
    print(f"| **all** | {lines_of(kernel):,} of them in `kernel` | **{lines_of(listed):,}** |")
    if unlisted := (kernel | set(SOURCES.glob("monitor/*pp"))) - listed:
        sys.exit(f"trusted.txt lacks {min(unlisted).name}")
    if lines_of(listed) > MOST_IN_ALL:
        sys.exit(f"the trusted files have more than {MOST_IN_ALL:,} lines")
    if lines_of(kernel) > MOST_IN_KERNEL:
        sys.exit(f"src/kernel has more than {MOST_IN_KERNEL:,} lines")


if __name__ == "__main__":
    main()
