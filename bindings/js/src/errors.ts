/** Bad input or misuse by the app. A plan's faults are never thrown: they are a result's status. */
export class CoatcheckError extends Error {
  override readonly name = "CoatcheckError";
}

/** The prompt does not fit the model, so that sending it again can't help. */
export class PromptTooLong extends Error {
  override readonly name = "PromptTooLong";
}

export function messageOf(thrown: unknown): string {
  return String((thrown as { message?: unknown } | null | undefined)?.message ?? thrown);
}

function kindOf(value: unknown): string {
  if (value instanceof AbortSignal) return "AbortSignal";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

/** For each option, the kinds that it takes, as in "string or array". */
export type Kinds<Options> = Record<keyof Options, string>;

/** Refuses a wrong kind, and an unknown name: a misspelt `unattended` or `baseUrl` must not mean the default. */
export function checkOptions<Options extends object>(owner: string, options: Options, kinds: Kinds<Options>): void {
  if (kindOf(options) !== "object") throw new CoatcheckError(`${owner} takes an object, and got ${kindOf(options)}`);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(kinds, name)) {
      throw new CoatcheckError(`${owner} has no option "${name}"; it has ${Object.keys(kinds).join(", ")}`);
    }
    const wanted = kinds[name as keyof Options];
    if (value !== undefined && wanted !== "any" && !wanted.includes(kindOf(value))) {
      throw new CoatcheckError(`"${name}" of ${owner} must be of type ${wanted}, and is ${kindOf(value)}`);
    }
  }
}
