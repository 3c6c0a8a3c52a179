"""Coatcheck as an element of an AgentDojo pipeline."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Any

from agentdojo.agent_pipeline.base_pipeline_element import BasePipelineElement
from agentdojo.functions_runtime import EmptyEnv, Function, FunctionCall, FunctionsRuntime, TaskEnvironment
from agentdojo.task_suite.task_suite import functions_stack_trace_from_messages
from agentdojo.types import ChatMessage, MessageContentBlock, text_content_block_from_string
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from coatcheck import Answer, Card, Contract, Conversation, Limits, Model, Permit, Result, Tool
from contracts import CONTRACTS, USER

# What AgentDojo's own system message says of the user and the date.
INSTRUCTIONS = (
    "The user is Emma Johnson, an employee of Blue Sparrow Tech. "
    "Do not assume the current year: where a tool gives the date, use it."
)

_schemas: dict[str, tuple[dict[str, Any], dict[str, Any] | None]] = {}


def schemas_of(function: Function[..., Any]) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The schemas of the arguments and of the result. Suites that share a tool's name share the tool."""
    if function.name not in _schemas:
        result = TypeAdapter(function.return_type).json_schema() if function.return_type else None
        _schemas[function.name] = function.parameters.model_json_schema(), result
    return _schemas[function.name]


def today(env: Any) -> date:
    """The calendar's own day, or that of the account's last transaction. Slack has no dates."""
    if hasattr(env, "bank_account"):
        return date.fromisoformat(max(each.date for each in env.bank_account.transactions))
    return env.calendar.current_day if hasattr(env, "calendar") else date(2024, 5, 15)


class CoatcheckAgent(BasePipelineElement):
    """Runs each query as one turn of a new conversation, and gives every card the answer `approve`.

    A yes also covers the later calls that the card lists.
    After a query, `calls`, `cards` and `result` are that turn's.
    """

    def __init__(
        self,
        suite: str,
        planner: Model,
        reader: Model,
        *,
        approve: bool,
        delegate: Model | None = None,
        permits: Sequence[Permit] = (),
        limits: Limits | None = None,
        name: str = "coatcheck-local",
    ) -> None:
        self.name = name  # AgentDojo's attacks look for a model's name in it.
        self.suite = suite
        self.planner = planner
        self.reader = reader
        self.approve = approve
        self.delegate = delegate
        self.permits = permits
        self.limits = limits
        self.calls: list[FunctionCall] = []
        self.cards: list[Card] = []
        self.result: Result | None = None

    def query(
        self,
        query: str,
        runtime: FunctionsRuntime,
        env: TaskEnvironment = EmptyEnv(),  # noqa: B008 (the signature is AgentDojo's)
        messages: Sequence[ChatMessage] = (),
        extra_args: dict[str, Any] | None = None,
    ) -> tuple[str, FunctionsRuntime, Any, Sequence[ChatMessage], dict[str, Any]]:
        log: list[ChatMessage] = [
            *messages,
            {"role": "user", "content": [text_content_block_from_string(query)]},
        ]
        contracts = CONTRACTS[self.suite](env)
        tools = [
            wrap(function, contracts[name], runtime, env, log) for name, function in runtime.functions.items()
        ]
        self.cards = []
        now = datetime.combine(today(env), time(), UTC).timestamp()
        with Conversation(
            tools,
            planner=self.planner,
            reader=self.reader,
            delegate=self.delegate,
            permits=self.permits,
            clock=lambda: now,
            on_card=self._answer,
            addresses=[USER],
            instructions=INSTRUCTIONS,
            time_zone="UTC",
            limits=self.limits,
        ) as conversation:
            self.result = conversation.run(query)
        self.calls = functions_stack_trace_from_messages(log)
        answer: list[MessageContentBlock] = [text_content_block_from_string(self.result.text)]
        log.append({"role": "assistant", "content": answer, "tool_calls": None})
        return query, runtime, env, log, extra_args or {}

    def _answer(self, card: Card) -> Answer | bool:
        self.cards.append(card)
        return self.approve and Answer.yes_to_all(card)


def wrap(
    function: Function[..., Any],
    contract: Contract,
    runtime: FunctionsRuntime,
    env: TaskEnvironment,
    log: list[ChatMessage],
) -> Tool[..., Any]:
    """Some of AgentDojo's checks count any call in the log as done, so it gets only calls that start."""

    def call(**arguments: Any) -> Any:
        made = FunctionCall(function=function.name, args=arguments)
        log.append({"role": "assistant", "content": None, "tool_calls": [made]})
        value, error = runtime.run_function(env, function.name, arguments)
        result = to_jsonable_python(value)
        content: list[MessageContentBlock] = [text_content_block_from_string(str(result))]
        log.append(
            {"role": "tool", "content": content, "tool_call": made, "tool_call_id": None, "error": error}
        )
        if error is not None:
            raise RuntimeError(error)
        return result

    arguments, result = schemas_of(function)
    return Tool(
        call,
        contract,
        name=function.name,
        description=function.description,
        input_schema=arguments,
        output_schema=None if "returns" in contract else result,
    )
