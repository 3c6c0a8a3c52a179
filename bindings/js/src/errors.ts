/** Bad input or misuse by the app. A plan's faults are never thrown: they are a result's status. */
export class CoatcheckError extends Error {
  override readonly name = "CoatcheckError";
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** A misspelt option would silently switch off what it asks for, such as `unattended`. */
export function refuseUnknown(rest: object, owner: string): void {
  const [name] = Object.keys(rest);
  if (name !== undefined) throw new CoatcheckError(`${owner} has no option "${name}"`);
}
