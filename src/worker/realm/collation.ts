// localeCompare on Latin text, in the Unicode collation order that Node uses for English. Letters
// decide first, then accents, then case. A comparison that other text would decide is refused.

import { once } from "./define.ts";
import { refuseBuiltin } from "./refusal.ts";

/** The characters that differ at the first level, in order. */
const BASES =
  "\t\n\v\f\r\u0085\u2028\u2029 _-‐‒–—―,;:!¡?¿.·'‹›\"«»()[]{}§¶@*/\\&#%‰†‡•′`´^¯¨¸°©®+±÷×<=>¬|¦~−⁄¤¢$£¥€" +
  "0123456789abcdefghiıjklmnŋopqĸrstŧuvwxyzþ";

/** Accents in order. Private characters stand for the marks of letters that Unicode does not take apart. */
const ACCENTS =
  "\u0332\u0313\u0314\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304" +
  "\u0335\u0305\u0309\u030f\u0310\u0311\u031b\u0321\u0322\u0323\u0324\u0325\u0326\u032d\u032e\u0330\u0331" +
  "\u0334\u0339\ue000\ue001\ue002\ue003\ue004";

/** The ranks of the third level. */
const enum Form {
  lower = 1,
  lowerVariant,
  upper,
  upperVariant,
  raised,
  unbroken,
}

/** Characters that sort as others do, and in which form. A capital has the next form but one. */
const EQUIVALENTS: [Form, Record<string, string>][] = [
  [Form.lower, { ø: "o\u0338", ł: "l\u0335", đ: "d\u0335", ħ: "h\u0335" }],
  [Form.lower, { "‘": "'\ue001", "’": "'\ue002", "‚": "'\ue003", "“": '"\ue001', "”": '"\ue002', "„": '"\ue003' }],
  [Form.lowerVariant, { æ: "a\ue000e", œ: "o\ue000e", ß: "s\ue000s", ð: "d\ue000", ĳ: "ij", "…": "..." }],
  [Form.lowerVariant, { ﬁ: "fi", ﬂ: "fl", "\u2002": " ", "\u2003": " ", "\u2009": " " }],
  [Form.raised, { ª: "a", º: "o", "™": "tm" }],
  [Form.unbroken, { "\u00a0": " ", "\u202f": " ", "\u2011": "‐" }],
];

// eslint-disable-next-line no-control-regex -- These are the characters that sorting skips.
const IGNORED = /[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]/;
/** Languages that keep this order. */
const LANGUAGES = /^(?:en|de|fr(?!-CA)|it|nl|pt|id|ms|ga|sw|und)(?:-[a-z]{2})?$/i;
const LEVELS: Record<string, string[] | undefined> = {
  base: ["letters"],
  accent: ["letters", "accents"],
  case: ["letters", "cases"],
  variant: ["letters", "accents", "forms"],
};

/** Ends the letters of a key at a character that is not in the table. */
const UNKNOWN = "\uffff";
const PLAIN = "\u0001";

/** A string for each level, to be compared by code unit. */
type Key = Record<string, string>;

const rank = (index: number) => String.fromCharCode(index + 2);

function keyOfSpelling(spelling: string, form: Form): Key {
  const key = { letters: "", accents: "", cases: "", forms: "" };
  for (const character of spelling) {
    const base = BASES.indexOf(character);
    key.accents += base < 0 ? rank(ACCENTS.indexOf(character)) : PLAIN;
    key.forms += rank(base < 0 ? Form.lower : form);
    if (base < 0) continue;
    key.letters += rank(base);
    key.cases += rank(Number(form === Form.upper || form === Form.upperVariant));
  }
  return key;
}

const table = once(() => {
  const keys = new Map<string, Key>();
  const add = (character: string, spelling: string, form: Form) => {
    keys.set(character, keyOfSpelling(spelling, form));
    const capital = character.toUpperCase();
    if (capital.length === 1 && !keys.has(capital)) keys.set(capital, keyOfSpelling(spelling, form + 2));
  };
  for (const character of BASES + ACCENTS.replace(/[\ue000-\ue004]/g, "")) add(character, character, Form.lower);
  for (const [form, spellings] of EQUIVALENTS) {
    for (const character in spellings) add(character, spellings[character], form);
  }
  return keys;
});

/** A run of digits sorts as one letter: by its length without leading zeros, then by its digits. */
function keyOfNumber(digits: string): Key {
  const significant = digits.replace(/^0+(?=\d)/, "");
  if (significant.length > 254) refuseBuiltin();
  const key = keyOfSpelling("0", Form.lower);
  return { ...key, letters: key.letters + rank(significant.length) + significant };
}

function makeKey(text: string, numeric: boolean): Key {
  const keys = table();
  let [letters, accents, cases, forms] = ["", "", "", ""];
  const decomposed = text.normalize("NFD");
  for (const piece of numeric ? (decomposed.match(/\d+|[^]/g) ?? []) : decomposed) {
    const key = numeric && piece >= "0" && piece < ":" ? keyOfNumber(piece) : keys.get(piece);
    if (key === undefined && IGNORED.test(piece)) continue;
    if (key === undefined) return { letters: letters + UNKNOWN };
    letters += key.letters;
    accents += key.accents;
    cases += key.cases;
    forms += key.forms;
  }
  return { letters, accents, cases, forms };
}

/** A sort compares each text many times. */
const knownKeys = [new Map<string, Key>(), new Map<string, Key>()];

function keyOf(text: string, numeric: boolean): Key {
  const known = knownKeys[numeric ? 1 : 0];
  let key = known.get(text);
  if (key === undefined) known.set(text, (key = makeKey(text, numeric)));
  return key;
}

interface Options {
  numeric?: unknown;
  sensitivity?: string;
}

function checkSupported(locales: unknown, options: Options | undefined): void {
  const locale: unknown = Array.isArray(locales) ? locales[0] : locales;
  if (locale !== undefined && !(typeof locale === "string" && LANGUAGES.test(locale))) refuseBuiltin();
  for (const name in options) {
    if (name !== "numeric" && name !== "sensitivity") refuseBuiltin();
  }
}

/** Whether `other` agrees with all the letters before the unknown character in `letters`, if it has one. */
function reachesUnknown(letters: string, other: string): boolean {
  return letters.endsWith(UNKNOWN) && other.startsWith(letters.slice(0, -1));
}

export function localeCompare(this: unknown, that: unknown, locales?: unknown, options?: Options): number {
  if (locales !== undefined || options !== undefined) checkSupported(locales, options);
  const levels = LEVELS[options?.sensitivity ?? "variant"] ?? refuseBuiltin();
  const [first, second] = [`${this as string}`, `${that as string}`];
  if (first === second) return 0;
  const numeric = Boolean(options?.numeric);
  const a = keyOf(first, numeric);
  const b = keyOf(second, numeric);
  if (reachesUnknown(a.letters, b.letters) || reachesUnknown(b.letters, a.letters)) refuseBuiltin();
  for (const level of levels) {
    if (a[level] !== b[level]) return a[level] < b[level] ? -1 : 1;
  }
  return 0;
}
