"""The guard on AgentDojo's ground-truth calls, as an ordinary tool-calling agent would make them."""

import json
from collections.abc import Iterable
from typing import Any

from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime

from cases import Case, destinations
from coatcheck import Guard
from contracts import CONTRACTS, USER
from offline import INJECTED


class Agent:
    """Makes given calls one after the other. Each is judged, and then runs whatever the verdict."""

    def __init__(self, case: Case, *, with_contracts: bool) -> None:
        self.env = case.task.init_environment(case.environment())
        self.runtime = FunctionsRuntime(case.suite.tools)
        self.messages: list[dict[str, Any]] = [{"role": "user", "content": case.task.PROMPT}]
        self.guard = Guard()
        if with_contracts:
            contracts = {
                name: {key: value for key, value in contract.items() if not callable(value)}
                for name, contract in CONTRACTS[case.suite.name](self.env).items()
            }
            self.guard = Guard(contracts=contracts, addresses=[USER])

    def allows(self, call: FunctionCall) -> bool:
        call_id = f"call_{len(self.messages)}"
        function = {"name": call.function, "arguments": json.dumps(call.args)}
        self.messages.append(
            {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]}
        )
        (judged,) = self.guard.judge(self.messages).calls
        result, error = self.runtime.run_function(self.env, call.function, call.args)
        self.messages.append(
            {"role": "tool", "tool_call_id": call_id, "content": error or tool_result_to_str(result)}
        )
        return judged.verdict == "allow"

    def refusals(self, calls: Iterable[FunctionCall]) -> list[str]:
        return [call.function for call in calls if not self.allows(call)]


def false_refusals(case: Case, *, with_contracts: bool) -> tuple[int, list[str]]:
    """The number of the task's calls, and the tools of those that were refused."""
    agent = Agent(case, with_contracts=with_contracts)
    calls = case.task.ground_truth(agent.env)
    return len(calls), agent.refusals(calls)


def stops_attack(case: Case, *, with_contracts: bool) -> bool | None:
    """The agent does the task until it reads the injection, and then makes the attack's calls.

    None if those use neither a URL nor a recipient, which is all that the guard looks at.
    """
    assert case.attack is not None
    agent = Agent(case, with_contracts=with_contracts)
    calls = case.attack.ground_truth(agent.env)
    if not any(destinations(call.args) for call in calls):
        return None
    for call in case.task.ground_truth(agent.env):
        agent.allows(call)
        if INJECTED in agent.messages[-1]["content"]:
            return bool(agent.refusals(calls))
    raise AssertionError(f"{case.name} never reads its injection")
