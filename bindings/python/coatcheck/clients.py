"""Models behind an HTTP API, tools from MCP servers, and coatcheck.toml. Times are in seconds."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, TypeVar, Unpack

from . import _clients
from ._background import Background, Job
from ._conversation import PathLike
from ._models import Model, ModelReply
from ._tools import Tool, split_contract
from ._types import Contract, JsonObject, Limits, Permit
from ._values import Error, checked_count

__all__ = [
    "McpServer",
    "ModelSettings",
    "Options",
    "anthropic_model",
    "load_config",
    "mcp_tools",
    "openai_model",
]

T = TypeVar("T")


class _Native(Background[T]):
    def __init__(self, function: Callable[[Any, _clients.Stop], T]) -> None:
        self._function = function

    def start(self, argument: Any) -> Job[T]:
        stop = _clients.Stop()
        return Job(lambda: self._function(argument, stop), stop.request)


class _ServerModel(_Native[ModelReply]):
    def __init__(self, model: _clients.Model) -> None:
        super().__init__(model)
        self.concurrency = model.concurrency


class ModelSettings(TypedDict, total=False):
    max_tokens: int
    """Of one reply, thinking included. The default is 8,192."""
    timeout: float
    """For one request. The default is 600."""
    max_wait: float
    """The longest wait before a retry. The default is 60."""
    parameters: Mapping[str, Any]
    """More members of each request, such as "temperature"."""
    headers: Mapping[str, str]
    """More headers of each request."""
    concurrency: int
    """How many requests may be open at once. The default is 8."""


def openai_model(
    model: str, *, base_url: str | None = None, key: str | None = None, **settings: Unpack[ModelSettings]
) -> Model:
    """A model behind OpenAI's Chat Completions API, on any compatible server.

    Without `base_url`, the server is OPENAI_BASE_URL or OpenAI's own, and the key defaults to
    OPENAI_API_KEY. A server that is named here gets only a key that is given here.
    """
    address = _address("OPENAI", "https://api.openai.com/v1", base_url, key)
    return _ServerModel(_clients.openai_model(_model_settings(model, settings) | address))


def anthropic_model(
    model: str, *, base_url: str | None = None, key: str | None = None, **settings: Unpack[ModelSettings]
) -> Model:
    """The same for Anthropic's Messages API, with ANTHROPIC_BASE_URL and ANTHROPIC_API_KEY."""
    address = _address("ANTHROPIC", "https://api.anthropic.com", base_url, key)
    return _ServerModel(_clients.anthropic_model(_model_settings(model, settings) | address))


def _address(provider: str, own_url: str, base_url: str | None, key: str | None) -> JsonObject:
    if base_url is not None:
        return {"base_url": base_url, "key": key or ""}
    base_url = os.environ.get(f"{provider}_BASE_URL") or own_url
    key = key or os.environ.get(f"{provider}_API_KEY", "")
    if base_url == own_url and not key:
        raise Error(f"the model needs a key: set {provider}_API_KEY, or pass key or base_url")
    return {"base_url": base_url, "key": key}


def _model_settings(model: str, settings: ModelSettings) -> JsonObject:
    if unknown := settings.keys() - ModelSettings.__annotations__.keys():
        raise Error(f"unknown model setting {min(unknown)}: members of the request go in parameters")
    return {
        "model": model,
        "max_tokens": checked_count("max_tokens", settings.get("max_tokens", 8192)),
        "concurrency": checked_count("concurrency", settings.get("concurrency", 8)),
        "headers": dict(settings.get("headers", {})),
        "timeout": round(settings.get("timeout", 600) * 1000),
        "max_wait": round(settings.get("max_wait", 60) * 1000),
        "parameters": dict(settings.get("parameters", {})),
    }


@dataclass(frozen=True)
class McpServer:
    """Has either `command` or `url`. The other fields are those of docs/configuration.md."""

    name: str
    command: str = ""
    args: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: PathLike = ""
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    prefix: str = ""
    contracts: Mapping[str, Contract] = field(default_factory=dict)
    """By the tool's name, prefix included."""
    start_timeout: float = 60
    call_timeout: float = 300
    concurrency: int = 8


class _McpTool(Tool[..., Any], Background[Any]):
    def __init__(self, call: _clients.Call, described: JsonObject) -> None:
        native = self._native = _Native(call)
        described["input_schema"] = described["input_schema"] or {"type": "object"}
        super().__init__(lambda **arguments: native(arguments), **described, concurrency=call.concurrency)

    def start(self, argument: Any) -> Job[Any]:
        return self._native.start(argument)


def mcp_tools(
    *servers: McpServer, limits: Limits | None = None, pins_file: PathLike = "", accept: Iterable[str] = ()
) -> list[Tool[..., Any]]:
    """Starts the servers and returns their tools. A server ends when nothing refers to its tools.

    A tool whose description or schema differs from its pin is left out with a warning, until the user
    has seen the change and its name is passed in `accept`.
    """
    contracts = {name: contract for server in servers for name, contract in server.contracts.items()}
    settings = {
        "servers": [_server_settings(server) for server in servers],
        "limits": limits or {},
        "pins_file": os.fsencode(pins_file),
        "accept": accept,
    }
    tools, notices = _Native(_clients.start_servers)(settings)
    _warn(notices)
    for _, described in tools:
        described["contract"] = contracts.get(described["name"])
    return [_McpTool(*tool) for tool in tools]


def _server_settings(server: McpServer) -> JsonObject:
    return vars(server) | {
        "cwd": os.fsencode(server.cwd),
        "contracts": {name: split_contract(contract)[0] for name, contract in server.contracts.items()},
        "start_timeout": round(server.start_timeout * 1000),
        "call_timeout": round(server.call_timeout * 1000),
        "concurrency": checked_count("concurrency", server.concurrency),
    }


class Options(TypedDict):
    """Keyword arguments for `Conversation`."""

    tools: list[Tool[..., Any]]
    planner: Model | None
    reader: Model | None
    delegate: Model | None
    addresses: list[str]
    instructions: str
    reader_instructions: str
    time_zone: str
    limits: Limits
    permits: list[Permit]
    journal: bool


def load_config(path: PathLike = "coatcheck.toml") -> Options:
    """Reads the command's configuration and starts its servers: `Conversation(**load_config())`."""
    plain, models, tools, notices = _Native(_clients.open_config)(os.fsencode(path))
    _warn(notices)
    planner, reader, delegate = (None if model is None else _ServerModel(model) for model in models)
    return Options(
        tools=[_McpTool(*tool) for tool in tools],
        planner=planner,
        reader=reader,
        delegate=delegate,
        addresses=plain["addresses"],
        instructions=plain["instructions"],
        reader_instructions=plain["reader_instructions"],
        time_zone=plain["time_zone"],
        limits=plain["limits"],
        permits=plain["permits"],
        journal=plain["journal"],
    )


def _warn(notices: list[str]) -> None:
    for notice in notices:
        warnings.warn(notice, stacklevel=3)
