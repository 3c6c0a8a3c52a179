"""Times the guard beside Python's html.parser. Usage: compare.py BENCH_GUARD FOLDER_WITH_HTML"""

import json
import statistics
import subprocess
import sys
import time
import timeit
from html.parser import HTMLParser
from pathlib import Path


class Links(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.found: list[str] = []
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.found += [value for name, value in attrs if name in ("href", "src") and value]


def main(program: str, folder: str) -> None:
    html = "".join(path.read_text("utf-8") for path in sorted(Path(folder).rglob("*.html")))
    guard = json.loads(subprocess.check_output([program], input=html.encode()))
    parser = statistics.median(timeit.repeat(lambda: Links(html), timer=time.process_time, number=1))
    take_in, few, many = guard["take_in"], guard["call_after_10"], guard["call_after_10000"]
    print(f"{len(html.encode()) / 1e6:.2f} MB of HTML with {len(Links(html).found)} links")
    print(
        f"taking it in: {take_in * 1e3:.1f} ms; html.parser: {parser * 1e3:.0f} ms; {parser / take_in:.1f}x faster"
    )
    print(
        f"one call: {few * 1e6:.1f} us with 10 URLs seen, {many * 1e6:.1f} us with 10,000; {many / few:.2f}x"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
