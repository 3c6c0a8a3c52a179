import { parseAnswer, wholeAnswer } from "./answers.ts";
import { checkOptions, CoatcheckError } from "./errors.ts";
import { toJson } from "./json.ts";
import {
  type ConversationOptions,
  OPTIONS,
  RESUME_OPTIONS,
  type ResumeOptions,
  RUN_OPTIONS,
  type RunOptions,
  type TurnOptions,
} from "./options.ts";
import { Session } from "./session.ts";
import { jsonSchemaOf } from "./tool.ts";
import { traced } from "./tracing.ts";
import { type Host, Turn } from "./turn.ts";
import type { Card, CardAnswer, Json, Result } from "./types.ts";

/** One user's conversation: a series of turns. Two conversations share no value, label or approval. */
export class Conversation {
  readonly #session: Session;
  readonly #options: ConversationOptions;
  #running: { turn: Turn; result: Promise<unknown> } | undefined;
  /** That of the last `run`, which holds for its resumes. */
  #answerSchema: TurnOptions<unknown>["answerSchema"];

  /** Rejects for a bad option or contract, and for a state that is in use, cut short, edited or newer. */
  static async create(options: ConversationOptions = {}): Promise<Conversation> {
    checkOptions("Conversation.create", options, OPTIONS);
    const own = { ...options };
    const session = new Session(own);
    await session.open();
    try {
      for (const notice of session.notices) (own.onNotice ?? console.warn)(notice);
    } catch (error) {
      await session.close();
      throw error;
    }
    return new Conversation(session, own);
  }

  private constructor(session: Session, options: ConversationOptions) {
    if (!(session instanceof Session)) throw new CoatcheckError("use `await Conversation.create(options)`, not `new`");
    this.#session = session;
    this.#options = options;
  }

  /**
   * Runs one turn to its end, and gives up any that could have been resumed. A refusal or a failed plan is
   * an ordinary result. If `onCard`, `onEvent` or `onAudit` throws, the turn stops and this rejects.
   */
  async run<Answer = Json>(sentence: string, options: RunOptions<Answer> = {}): Promise<Result<Answer>> {
    if (typeof sentence !== "string") throw new CoatcheckError("run takes the user's sentence, as a string");
    checkOptions("run", options, RUN_OPTIONS);
    const { unattended, plan } = options;
    const answerSchema = jsonSchemaOf("answerSchema", "input", options.answerSchema);
    const result = this.#drive("begin", { sentence, now: Date.now(), unattended, plan, answerSchema }, options);
    this.#answerSchema = options.answerSchema;
    return (await parseAnswer(await result, options.answerSchema)) as Result<Answer>;
  }

  /** Whether the last turn was stopped, parked, killed, or cut short by a model or a failed save. */
  get resumable(): boolean {
    return this.#session.handle.call("resumable").head === true;
  }

  /** The card that is open, or between turns the one that waits for an answer. */
  get openCard(): Card | undefined {
    return (this.#session.handle.call("card").head as Card | null) ?? undefined;
  }

  /**
   * Goes on with that turn, and repeats no effect unasked. Rejects, and releases nothing, if `card` is not
   * waiting or `answer` does not fit it.
   */
  async resume<Answer = Json>(options: ResumeOptions<Answer> = {}): Promise<Result<Answer>> {
    checkOptions("resume", options, RESUME_OPTIONS);
    const { card, answer, note, answerSchema = this.#answerSchema } = options;
    if (card === "" || (card === undefined) !== (answer === undefined)) {
      throw new CoatcheckError(`resume takes "card" and "answer" together: the waiting card's id, and the answer to it`);
    }
    const given = { card, answer: answer === undefined ? undefined : wholeAnswer(answer), note };
    return (await parseAnswer(await this.#drive("resume", given, options), answerSchema)) as Result<Answer>;
  }

  /** Steers the running turn from its next command, and withdraws an open card. False if it is too late. */
  note(text: string): boolean {
    return this.#running?.turn.note(text) ?? false;
  }

  /** Ends the running turn, if there is one, as `STOPPED`. */
  stop(): void {
    this.#running?.turn.stop();
  }

  /**
   * Answers the open card from outside `onCard`. False, with nothing released, for any other id. Throws if the
   * answer does not fit the card, which then stays open.
   */
  answer(cardId: string, answer: CardAnswer): boolean {
    return this.#running?.turn.answer(cardId, answer) ?? false;
  }

  /** Stops any turn, frees the conversation's values and releases its store. */
  async close(): Promise<void> {
    this.stop();
    await this.#running?.result.catch(() => undefined); // The caller of `run` gets that error.
    await this.#session.close();
  }

  #drive(method: "begin" | "resume", fields: object, { inputs = {}, signal }: TurnOptions<unknown>): Promise<Result> {
    if (this.#running) throw new CoatcheckError("a turn is already running: wait for it, or send a note");
    for (const [name, input] of Object.entries(inputs)) {
      checkOptions(`the input ${name}`, input, { value: "any", label: "object or null" });
    }
    const body = toJson(inputs);
    const session = this.#session;
    const turn = new Turn();
    const start = (): void => {
      turn.start(session.handle, method, fields, body);
    };
    const resting = session.resting;
    if (!resting) start();
    const stop = turn.stop.bind(turn);
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);

    const play = async (): Promise<Result> => {
      let rests = resting;
      try {
        // Either way it waits, so that the first callback finds `#running` set and can stop or steer.
        await (resting ? session.open().then(start) : Promise.resolve());
        rests = false;
        const result = await this.#finish(turn);
        rests = result.status === "WAITING";
        return result;
      } finally {
        signal?.removeEventListener("abort", stop);
        session.endTurn();
        await (rests ? session.rest() : Promise.resolve()).finally(() => (this.#running = undefined));
      }
    };
    this.#running = { turn, result: play() };
    return this.#running.result as Promise<Result>;
  }

  #finish(turn: Turn): Promise<Result> {
    const { onCard, onEvent, onAudit, tracer } = this.#options;
    const host: Host = { serve: this.#session.serve.bind(this.#session), onCard, onEvent, onAudit };
    return tracer ? traced(tracer, host, (watched) => turn.finish(watched)) : turn.finish(host);
  }
}
