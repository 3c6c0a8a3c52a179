"""Functions as tools."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, Generic, ParamSpec, TypeVar, Unpack, overload

from . import _signature
from ._types import Contract, JsonObject
from ._values import Error, checked_count

P = ParamSpec("P")
R = TypeVar("R")

FUNCTION_KEYS = ("readers", "audience", "carries", "says")


class Tool(Generic[P, R]):
    """A plain or async function with its contract. It can still be called like the function.

    The name and the description default to the function's name and docstring, and the schemas to its
    type hints. With an `input_schema`, no hint is read, and the function gets the call's JSON
    arguments by name, as they are. Without a contract, every call raises a card. With a `concurrency`
    above 1, that many plain reads may run at once, each on a thread or as a task.
    """

    def __init__(
        self,
        function: Callable[P, R],
        contract: Contract | Mapping[str, Any] | None = None,
        *,
        name: str | None = None,
        description: str | None = None,
        input_schema: Mapping[str, Any] | None = None,
        output_schema: Mapping[str, Any] | None = None,
        concurrency: int = 1,
    ) -> None:
        if not callable(function):
            raise Error(f"a tool must be a function, not {type(function).__name__}")
        inner = function.func if isinstance(function, functools.partial) else function
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.contract: JsonObject | None = dict(contract) if contract else None
        self.name: str = name or getattr(inner, "__name__", type(inner).__name__)
        self.description = (inspect.getdoc(inner) or "") if description is None else description
        self.concurrency = checked_count(f"the concurrency of {self.name}", concurrency)
        self._given_input = input_schema
        self._given_output = output_schema

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> "Tool[..., R]":
        """Binds a decorated method."""
        if instance is None or not inspect.isfunction(self.function):
            return self
        return Tool(
            self.function.__get__(instance),
            self.contract,
            name=self.name,
            description=self.description,
            input_schema=self._given_input,
            output_schema=self._given_output,
            concurrency=self.concurrency,
        )

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"

    # Hints are read on first use, when the classes that they name exist and a method is bound.
    @functools.cached_property
    def _inputs(self) -> _signature.Inputs:
        if self._given_input is not None:
            return _signature.Inputs(dict(self._given_input), None)
        return _signature.inputs_of(_signature.signature_of(self.function, self.name), self.name)

    @property
    def input_schema(self) -> JsonObject:
        return self._inputs.schema

    @functools.cached_property
    def output_schema(self) -> JsonObject | None:
        if self._given_output is not None:
            return dict(self._given_output)
        # Under `parse`, the hint describes the text and not what the plan gets.
        if self._given_input is not None or {"parse", "returns"} & set(self.contract or ()):
            return None
        return _signature.output_of(_signature.signature_of(self.function, self.name), self.name)

    def invoke(self, arguments: JsonObject) -> R:
        """Calls the function with a call's JSON arguments."""
        convert = self._inputs.convert
        function: Callable[..., R] = self.function
        return function(**(arguments if convert is None else convert(arguments)))


def split_contract(contract: Mapping[str, Any]) -> tuple[JsonObject, dict[str, Callable[..., Any]]]:
    """The keys that are data, and those that are functions."""
    functions = {key: value for key, value in contract.items() if callable(value)}
    for key in functions:
        if key not in FUNCTION_KEYS:
            raise Error(f"the contract key {key} cannot be a function; only {', '.join(FUNCTION_KEYS)} can")
    return {key: value for key, value in contract.items() if key not in functions}, functions


@overload
def tool(function: Callable[P, R], /) -> Tool[P, R]: ...
@overload
def tool(
    *,
    name: str | None = None,
    description: str | None = None,
    concurrency: int = 1,
    **contract: Unpack[Contract],
) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def tool(
    function: Callable[P, R] | None = None,
    /,
    *,
    name: str | None = None,
    description: str | None = None,
    concurrency: int = 1,
    **contract: Unpack[Contract],
) -> Tool[P, R] | Callable[[Callable[P, R]], Tool[P, R]]:
    """Makes a function a tool. The keyword arguments are its contract.

    @tool(kind="read", origin="file:{name}")
    def read_file(name: str) -> str: ...
    """

    def decorate(function: Callable[P, R]) -> Tool[P, R]:
        return Tool(function, contract, name=name, description=description, concurrency=concurrency)

    return decorate if function is None else decorate(function)
