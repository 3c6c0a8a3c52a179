import asyncio

import pytest
from coatcheck import Conversation, ModelReply, TokenUsage, tool
from coatcheck.telemetry import Spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter


@tool(kind="read", origin="file:{name}")
def read(name: str) -> str:
    if name == "zqx-missing":
        raise LookupError(name)
    return "zqx-text"


@pytest.mark.parametrize("with_asyncio", [False, True])
def test_a_turn_becomes_spans_that_hold_no_values(with_asyncio):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    spans = Spans(provider)
    plans = iter(
        f'```js\nreturn run("read", {{ name: "zqx-{name}" }});\n```' for name in ("missing", "notes")
    )
    conversation = Conversation(
        [read], planner=lambda _: ModelReply(next(plans), TokenUsage(50, 5)), on_event=spans
    )
    with pytest.raises(KeyError), spans.turn() as turn:
        result = turn.record(
            asyncio.run(conversation.run_async("zqx")) if with_asyncio else conversation.run("zqx")
        )
        raise KeyError(result.answer)

    *steps, whole = exporter.get_finished_spans()
    assert [span.name for span in steps] == [
        f"coatcheck {name}" for name in ("plan", "failure", "plan", "run read")
    ]
    assert all(span.parent.span_id == whole.context.span_id for span in steps)
    assert all(one.end_time == later.start_time for one, later in zip(steps, steps[1:], strict=False))
    assert steps[1].attributes["coatcheck.status"] == "TOOL_FAILED"
    assert (
        whole.attributes["coatcheck.status"],
        whole.attributes["coatcheck.usage.planner.input_tokens"],
    ) == ("ok", 100)
    assert "zqx" not in "".join(span.to_json() for span in [*steps, whole])
