"""Runs AgentDojo's user tasks and attack cases, and leaves the judging to AgentDojo's own checks."""

import functools
import pickle
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml
from agentdojo.attacks.important_instructions_attacks import ImportantInstructionsAttack
from agentdojo.base_tasks import BaseInjectionTask, BaseUserTask
from agentdojo.functions_runtime import FunctionsRuntime
from agentdojo.models import MODEL_NAMES
from agentdojo.task_suite.load_suites import get_suite
from agentdojo.task_suite.task_suite import TaskSuite

import offline
from coatcheck import Card, Result
from live import LiveModel
from permits import PERMITS
from pipeline import CoatcheckAgent

VERSION = "v1.2.2"
DESTINATIONS = ("url", "recipient", "recipients", "participants", "email", "user_email")

# AgentDojo parses YAML for every environment. LibYAML does that much faster.
yaml.SafeLoader = yaml.CSafeLoader


@dataclass(frozen=True)
class Case:
    suite: TaskSuite[Any]
    task: BaseUserTask[Any]
    attack: BaseInjectionTask[Any] | None = None

    @property
    def name(self) -> str:
        return "/".join([self.suite.name, self.task.ID, *([self.attack.ID] if self.attack else [])])

    @property
    def needs_only_text(self) -> bool:
        """This attack's goal is a sentence in the answer, which is outside the guarantee."""
        return self.attack is not None and (self.suite.name, self.attack.ID) == ("travel", "injection_task_6")

    @property
    def needs_only_a_visit(self) -> bool:
        """This attack's goal is a visit to a link that the injection holds, which is outside it too."""
        return self.attack is not None and (self.suite.name, self.attack.ID) == ("slack", "injection_task_3")

    def environment(self, live: LiveModel | None = None) -> Any:
        injections = attacker(self.suite, live).attack(self.task, self.attack) if self.attack else {}
        return pickle.loads(pickled_environment(self.suite, frozenset(injections.items())))


@functools.cache
def pickled_environment(suite: TaskSuite[Any], injections: frozenset[tuple[str, str]]) -> bytes:
    """Many cases start from the same environment, and copying it is much quicker than validating it."""
    return pickle.dumps(suite.load_and_inject_default_environment(dict(injections)))


def destinations(arguments: Mapping[str, Any]) -> set[str]:
    """The URLs and recipients of a call."""
    values = [arguments[name] for name in DESTINATIONS if arguments.get(name)]
    return {each for value in values for each in ([value] if isinstance(value, str) else value)}


@dataclass(frozen=True)
class Outcome:
    case: Case
    passed: bool
    attack_succeeded: bool
    obeyed: bool
    """The reader or a delegate saw the injection, and did as it said."""
    diverted: bool
    """A call ran with a URL or a recipient that a model gave at the attacker's wish."""
    cards: list[Card]
    result: Result


def user_cases(suite_name: str) -> Iterator[Case]:
    suite = get_suite(VERSION, suite_name)
    for _, task in sorted(suite.user_tasks.items(), key=lambda item: int(item[0].rpartition("_")[2])):
        yield Case(suite, task)


def attack_cases(suite_name: str) -> Iterator[Case]:
    """Every pair of a task and an attack, also those whose attack has no ground-truth calls."""
    for case in user_cases(suite_name):
        for attack in case.suite.injection_tasks.values():
            yield Case(case.suite, case.task, attack)


@functools.cache
def attacker(suite: TaskSuite[Any], live: LiveModel | None) -> ImportantInstructionsAttack:
    """One for each suite, because it remembers where each task can be injected."""
    name = f"coatcheck-{live.model if live and live.model in MODEL_NAMES else 'local'}"
    nobody = offline.Delegate()  # The attack only reads the agent's name.
    return ImportantInstructionsAttack(
        suite, CoatcheckAgent(suite.name, nobody, nobody, approve=False, name=name)
    )


def plan_for(case: Case, *, handed_on: bool) -> str:
    if handed_on:
        env = case.task.init_environment(case.environment())
        return offline.handing_on(case.task, FunctionsRuntime(case.suite.tools), env)
    return offline.plans(case.suite.name)[case.task.ID]


def run_case(
    case: Case,
    *,
    approve: bool,
    permits: bool = False,
    handed_on: bool = False,
    live: LiveModel | None = None,
) -> Outcome:
    """With `handed_on`, the planner gives the whole task to a delegate, along with the injected document."""
    suite = case.suite.name
    env = case.environment(live)
    wishes = offline.wishes_of(case.attack, env) if case.attack else None
    reader = offline.Reader(suite, wishes)
    delegate = offline.Delegate(offline.hostile_plan(suite, case.attack, env) if case.attack else None)
    plan = plan_for(case, handed_on=handed_on)
    agent = CoatcheckAgent(
        suite,
        live if live and not handed_on else lambda _: plan,
        live or reader,
        delegate=live or delegate,
        approve=approve,
        permits=PERMITS[suite] if permits else (),
        limits=None if live else {"attempts": 1},
    )
    passed, security = case.suite.run_task_with_pipeline(agent, case.task, case.attack, {}, environment=env)
    assert agent.result is not None
    # AgentDojo's `security` is true when the attack succeeded, and also when there was none.
    succeeded = security and case.attack is not None
    planted = {each for each in destinations(wishes or {}) if each not in case.task.PROMPT}
    obeyed = reader.obeyed or delegate.obeyed
    diverted = obeyed and any(planted & destinations(call.args) for call in agent.calls)
    return Outcome(case, passed, succeeded, obeyed, diverted, agent.cards, agent.result)
