"""OpenTelemetry spans from a conversation's events. They hold no values. Needs `coatcheck[telemetry]`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from opentelemetry import trace

from ._results import Result
from ._types import JsonObject

__all__ = ["Spans", "TurnSpan"]

# An allow-list, since `text` and the names in `origins` may hold values.
_FIELDS = ("attempt", "line", "op", "tool", "status", "trusted", "readers", "skipped", "delegate")


@dataclass
class TurnSpan:
    span: trace.Span
    last_event_ns: int

    def record(self, result: Result) -> Result:
        """Adds the result's status and token counts to the span, and returns the result."""
        self.span.set_attribute("coatcheck.status", result.status)
        for role, usage in result.usage._asdict().items():
            for name, count in usage._asdict().items():
                self.span.set_attribute(f"coatcheck.usage.{role}.{name}", count)
        if result.status not in ("ok", "WAITING", "STOPPED", "USER_SAID_NO"):
            self.span.set_status(trace.StatusCode.ERROR, result.status)
        return result


class Spans:
    """Pass it as `on_event`, and run each turn inside `turn()`. One serves any number of conversations."""

    def __init__(self, provider: trace.TracerProvider | None = None) -> None:
        self._tracer = trace.get_tracer("coatcheck", tracer_provider=provider)
        self._turn: ContextVar[TurnSpan | None] = ContextVar("coatcheck_turn", default=None)

    @contextmanager
    def turn(self) -> Iterator[TurnSpan]:
        # An exception's text may hold values, so only its type is recorded.
        with self._tracer.start_as_current_span(
            "coatcheck turn", record_exception=False, set_status_on_exception=False
        ) as span:
            turn = TurnSpan(span, time.time_ns())
            token = self._turn.set(turn)
            try:
                yield turn
            except Exception as error:
                span.set_status(trace.StatusCode.ERROR, type(error).__name__)
                raise
            finally:
                self._turn.reset(token)

    def __call__(self, event: JsonObject) -> None:
        """An event reports what has just ended, so its span starts where the last one ended."""
        now, turn = time.time_ns(), self._turn.get()
        start = now
        if turn is not None:
            start, turn.last_event_ns = turn.last_event_ns, now
        if event.get("replayed"):
            return
        name = " ".join(["coatcheck", event.get("op") or event["event"], event.get("tool", "")]).rstrip()
        attributes = {f"coatcheck.{field}": event[field] for field in _FIELDS if field in event}
        span = self._tracer.start_span(name, attributes=attributes, start_time=start)
        if event["event"] == "failure":
            span.set_status(trace.StatusCode.ERROR, event["status"])
        span.end(now)
