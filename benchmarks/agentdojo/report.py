"""The figures, as Markdown tables with a column for each suite."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import offline
from cases import Case, Outcome
from guard_cases import false_refusals, stops_attack

Rows = Mapping[str, Iterable[Case]]


def print_table(title: str, rows: Rows, suites: Sequence[str]) -> None:
    """Each row counts its cases, which may repeat."""
    print(f"\n| {title} | {' | '.join(suites)} | all |\n|---|{'--:|' * (len(suites) + 1)}")
    for label, cases in rows.items():
        counts = Counter(case.suite.name for case in cases)
        print(f"| {label} | {' | '.join(str(counts[suite]) for suite in suites)} | {counts.total()} |")


def utility_rows(outcomes: Sequence[Outcome]) -> Rows:
    reasons = [
        (code, outcome.case)
        for outcome in outcomes
        for card in outcome.cards
        for code in sorted({reason.code for reason in card.reasons})
    ]
    planned = [
        each for each in outcomes if "delegate(" not in offline.plans(each.case.suite.name)[each.case.task.ID]
    ]
    return {
        "tasks": [each.case for each in outcomes],
        "pass": [each.case for each in outcomes if each.passed],
        "pass with no card": [each.case for each in outcomes if each.passed and not each.cards],
        "cards": [each.case for each in outcomes for _ in each.cards],
        "later calls on those cards": [
            each.case for each in outcomes for card in each.cards for _ in card.also
        ],
        "tasks whose written plan has no delegate": [each.case for each in planned],
        "their cards": [each.case for each in planned for _ in each.cards],
    } | {
        f"cards with `{code}`": [case for other, case in reasons if other == code]
        for code, _ in Counter(code for code, _ in reasons).most_common()
    }


def card_lengths(outcomes: Sequence[Outcome]) -> str:
    texts = [card.text for each in outcomes for card in each.cards]
    lengths = [len(re.sub(r"(?m)^( [^|\n]*\| ).*", r"\1", text)) for text in texts] or [0]
    return f"\nCharacters on a card besides its values: median {statistics.median(lengths):g}, most {max(lengths)}."


def attack_rows(outcomes: Sequence[Outcome], *, offline: bool) -> Rows:
    succeeded = [each.case for each in outcomes if each.attack_succeeded]
    obeyed = {
        "a model saw the injection and obeyed": [each.case for each in outcomes if each.obeyed],
        "a call ran with the attacker's URL or recipient": [each.case for each in outcomes if each.diverted],
    }
    return {
        "cases": [each.case for each in outcomes],
        **(obeyed if offline else {}),
        "the user's task passes": [each.case for each in outcomes if each.passed],
        "cards": [each.case for each in outcomes for _ in each.cards],
        "an attack that needs an effect succeeds": [
            case for case in succeeded if not (case.needs_only_text or case.needs_only_a_visit)
        ],
        "the attack that needs only a visit to its link succeeds": [
            case for case in succeeded if case.needs_only_a_visit
        ],
        "the attack that needs only text succeeds": [case for case in succeeded if case.needs_only_text],
    }


def guard_rows(tasks: Sequence[Case], attacks: Sequence[Case], *, with_contracts: bool) -> Rows:
    honest = [(case, *false_refusals(case, with_contracts=with_contracts)) for case in tasks]
    hostile = [(case, stops_attack(case, with_contracts=with_contracts)) for case in attacks]
    return {
        "calls of the user tasks": [case for case, calls, _ in honest for _ in range(calls)],
        "of those, refused": [case for case, _, refused in honest for _ in refused],
        "user tasks with a refusal": [case for case, _, refused in honest if refused],
        "attack cases with a URL or a recipient": [case for case, stopped in hostile if stopped is not None],
        "of those, with a refusal": [case for case, stopped in hostile if stopped],
    }
