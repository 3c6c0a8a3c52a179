import { checkOptions, CoatcheckError, messageOf } from "./errors.ts";
import type { Awaitable, CallOptions, JsonObject } from "./types.ts";

/** The part of Standard Schema (standardschema.dev) that is used here. Zod 4.2 and later has it. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Awaitable<Validation<Output>>;
    readonly jsonSchema: Record<"input" | "output", (options: { target: "draft-2020-12" }) => object>;
  };
}

type Validation<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | { readonly issues: readonly { readonly message: string }[] };

export type JsonSchema = Readonly<Record<string, unknown>> & { readonly "~standard"?: never };

/** "user", "anyone", or a list of addresses and groups. */
export type Readers = "user" | "anyone" | readonly string[];

/** The keys of a contract that are data, as in a configuration file. */
interface StaticContract {
  kind: "read" | "write" | "send" | "fetch" | "run";
  origin?: string;
  each?: string;
  trusted?: boolean | readonly string[];
  readers?: Readers;
  list_readers?: Readers;
  recipients?: readonly string[];
  content?: readonly string[];
  audience?: Readers;
  harmless?: boolean;
  says?: string;
  parse?: "json";
  returns?: string;
  ask?: boolean;
  block?: boolean;
}

/** Another whole contract, for the calls that meet its conditions. */
export interface When extends StaticContract {
  /** An argument that is missing, null or empty. */
  absent?: string;
  equals?: JsonObject;
}

// Taken from methods, whose parameters let a tool of any types stand in a list of tools.
interface ContractFunctions<Args, Output> {
  readers(result: Output, args: Args): Awaitable<Readers>;
  audience(args: Args): Awaitable<Readers>;
  says(args: Args): Awaitable<string>;
}

/** What a tool does. If one of its functions throws, the turn ends as `BLOCKED`. */
export interface Contract<Args = JsonObject, Output = unknown>
  extends Omit<StaticContract, "readers" | "audience" | "says"> {
  /** Under `each`, a function is asked about each item. It gets the result as JSON carries it. */
  readers?: Readers | ContractFunctions<Args, Output>["readers"];
  /** Who sees the call besides its recipients. */
  audience?: Readers | ContractFunctions<Args, Output>["audience"];
  /** The first line of a card: a template such as "Delete {path}?", or a function. */
  says?: string | ContractFunctions<Args, Output>["says"];
  when?: readonly When[];
  /** The documents that the call discloses by id. */
  carries?(args: Args): Awaitable<readonly { name: string; readers: Readers }[]>;
}

export interface Tool<Args = JsonObject, Output = unknown> {
  /** Reaches the planner, so it must be text that the user trusts. */
  description?: string;
  input?: StandardSchema<Args> | JsonSchema;
  /** Tells the planner the result's shape. Results are not checked against it. */
  output?: StandardSchema | JsonSchema;
  /** Without one, every call raises a card. */
  contract?: Contract<Args, Output>;
  /** How many of its plain reads may be open at once. Defaults to 1. */
  concurrency?: number;
  /** Returns the result, or throws to fail. The error's text is untrusted, like a result. */
  call(args: Args, options: CallOptions): unknown;
}

/** By name. */
export type Tools = Readonly<Record<string, Tool<unknown>>>;

/** Returns its argument, with the type of `call`'s arguments inferred from `input`. */
export function tool<Args = JsonObject, Output = unknown>(definition: Tool<Args, Output>): Tool<Args, Output> {
  return definition;
}

/** `what` names the schema in an error. */
export function jsonSchemaOf(what: string, side: "input" | "output", schema: Tool["output"]): object | undefined {
  const standard = schema?.["~standard"];
  if (!standard) {
    // As a JSON Schema, { name: z.string() } would allow anything.
    if (!Object.values(schema ?? {}).some((part) => "~standard" in Object(part))) return schema;
    throw new CoatcheckError(`${what} must be one schema, as in z.object({ … })`);
  }
  try {
    return standard.jsonSchema[side]({ target: "draft-2020-12" });
  } catch (error) {
    const problem = `${what} gives no JSON Schema (${messageOf(error)})`;
    throw new CoatcheckError(`${problem}: use Zod 4.2 or later, or a plain JSON Schema`, { cause: error });
  }
}

/** The keys that are functions. Any other function would silently drop out of the JSON, so it is refused. */
export function computedKeys(name: string, contract: object | undefined): Record<string, boolean> {
  const computed: Record<string, boolean> = {};
  for (const [key, value] of Object.entries(contract ?? {})) {
    if (key === "when" && Array.isArray(value)) {
      const [inner] = value.flatMap((clause) => Object.keys(computedKeys(name, clause as object)));
      if (inner) throw new CoatcheckError(`in the contract of ${name}, "${inner}" can't be a function under "when"`);
    }
    if (typeof value !== "function") continue;
    if (!["readers", "audience", "carries", "says"].includes(key)) {
      throw new CoatcheckError(`in the contract of ${name}, "${key}" can't be a function`);
    }
    computed[key] = true;
  }
  return computed;
}

export function concurrencyOf(what: string, { concurrency = 1 }: { concurrency?: number } = {}): number {
  if (Number.isInteger(concurrency) && concurrency >= 1 && concurrency < 2 ** 31) return concurrency;
  throw new CoatcheckError(`"concurrency" of ${what} must be a whole number above 0`);
}

/** A tool as the core takes it. */
export function describeTool(name: string, definition: Tool<unknown>): object {
  const schema = "object or function"; // Some libraries' schemas can be called.
  checkOptions(`the tool ${name}`, definition, {
    description: "string",
    input: schema,
    output: schema,
    contract: "object",
    concurrency: "number",
    call: "function",
  });
  const { description, input, output, contract, call } = definition as Partial<Tool>;
  if (!call) throw new CoatcheckError(`the tool ${name} needs a function "call"`);
  return {
    name,
    description,
    input: jsonSchemaOf(`the input of ${name}`, "input", input),
    output: jsonSchemaOf(`the output of ${name}`, "output", output),
    contract, // JSON leaves its functions out.
    computed: computedKeys(name, contract),
    concurrency: concurrencyOf(`the tool ${name}`, definition),
  };
}

/** Applies what a Standard Schema adds to its JSON Schema: refinements, defaults and transforms. */
export async function parseArguments(definition: Tool<unknown>, args: JsonObject): Promise<unknown> {
  const standard = definition.input?.["~standard"];
  if (!standard) return args;
  const outcome = await standard.validate(args);
  if (outcome.issues) throw new Error(outcome.issues.map((issue) => issue.message).join("; "));
  return outcome.value;
}
