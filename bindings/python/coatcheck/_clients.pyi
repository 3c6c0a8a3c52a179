from typing import Any, TypeAlias

from ._models import ModelReply, Prompt
from ._types import JsonObject

class Stop:
    def request(self) -> None: ...

class Model:
    concurrency: int
    def __call__(self, prompt: Prompt, stop: Stop, /) -> ModelReply: ...

class Call:
    concurrency: int
    def __call__(self, arguments: JsonObject, stop: Stop, /) -> Any: ...

_Tools: TypeAlias = list[tuple[Call, JsonObject]]

def openai_model(settings: JsonObject, /) -> Model: ...
def anthropic_model(settings: JsonObject, /) -> Model: ...
def start_servers(settings: JsonObject, stop: Stop, /) -> tuple[_Tools, list[str]]:
    """The tools and the notices."""

def open_config(path: bytes, stop: Stop, /) -> tuple[JsonObject, tuple[Model | None, ...], _Tools, list[str]]:
    """The plain options; the planner, the reader and the delegate; the tools; and the notices."""
