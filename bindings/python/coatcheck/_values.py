"""What the native modules need from Python to turn a value into JSON."""

from collections.abc import Mapping
from typing import Any


class Error(Exception):
    """Bad input or misuse by the app. A refusal or a failed plan is a `Result`, never an exception."""

    __module__ = "coatcheck"


class OverLimit(Error):
    """A value is too large or too deep. From a tool, this ends the attempt as `LIMIT`."""


def checked_count(name: str, value: object) -> int:
    if not isinstance(value, int) or not 1 <= value < 2**63:
        raise Error(f"{name} must be a whole number, at least 1")
    return value


def plain(value: object) -> Any:
    """A model, dataclass, date, enum, set or the like as JSON data, the way pydantic writes it."""
    if isinstance(value, Mapping):
        return dict(value)
    import pydantic_core

    try:
        return pydantic_core.to_jsonable_python(value, by_alias=True)
    except ValueError as error:
        raise Error(f"a value of type {type(value).__name__} has no JSON form: {error}") from error


def plain_key(key: object) -> str:
    """A key that is no `str`, as JSON text has it."""
    import pydantic_core

    (text,) = pydantic_core.to_jsonable_python({key: None})
    return str(text)


def mended(text: str) -> bytes:
    """UTF-8 with U+FFFD for each lone surrogate."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
