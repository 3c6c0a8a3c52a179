// localeCompare on Latin text, in the Unicode collation order that Node uses for English. Letters
// decide first, then accents, then case. A comparison that other text would decide is refused.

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

const PRIVATE = "\ue000";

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
  [
    Form.lower,
    { "‘": "'\ue001", "’": "'\ue002", "‚": "'\ue003", "“": '"\ue001', "”": '"\ue002', "„": '"\ue003' },
  ],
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

/** A string for each level, to be compared by code unit; and `stopsAt`, the first unknown character. */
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

function findKey(character: string): Key | undefined {
  const lower = character.toLowerCase();
  const raise = lower === character ? 0 : Form.upper - Form.lower;
  if (BASES.includes(lower) || (ACCENTS.includes(lower) && lower < PRIVATE)) {
    return keyOfSpelling(lower, Form.lower + raise);
  }
  const [form, spellings] = EQUIVALENTS.find((group) => lower in group[1]) ?? [];
  return form && spellings && keyOfSpelling(spellings[lower], form + raise);
}

/** `compute` as a function that remembers its results. */
function remembering<T>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let result = known.get(text);
    if (result === undefined) known.set(text, (result = compute(text)));
    return result;
  };
}

const keyOfCharacter = remembering(findKey);

/** A run of digits sorts as one letter: by its length without leading zeros, then by its digits. */
function keyOfNumber(digits: string): Key {
  const significant = digits.replace(/^0+(?=\d)/, "");
  if (significant.length > 254) refuseBuiltin();
  const key = keyOfSpelling("0", Form.lower);
  return { ...key, letters: key.letters + rank(significant.length) + significant };
}

function makeKey(text: string, { numeric }: Options): Key {
  let [letters, accents, cases, forms] = ["", "", "", ""];
  const decomposed = text.normalize("NFD");
  for (const piece of numeric ? (decomposed.match(/\d+|[^]/gu) ?? []) : decomposed) {
    const key = numeric && piece >= "0" && piece < ":" ? keyOfNumber(piece) : keyOfCharacter(piece);
    if (key === undefined && IGNORED.test(piece)) continue;
    if (key === undefined) return { letters: letters + UNKNOWN, stopsAt: piece };
    letters += key.letters;
    accents += key.accents;
    cases += key.cases;
    forms += key.forms;
  }
  return { letters, accents, cases, forms };
}

/** A sort compares each text many times. */
const plainKeyOf = remembering((text) => makeKey(text, { numeric: false }));
const numericKeyOf = remembering((text) => makeKey(text, { numeric: true }));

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

/**
 * The order of a key that stops at an unknown character, if `other` agrees with it up to there. Against
 * a Latin letter or a digit, a letter of another script goes after and an emoji before.
 */
function orderAtUnknown({ letters, stopsAt }: Key, other: Key): number {
  if (stopsAt === undefined || !other.letters.startsWith(letters.slice(0, -1))) return 0;
  const facing = other.letters.charAt(letters.length - 1);
  if (facing < rank(BASES.indexOf("0")) || facing === UNKNOWN) return refuseBuiltin();
  // Greek, Cyrillic, Hebrew, Arabic, kana, Han and Hangul.
  if (/[Α-ωА-яא-תا-غف-يぁ-ゖァ-ヺ一-鿿\u1100-\u1112]/.test(stopsAt)) return 1;
  return /[\u2600-\u2767\u{1f300}-\u{1f64f}\u{1f680}-\u{1f6c5}]/u.test(stopsAt) ? -1 : refuseBuiltin();
}

export function localeCompare(this: unknown, that: unknown, locales?: unknown, options?: Options): number {
  if (locales !== undefined || options !== undefined) checkSupported(locales, options);
  const levels = LEVELS[options?.sensitivity ?? "variant"] ?? refuseBuiltin();
  const first = `${this as string}`;
  const second = `${that as string}`;
  if (first === second) return 0;
  const keyOf = options?.numeric ? numericKeyOf : plainKeyOf;
  const a = keyOf(first);
  const b = keyOf(second);
  const order = (a.stopsAt ?? b.stopsAt) && (orderAtUnknown(a, b) || -orderAtUnknown(b, a));
  if (order) return order;
  for (let index = 0; index < levels.length; index++) {
    const level = levels[index];
    if (a[level] !== b[level]) return a[level] < b[level] ? -1 : 1;
  }
  return 0;
}
