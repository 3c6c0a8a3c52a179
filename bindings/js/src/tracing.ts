// A turn as OpenTelemetry spans. Every attribute is listed here, and is a number, a fixed code or a tool's name.
// Arguments, results, prompts, plans, errors' text and the names of origins can all hold values, and stay out.

import type { Host } from "./turn.ts";
import type { AuditLine, ModelReply, Reason, Result, TurnEvent } from "./types.ts";

type Attributes = Record<string, string | number | boolean | string[] | undefined>;

/** The parts of `@opentelemetry/api` that are used here. */
export interface Span {
  setAttributes(attributes: Attributes): unknown;
  addEvent(name: string, attributes?: Attributes): unknown;
  setStatus(status: { code: number }): unknown;
  end(): void;
}

export interface Tracer {
  startActiveSpan<Work extends (span: Span) => unknown>(name: string, work: Work): ReturnType<Work>;
}

const ERROR = 2;

function markFailed(span: Span, type: string): void {
  span.setAttributes({ "error.type": type });
  span.setStatus({ code: ERROR });
}

/** The span ends with the work, or when `signal` leaves the work behind. */
function within<T>(
  tracer: Tracer,
  name: string,
  signal: AbortSignal | undefined,
  work: (span: Span) => Promise<T>,
): Promise<T> {
  return tracer.startActiveSpan(name, async (span) => {
    const withdraw = (): void => {
      span.setAttributes({ "coatcheck.withdrawn": true });
      span.end();
    };
    signal?.addEventListener("abort", withdraw);
    try {
      return await work(span);
    } catch (error) {
      markFailed(span, "exception");
      throw error;
    } finally {
      signal?.removeEventListener("abort", withdraw);
      if (!signal?.aborted) span.end();
    }
  });
}

function tokens(usage: ModelReply["usage"]): Attributes {
  return {
    "gen_ai.usage.input_tokens": usage?.input_tokens,
    "gen_ai.usage.output_tokens": usage?.output_tokens,
    "gen_ai.usage.cache_read.input_tokens": usage?.cached_tokens,
  };
}

function aboutCall(tool: string, reasons: readonly Pick<Reason, "code">[]): Attributes {
  return { "gen_ai.tool.name": tool, "coatcheck.reasons": reasons.map((reason) => reason.code) };
}

function addEvent(span: Span, event: TurnEvent): void {
  if (event.replayed) return;
  if (event.event === "plan") {
    span.addEvent("coatcheck.plan", { "coatcheck.attempt": event.attempt, "coatcheck.delegate": event.delegate ?? false });
  } else if (event.event === "failure") {
    span.addEvent("coatcheck.failure", { "coatcheck.status": event.status, "coatcheck.line": event.line });
  }
}

function addDecision(span: Span, { tool, verdict, reasons, answer }: AuditLine): void {
  const attributes = { ...aboutCall(tool, reasons as Pick<Reason, "code">[]), "coatcheck.verdict": verdict };
  span.addEvent("coatcheck.decision", typeof answer === "string" ? { ...attributes, "coatcheck.answer": answer } : attributes);
}

function watched(tracer: Tracer, turn: Span, host: Host): Host {
  const { onCard, onEvent, onAudit } = host;
  return {
    serve(request, body, options) {
      if (request.kind !== "tool" && request.kind !== "model") return host.serve(request, body, options);
      const [operation, key, subject] =
        request.kind === "tool"
          ? (["execute_tool", "gen_ai.tool.name", request.tool] as const)
          : (["chat", "coatcheck.role", request.role] as const);
      return within(tracer, `${operation} ${subject}`, options.signal, async (span) => {
        span.setAttributes({ "gen_ai.operation.name": operation, [key]: subject });
        const reply = await host.serve(request, body, options);
        if (options.signal.aborted) return reply;
        if (reply.form === "failure" || reply.form === "limit") markFailed(span, reply.form);
        if (reply.usage) span.setAttributes(tokens(reply.usage));
        return reply;
      });
    },
    onCard:
      onCard &&
      ((card, options) =>
        within(tracer, `card ${card.tool}`, options.signal, async (span) => {
          span.setAttributes({ ...aboutCall(card.tool, card.reasons), "coatcheck.also": card.also.length });
          return onCard(card, options);
        })),
    onEvent(event) {
      addEvent(turn, event);
      return onEvent?.(event);
    },
    onAudit(line) {
      addDecision(turn, line);
      return onAudit?.(line);
    },
  };
}

/** Plays a turn inside its span, with a host that makes the spans within it. */
export function traced(tracer: Tracer, host: Host, play: (host: Host) => Promise<Result>): Promise<Result> {
  return within(tracer, "invoke_agent coatcheck", undefined, async (span) => {
    span.setAttributes({ "gen_ai.operation.name": "invoke_agent" });
    const result = await play(watched(tracer, span, host));
    span.setAttributes({ "coatcheck.status": result.status, "coatcheck.skipped": result.skipped.length });
    if (!["ok", "WAITING", "STOPPED", "USER_SAID_NO"].includes(result.status)) markFailed(span, result.status);
    return result;
  });
}
