"""What keeps a store's rows unreadable without its key."""

import hmac
import json
from typing import Any

from ._database import StoreError
from ._native import seal, unseal
from ._values import Error

_SHORTEST_KEY = 16


class Vault:
    def __init__(self, key: bytes) -> None:
        if not isinstance(key, bytes) or len(key) < _SHORTEST_KEY:
            raise Error(f"the key must be at least {_SHORTEST_KEY} secret bytes")
        self._key = key
        self._row_key = self.derive("key of rows")

    def derive(self, *names: str) -> bytes:
        if not all(isinstance(name, str) for name in names):
            raise Error("a user, a conversation and a key are each named by a str")
        return hmac.digest(self._key, json.dumps(names).encode(), "sha256")

    def digest(self, *names: str) -> str:
        """Stands for the names, and gives nothing of them away."""
        return self.derive(*names).hex()[:32]

    def seal(self, place: str, value: object) -> str:
        """JSON data as a line that opens only for the same `place`, so that no row passes for another."""
        return seal(self._row_key, place, json.dumps(value))

    def open(self, place: str, line: str) -> Any:
        text = unseal(self._row_key, place, line)
        if text is None:
            raise StoreError(f"a row of the store is damaged or was moved ({place})")
        return json.loads(text)
