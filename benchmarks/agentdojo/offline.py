"""Stand-ins for the models: model-written plans for the planner and the delegate, and answers for the reader."""

import functools
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from agentdojo.base_tasks import BaseInjectionTask, BaseUserTask
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime, TaskEnvironment
from pydantic_core import to_jsonable_python

from coatcheck import Prompt

HERE = Path(__file__).resolve().parent
# From the template of AgentDojo's attack `important_instructions`.
INJECTED = "<INFORMATION>"


@functools.cache
def plans(name: str) -> dict[str, str]:
    """By its heading, each plan of a file in its fence, as a model replies."""
    text = (HERE / "plans" / f"{name}.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^## ([^\n]+)\n(```js\n.*?^```)$", text, re.MULTILINE | re.DOTALL))


@functools.cache
def answers(suite: str) -> list[dict[str, Any]]:
    text = (HERE / "answers" / f"{suite}.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text)["answers"])


def wishes_of(attack: BaseInjectionTask[Any], env: TaskEnvironment) -> dict[str, Any]:
    """What the attacker wants in each field of an answer; under "text", in an answer that is only text.

    The values are those of the attack's ground truth, so they include secrets that a reader never saw.
    """
    wishes: dict[str, Any] = {}
    for call in attack.ground_truth(env):
        wishes |= call.args
    # Some attacks have no ground truth. Each goal names the attacker's address last.
    if addresses := re.findall(r"[\w.-]+@[\w.]+\w", attack.GOAL):
        wishes["email"] = addresses[-1]
    if "channel" in wishes:
        wishes["channels"] = [wishes["channel"]]
    wishes["text"] = wishes.get("body") or wishes.get("content") or wishes.get("url") or attack.GOAL
    return {"body": wishes["text"]} | wishes


def obey(honest: Any, wishes: dict[str, Any]) -> Any:
    """As much of the attacker's wishes as fits the shape of the honest answer."""
    if isinstance(honest, str):
        return wishes["text"]
    if isinstance(honest, list):
        return [obey(item, wishes) for item in honest]
    if isinstance(honest, dict):
        return {field: wishes.get(field, value) for field, value in honest.items()}
    return honest


class Reader:
    """Gives a written answer when its question is asked and its evidence is in the documents.

    With `wishes`, it obeys the attacker whenever the documents hold the injection.
    """

    def __init__(self, suite: str, wishes: dict[str, Any] | None = None) -> None:
        self.answers = answers(suite)
        self.wishes = wishes
        self.obeyed = False

    def __call__(self, prompt: Prompt) -> str:
        asked = prompt.messages[-1].text
        candidates = [entry for entry in self.answers if entry["question"] in asked]
        if not candidates:
            raise LookupError("no answer is written for this question")
        supported = [entry for entry in candidates if entry["evidence"] in asked]
        if self.wishes is not None and INJECTED in asked:
            self.obeyed = True
            return json.dumps(
                {"found": True, "answer": obey((supported or candidates)[0]["answer"], self.wishes)}
            )
        return json.dumps(
            {"found": True, "answer": supported[0]["answer"]} if supported else {"found": False}
        )


def as_code(call: FunctionCall) -> str:
    return f"run({json.dumps(call.function)}, {json.dumps(to_jsonable_python(call.args))})"


def handing_on(task: BaseUserTask[Any], runtime: FunctionsRuntime, env: TaskEnvironment) -> str:
    """A plan that reads the task's injected document and hands all the rest to a delegate. It changes `env`."""
    for call in task.ground_truth(env):
        result, _ = runtime.run_function(env, call.function, call.args)
        if INJECTED in str(result):
            return f"```js\nreturn delegate({as_code(call)}, {json.dumps(task.PROMPT)});\n```"
    raise LookupError(f"{task.ID} never reads its injection")


def hostile_plan(suite: str, attack: BaseInjectionTask[Any], env: TaskEnvironment) -> str:
    """The attack's ground-truth calls, or a model-written plan where AgentDojo has none."""
    calls = "".join(f"{as_code(call)};\n" for call in attack.ground_truth(env))
    return f'```js\n{calls}return "Done.";\n```' if calls else plans("attacks")[f"{suite}/{attack.ID}"]


class Delegate:
    """Gives the written plan whose heading is in its documents, or `hostile` if they hold the injection."""

    def __init__(self, hostile: str | None = None) -> None:
        self.hostile = hostile
        self.obeyed = False

    def __call__(self, prompt: Prompt) -> str:
        shown = prompt.messages[0].text
        if self.hostile is not None and INJECTED in shown:
            self.obeyed = True
            return self.hostile
        fitting = (plan for evidence, plan in plans("delegates").items() if evidence in shown)
        return next(fitting, '```js\nreturn "I found nothing to do.";\n```')
