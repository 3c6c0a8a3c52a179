/** Bad input or misuse by the app. A plan's faults are never thrown: they are a result's status. */
export declare class CoatcheckError extends Error {
    readonly name = "CoatcheckError";
}
export declare function messageOf(thrown: unknown): string;
/** A misspelt option would silently switch off what it asks for, such as `unattended`. */
export declare function refuseUnknown(rest: object, owner: string): void;
