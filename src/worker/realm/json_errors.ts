// Node's words for text that is not JSON. QuickJS does the parsing; this only finds the fault again.

const SPACE = /[ \t\r\n]*/y;
const DIGITS = /\d*/y;
// eslint-disable-next-line no-control-regex -- JSON's strings may not hold these.
const STRING_RUN = /[^"\\\0-\x1f]*/y;
/** How much of the text is quoted on each side of an unexpected token. */
const CONTEXT = 10;

class Fault extends Error {}

class Checker {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** Throws a `Fault` unless the text is JSON. */
  check(): void {
    this.#value();
    this.#skip(SPACE);
    if (this.#next) this.#fail("Unexpected non-whitespace character after JSON");
  }

  get #next(): string {
    return this.#text.charAt(this.#at);
  }

  /** Returns whether there was anything to skip. */
  #skip(pattern: RegExp): boolean {
    const start = (pattern.lastIndex = this.#at);
    if (pattern.test(this.#text)) this.#at = pattern.lastIndex;
    return this.#at > start;
  }

  #take(mark: string): boolean {
    this.#skip(SPACE);
    if (this.#next !== mark) return false;
    this.#at++;
    return true;
  }

  #fail(problem: string): never {
    const lines = this.#text.slice(0, this.#at).split(/\r\n?|\n/);
    const column = lines[lines.length - 1].length + 1;
    throw new Fault(`${problem} at position ${this.#at} (line ${lines.length} column ${column})`);
  }

  #unexpected(): never {
    const [text, at, token] = [this.#text, this.#at, this.#next];
    if (token === "") throw new Fault("Unexpected end of JSON input");
    if (token === '"') this.#fail("Unexpected string in JSON");
    if (/[\d-]/.test(token)) this.#fail("Unexpected number in JSON");
    if (/^(?:undefined|NaN|Infinity|\[object Object\])$/.test(text))
      throw new Fault(`"${text}" is not valid JSON`);
    let quoted = `"${text}"`;
    if (text.length > 2 * CONTEXT) {
      const excerpt = text.slice(Math.max(at - CONTEXT, 0), at + CONTEXT);
      quoted = `${at < CONTEXT ? "" : "..."}"${excerpt}"${at < text.length - CONTEXT ? "..." : ""}`;
    }
    throw new Fault(`Unexpected token '${token}', ${quoted} is not valid JSON`);
  }

  #value(): void {
    if (this.#take("{")) this.#members();
    else if (this.#take("[")) this.#items();
    else if (this.#take('"')) this.#string();
    else if (/[\d-]/.test(this.#next)) this.#number();
    else this.#word(["true", "false", "null"].find((word) => word[0] === this.#next) ?? this.#unexpected());
  }

  #word(word: string): void {
    for (const letter of word) {
      if (this.#next !== letter) this.#unexpected();
      this.#at++;
    }
  }

  #members(): void {
    if (this.#take("}")) return;
    let wanted = "property name or '}'";
    do {
      if (!this.#take('"')) this.#fail(`Expected ${wanted} in JSON`);
      this.#string();
      if (!this.#take(":")) this.#fail("Expected ':' after property name in JSON");
      this.#value();
      wanted = "double-quoted property name";
    } while (this.#take(","));
    if (!this.#take("}")) this.#fail("Expected ',' or '}' after property value in JSON");
  }

  #items(): void {
    if (this.#take("]")) return;
    do this.#value();
    while (this.#take(","));
    if (!this.#take("]")) this.#fail("Expected ',' or ']' after array element in JSON");
  }

  #string(): void {
    for (this.#skip(STRING_RUN); !this.#skip(/"/y); this.#skip(STRING_RUN)) {
      if (this.#next === "") this.#fail("Unterminated string in JSON");
      if (!this.#skip(/\\/y)) this.#fail("Bad control character in string literal in JSON");
      if (this.#skip(/["\\/bfnrt]|u[\da-fA-F]{4}/y)) continue;
      if (this.#skip(/u[\da-fA-F]*/y)) this.#fail("Bad Unicode escape in JSON");
      if (this.#next === "" || this.#next > "\xff") this.#unexpected();
      this.#fail("Bad escaped character in JSON");
    }
  }

  #number(): void {
    this.#skip(/-/y);
    if (this.#skip(/0(?=\d)/y)) this.#unexpected();
    if (!this.#skip(DIGITS)) this.#fail("No number after minus sign in JSON");
    if (this.#skip(/\./y) && !this.#skip(DIGITS)) this.#fail("Unterminated fractional number in JSON");
    if (this.#skip(/[eE][+-]?/y) && !this.#skip(DIGITS))
      this.#fail("Exponent part is missing a number in JSON");
  }
}

/** The message of Node's SyntaxError for `text`, or undefined if it is JSON. */
export function jsonFault(text: string): string | undefined {
  try {
    new Checker(text).check();
    return undefined;
  } catch (error) {
    if (error instanceof Fault) return error.message;
    throw error;
  }
}
