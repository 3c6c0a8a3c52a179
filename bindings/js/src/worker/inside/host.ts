// The files of this folder run inside QuickJS. Each sets the global `boot`, which engine.ts calls once.

/** The one way out of QuickJS. Both texts are free of NUL, which ends a C string. */
export type CallHost = (name: string, argument?: string) => string;

export type Entries = Record<string, (argument: string) => string>;

export function onBoot(prepare: (callHost: CallHost) => Entries): void {
  function boot(callHost: CallHost): Entries {
    Reflect.deleteProperty(globalThis, "boot");
    return prepare(callHost);
  }
  Object.assign(globalThis, { boot });
}
