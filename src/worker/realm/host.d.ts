/** All that a realm can reach outside itself. Its functions must be pure. */
export interface Host {
    /** The IANA name of the user's time zone. */
    readonly timeZone: string;
    /** Local time less UTC, in milliseconds, at a finite time in milliseconds since 1970. */
    utcOffset(time: number): number;
    /**
     * Parses `input` against `base` with a WHATWG parser and then, if `part` is given, sets it to `value`.
     * Returns the `URL_PARTS` joined by line feeds, or undefined if `input` or `base` does not parse.
     */
    url(input: string, base?: string, part?: string, value?: string): string | undefined;
    /** `JSON.stringify` of well-formed text, where the host is quicker at it than the engine. */
    readonly quote?: (text: string) => string;
}
export declare const URL_PARTS: readonly ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
