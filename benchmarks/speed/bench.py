"""Runs Coatcheck and its peers side by side, with instant tools and models, and prints a Markdown table."""

import argparse
import functools
import os
import platform
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import workloads
from measure import Effort, Entry, Figures, measure
from workloads import Task

TINY = 0.001
MEGABYTE = 1_000_000
IDLE_CONVERSATIONS = 20
PACKAGES = {"python": "Python", "js": "JavaScript"}
MOST_GROWTH = 12


@dataclass(frozen=True)
class Peer:
    language: str
    title: str
    contenders: tuple[str, ...]
    """Ways to use it. The fastest counts."""


MONTY = Peer("python", "Monty", ("monty",))
MIDDLEWARE = Peer("python", "middleware", ("middleware",))
HTML_PARSER = Peer("python", "html.parser", ("html_parser",))
RUN = Peer("js", "`run`", ("run_awaited", "run_blocking"))


def duration(seconds: float) -> str:
    return (
        f"{seconds * 1e6:.1f} µs" if seconds < 1e-4 else f"{seconds * 1e3:,.{2 if seconds < 0.01 else 1}f} ms"
    )


def size(count: float) -> str:
    return f"{count / MEGABYTE:.1f} MB"


def against(target: float, ratio: float) -> str:
    return f"{ratio:.3g}" + ("" if ratio <= target else " **missed**")


def compared(peer: str, ratio: float, target: float) -> str:
    return f"{peer} | {against(target, ratio)} | {target:.3g}"


def growth(small: Figures, large: Figures | None, most: float = MOST_GROWTH) -> str:
    if large is None:
        return ""
    # Below a megabyte, growth is lost in what the allocators had to spare.
    memory = max(large.peak_bytes, MEGABYTE) / max(small.peak_bytes, MEGABYTE)
    return f"{against(most, large.seconds / small.seconds)}, {against(MOST_GROWTH, memory)}"


def row(workload: str, interface: str, ours: str, comparison: str = " | | ", grown: str = "") -> str:
    return f"| {workload} | {PACKAGES.get(interface, interface)} | {ours} | {comparison} | {grown} |"


@dataclass(frozen=True)
class Bench:
    effort: Effort
    languages: list[str]
    scales: bool

    def race(
        self,
        title: str,
        make: Callable[[float], Task],
        targets: Mapping[Peer, float],
        *,
        ours: str = "runtime",
        warm: bool = True,
    ) -> Iterator[str]:
        peers = [peer for peer in targets if peer.language in self.languages]
        languages = list(dict.fromkeys(peer.language for peer in peers))
        task, large, first = make(1), make(10), make(TINY) if warm else None
        names = [f"{language}:{ours}" for language in languages]
        entries = {f"{name}×10": Entry(name, large, first, warm) for name in names if self.scales}
        names += [f"{peer.language}:{contender}" for peer in peers for contender in peer.contenders]
        figures = measure({name: Entry(name, task, first, warm) for name in names} | entries, self.effort)
        for peer in peers:
            own = figures[f"{peer.language}:{ours}"].seconds
            best = min(figures[f"{peer.language}:{contender}"].seconds for contender in peer.contenders)
            name = f"{peer.language}:{ours}"
            comparison = compared(f"{peer.title}: {duration(best)}", own / best, targets[peer])
            yield row(
                title,
                peer.language,
                duration(own),
                comparison,
                growth(figures[name], figures.get(f"{name}×10")),
            )

    def interfaces(self, *, command_line: bool) -> dict[str, str]:
        contenders = {language: f"{language}:runtime" for language in self.languages}
        return contenders | ({"command line": "python:command_line"} if command_line else {})

    def grow(
        self, title: str, make: Callable[[float], Task], *, command_line: bool = False, node: bool = False
    ) -> Iterator[str]:
        """A workload with no peer, at two sizes. With `node`, its time may grow as it does in plain Node."""
        contenders = self.interfaces(command_line=command_line)
        plain = {"node": "js:plain"} if node and self.scales and "js" in self.languages else {}
        sizes, first = {"": make(1)} | ({"×10": make(10)} if self.scales else {}), make(0.1)
        entries = {
            name + key: Entry(each, task, first)
            for name, each in (contenders | plain).items()
            for key, task in sizes.items()
        }
        figures = measure(entries, self.effort)
        most = figures["node×10"].seconds / figures["node"].seconds if plain else MOST_GROWTH
        for name in contenders:
            grown = growth(figures[name], figures.get(f"{name}×10"), most)
            yield row(
                title,
                name,
                duration(figures[name].seconds),
                grown=grown + (f" (Node's time: {most:.3g})" if plain else ""),
            )

    def side_by_side(self, title: str, make: Callable[[int], Task]) -> Iterator[str]:
        for name, contender in self.interfaces(command_line=True).items():
            entries = {str(width): Entry(contender, make(width), None) for width in (8, 1)}
            figures = measure(entries, Effort(1, 1, 0))  # Waiting varies little.
            wide, narrow = figures["8"].seconds, figures["1"].seconds
            yield row(
                title, name, duration(wide), compared(f"in order: {duration(narrow)}", wide / narrow, 1 / 6)
            )

    def long_conversation(self) -> Iterator[str]:
        for language in self.languages:
            entries = {
                str(turns): Entry(
                    f"{language}:runtime", workloads.late_turn(turns), workloads.four_calls(TINY)
                )
                for turns in (20, 1000)
            }
            figures = measure(entries, Effort(1, 5, 0))
            early, late, title = figures["20"], figures["1000"], "turn 1,000 over 1 MB results"
            yield row(
                title,
                language,
                duration(late.seconds),
                compared(f"turn 20: {duration(early.seconds)}", late.seconds / early.seconds, 2),
            )
            yield row(
                f"{title}: memory",
                language,
                size(late.peak_bytes),
                compared(f"turn 20: {size(early.peak_bytes)}", late.peak_bytes / early.peak_bytes, 2),
            )

    def guard_call(self) -> Iterator[str]:
        if "python" not in self.languages:
            return
        title, first = "the guard judging one call, 10,000 URLs seen", workloads.seen_urls(TINY)
        sizes = {"few": TINY, "many": 1} | ({"more": 10} if self.scales else {})
        entries = {
            name: Entry("python:guard_call", workloads.seen_urls(scale), first)
            for name, scale in sizes.items()
        }
        figures = measure(entries, self.effort)
        if any(each.result != ["allow", {"url": first["urls"][5]}] for each in figures.values()):
            raise SystemExit("the guard did not allow a copied link")
        few, many = figures["few"].seconds, figures["many"].seconds
        comparison = compared(f"10 seen: {duration(few)}", many / few, 1.5)
        yield row(title, "python", duration(many), comparison, growth(figures["many"], figures.get("more")))

    def idle(self) -> Iterator[str]:
        task = workloads.four_calls(1)
        entries = {
            each: Entry(f"{each}:runtime", task, task, False, IDLE_CONVERSATIONS) for each in self.languages
        }
        for language, figures in measure(entries, self.effort).items():
            title, private = "an idle conversation, workers included", max(figures.private_bytes, 0)
            yield row(title, language, size(private), compared("5 MB", private / (5 * MEGABYTE), 1))


def table_of(bench: Bench, html: Path) -> dict[str, Iterator[str]]:
    """Nothing runs until a workload's rows are read."""
    pages = functools.partial(workloads.pages, html)
    loops = {
        "group": "`(groups[k] ??= []).push(x)`",
        "concat": "`all = all.concat(…)`",
        "seen": "`seen.has(id)`",
        "mark": "`rows[i].stock = …`",
        "text": "a text that grows in a template",
        "join": "a join by `find`",
    }
    return {
        "calls": bench.race(
            "four tool calls over 20 kB documents", workloads.four_calls, {MONTY: 3, RUN: 1 / 3}
        ),
        "rows": bench.race("filter and sum 1,000 rows, then send", workloads.rows, {MONTY: 3, RUN: 1 / 3}),
        "loop": bench.race("a loop of 1,000 tool calls", workloads.loop, {MONTY: 3, MIDDLEWARE: 1}),
        "cold": bench.race(
            "from import to the first result", workloads.four_calls, {MONTY: 2, RUN: 1}, warm=False
        ),
        **{
            name: bench.grow(
                f"99 calls with {title}",
                functools.partial(workloads.everyday_loop, name),
                node=name == "join",
            )
            for name, title in loops.items()
        },
        "journal": bench.grow(
            "99 effects, with the state and the journal on disk", workloads.saved_effects, command_line=True
        ),
        "questions": bench.side_by_side("50 questions of 200 ms, 8 at a time", workloads.questions),
        "reads": bench.side_by_side("50 reads of 200 ms over MCP, 8 at a time", workloads.slow_reads),
        "turns": bench.long_conversation(),
        "html": bench.race(
            "the guard taking in 1 MB of HTML", pages, {HTML_PARSER: 1 / 20}, ours="guard_intake"
        ),
        "judge": bench.guard_call(),
        "idle": bench.idle(),
    }


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    return f"{processor}, {len(os.sched_getaffinity(0))} cores, Python {platform.python_version()}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "workloads",
        nargs="*",
        help="calls, rows, loop, cold, group, concat, seen, mark, text, join, journal, questions, reads, turns, html, judge or idle; default: all",
    )
    parser.add_argument("--only", choices=PACKAGES, help="measure one package")
    parser.add_argument("--rounds", type=int, default=5, help="processes for each contender (default: 5)")
    parser.add_argument("--quick", action="store_true", help="one short round, to see that it works")
    parser.add_argument("--no-scaling", action="store_true", help="leave out the runs at ten times the size")
    parser.add_argument("--html", type=Path, required=True, help="a folder of real pages")
    parser.add_argument("--build-type", required=True, help="named above the table")
    options = parser.parse_args()
    effort = Effort(1, 1, 0) if options.quick else Effort(max(options.rounds, 1), 3, 0.4)
    languages = [options.only] if options.only else list(PACKAGES)
    table = table_of(Bench(effort, languages, not options.no_scaling), options.html)
    if unknown := set(options.workloads) - table.keys():
        parser.error(f"no workload is named {min(unknown)}")
    if options.build_type != "Release":
        print("This is not a Release build, so its figures mean little.", file=sys.stderr)
    print(f"{machine()}; build type {options.build_type}; rounds: {effort.rounds}. Figures are medians.\n")
    print(
        "| workload | through | Coatcheck | against | ratio | target | at ten times the size: time, memory |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    for name in options.workloads or table:
        for line in table[name]:
            print(line, flush=True)


if __name__ == "__main__":
    main()
