"""JSON Schemas from a function's type hints.

Hints that are JSON already need no conversion, and are described here, which spares a program that
has only those the import of pydantic. Any other hint hands the whole signature to pydantic.
"""

import inspect
import types
import typing
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from ._types import JsonObject
from ._values import Error

_JSON_TYPES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    None: "null",
    type(None): "null",
    list: "array",
    dict: "object",
}


class _NeedsPydantic(Exception):
    pass


class Inputs(NamedTuple):
    schema: JsonObject
    convert: Callable[[JsonObject], JsonObject] | None
    """Turns a call's JSON arguments into the hinted types."""


def signature_of(function: Callable[..., Any], name: str) -> inspect.Signature:
    try:
        return inspect.signature(function, eval_str=True)
    except (NameError, ValueError) as error:
        raise Error(f"tool {name}: cannot read its type hints ({error}); give it schemas instead") from error


def inputs_of(signature: inspect.Signature, name: str) -> Inputs:
    named, is_open = [], False
    for parameter in signature.parameters.values():
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
            raise Error(f"tool {name}: the parameter {parameter.name} cannot be passed by name")
        if parameter.kind is parameter.VAR_KEYWORD:
            is_open = True
        else:
            named.append(parameter)
    try:
        properties = {parameter.name: _property(parameter) for parameter in named}
    except _NeedsPydantic:
        return _inputs_by_pydantic(named, is_open, name)
    required = [parameter.name for parameter in named if parameter.default is parameter.empty]
    schema = {"type": "object", "properties": properties, "required": required}
    return Inputs({**schema, "additionalProperties": is_open}, None)


def output_of(signature: inspect.Signature, name: str) -> JsonObject | None:
    try:
        return _describe(signature.return_annotation) or None
    except _NeedsPydantic:
        import pydantic

        try:
            return pydantic.TypeAdapter(signature.return_annotation).json_schema(mode="serialization")
        except pydantic.PydanticUserError as error:
            raise _no_schema(name, error) from error


def _property(parameter: inspect.Parameter) -> JsonObject:
    schema = _describe(parameter.annotation)
    if parameter.default is parameter.empty:
        return schema
    if type(parameter.default) not in _JSON_TYPES:
        raise _NeedsPydantic
    return {**schema, "default": parameter.default}


def _describe(hint: object, around: tuple[type, ...] = ()) -> JsonObject:
    if hint in (Any, object, inspect.Parameter.empty):
        return {}
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is None and hint in _JSON_TYPES:
        return {"type": _JSON_TYPES[hint]}
    if origin is list and parts:
        return {"type": "array", "items": _describe(parts[0], around)}
    if origin is dict and parts and parts[0] is str:
        return {"type": "object", "additionalProperties": _describe(parts[1], around)}
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [_describe(part, around) for part in parts]}
    if origin is Literal and all(type(part) in _JSON_TYPES for part in parts):
        return {"enum": list(parts)}
    # Before Python 3.12, pydantic refuses the standard library's.
    if isinstance(hint, type) and typing.is_typeddict(hint) and hint not in around:
        fields = typing.get_type_hints(hint, include_extras=True)
        optional = getattr(hint, "__optional_keys__", ())
        required = [
            name
            for name in fields
            if name not in optional and typing.get_origin(fields[name]) is not typing.NotRequired
        ]
        properties = {name: _describe(field, (*around, hint)) for name, field in fields.items()}
        return {"type": "object", "properties": properties, "required": required}
    if origin in (typing.Required, typing.NotRequired):
        return _describe(parts[0], around)
    raise _NeedsPydantic


def _inputs_by_pydantic(parameters: list[inspect.Parameter], is_open: bool, name: str) -> Inputs:
    import pydantic
    import pydantic_core

    # The fields are numbered, since a model keeps names such as `json` and `copy` for itself.
    names = {f"field{index}": parameter.name for index, parameter in enumerate(parameters)}
    fields: dict[str, Any] = {}
    for field, parameter in zip(names, parameters, strict=True):
        hint = Any if parameter.annotation is parameter.empty else parameter.annotation
        default = ... if parameter.default is parameter.empty else parameter.default
        fields[field] = (Annotated[hint, pydantic.Field(alias=parameter.name)], default)
    config = pydantic.ConfigDict(extra="allow" if is_open else "forbid")
    try:
        model = pydantic.create_model(name, __config__=config, **fields)
        schema = model.model_json_schema()
    except pydantic.PydanticUserError as error:
        raise _no_schema(name, error) from error

    def convert(arguments: JsonObject) -> JsonObject:
        # As JSON, where a strict model too takes a date from a string.
        checked = model.model_validate_json(pydantic_core.to_json(arguments))
        return {names.get(field, field): value for field, value in checked}

    return Inputs(schema, convert)


def _no_schema(name: str, error: Exception) -> Error:
    return Error(f"tool {name}: a type hint has no JSON Schema: {str(error).splitlines()[0]}")
