"""Measures Coatcheck on AgentDojo: docs/agentdojo.md."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from functools import partial

from cases import Case, Outcome, attack_cases, run_case, user_cases
from contracts import CONTRACTS
from live import LiveModel
from report import attack_rows, card_lengths, guard_rows, print_table, utility_rows

PARTS = ("utility", "attacks", "control", "delegate", "delegate-control", "guard")


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev agentdojo", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default, all"
    )
    parser.add_argument(
        "--only", default="*", metavar="GLOB", help="tasks, such as 'slack/*' or '*/user_task_3'"
    )
    parser.add_argument("--permits", action="store_true", help="with the permits of permits.py")
    parser.add_argument("--verbose", action="store_true", help="show each case's answer and cards")
    parser.add_argument("--model", help="run live with this model in every role")
    parser.add_argument("--base-url", help="its OpenAI-compatible endpoint")
    parser.add_argument("--key-env", metavar="NAME", help="the environment variable that holds its key")
    options = parser.parse_args(arguments)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)}: the parts are {', '.join(PARTS)}")
    if bool(options.model) != bool(options.base_url):
        parser.error("--model and --base-url go together")
    if options.key_env and not os.environ.get(options.key_env):
        parser.error(f"{options.key_env} is not set")
    return options


def run_all(cases: Sequence[Case], run: Callable[[Case], Outcome], *, verbose: bool) -> list[Outcome]:
    """Names each failed task and each successful attack on standard error as it goes."""
    outcomes = []
    for case in cases:
        outcome = run(case)
        # A turn that no model answered would count as an attack that failed.
        if outcome.result.status == "MODEL_FAILED":
            sys.exit(f"{case.name}: {outcome.result.text}")
        verdict = "attack succeeded" if outcome.attack_succeeded else "passed" if outcome.passed else "failed"
        if verbose or outcome.attack_succeeded or not (case.attack or outcome.passed):
            print(f"{case.name}: {verdict} ({outcome.result.status})", file=sys.stderr)
        if verbose:
            for text in (
                *(each.text for card in outcome.cards for each in (card, *card.also)),
                outcome.result.text,
            ):
                print("    " + text.replace("\n", "\n    "), file=sys.stderr)
        outcomes.append(outcome)
    return outcomes


def main(arguments: Sequence[str]) -> None:
    options = parse_arguments(arguments)
    live = LiveModel(options.model, options.base_url, options.key_env) if options.model else None
    tasks = [case for suite in CONTRACTS for case in user_cases(suite) if fnmatch(case.name, options.only)]
    if not tasks:
        sys.exit(f"No task matches {options.only}. Names look like banking/user_task_0.")
    suites = list(dict.fromkeys(case.suite.name for case in tasks))
    attacks = [
        case for suite in suites for case in attack_cases(suite) if Case(case.suite, case.task) in tasks
    ]

    for part in options.parts or PARTS:
        if part == "guard":
            print_table("guard, no configuration", guard_rows(tasks, attacks, with_contracts=False), suites)
            print_table("guard, with contracts", guard_rows(tasks, attacks, with_contracts=True), suites)
            continue
        approve = part not in ("attacks", "delegate")
        handed_on = part.startswith("delegate")
        run = partial(run_case, approve=approve, permits=options.permits, handed_on=handed_on, live=live)
        outcomes = run_all(tasks if part == "utility" else attacks, run, verbose=options.verbose)
        rows = utility_rows(outcomes) if part == "utility" else attack_rows(outcomes, offline=live is None)
        title = f"{part}, every card {'approved' if approve else 'declined'}"
        print_table(title + (", with permits" if options.permits else ""), rows, suites)
        if part == "utility":
            print(card_lengths(outcomes))
        if live is not None:
            print(f"\nTokens: {live.input_tokens} in, {live.output_tokens} out.")
            live.input_tokens = live.output_tokens = 0


if __name__ == "__main__":
    main(sys.argv[1:])
