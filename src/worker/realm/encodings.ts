// Base 64 and UTF-8, which QuickJS lacks.

import { once } from "./define.ts";
import { domError } from "./errors.ts";
import { refuseBuiltin } from "./refusal.ts";

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const invalid = (message: string) => domError("InvalidCharacterError", 5, message);

export function btoa(input: unknown): string {
  const bytes = `${input as string}`;
  if (/[\u0100-\uffff]/.test(bytes)) throw invalid("Invalid character");
  let text = "";
  for (let at = 0; at < bytes.length; at += 3) {
    const bits = (bytes.charCodeAt(at) << 16) | (bytes.charCodeAt(at + 1) << 8) | bytes.charCodeAt(at + 2);
    text += DIGITS[bits >> 18] + DIGITS[(bits >> 12) & 63];
    text += at + 1 < bytes.length ? DIGITS[(bits >> 6) & 63] : "=";
    text += at + 2 < bytes.length ? DIGITS[bits & 63] : "=";
  }
  return text;
}

export function atob(input: unknown): string {
  let text = `${input as string}`.replace(/[\t\n\f\r ]+/g, "");
  if (text.length % 4 === 0) text = text.slice(0, -2) + text.slice(-2).replace(/=+$/, "");
  if (/[^A-Za-z\d+/]/.test(text)) throw invalid("Invalid character");
  if (text.length % 4 === 1) throw invalid("The string to be decoded is not correctly encoded.");
  let bytes = "";
  let bits = 0;
  for (let at = 0; at < text.length; at++) {
    bits = (bits << 6) | DIGITS.indexOf(text[at]);
    if (at % 4 !== 0) bytes += String.fromCharCode((bits >> (6 - 2 * (at % 4))) & 255);
  }
  return bytes;
}

export const textEncoderClass = once(
  () =>
    class TextEncoder {
      get encoding(): string {
        return "utf-8";
      }

      encode(input: unknown = ""): Uint8Array {
        const bytes = unescape(encodeURIComponent(`${input as string}`.toWellFormed()));
        return new Uint8Array(bytes.length).map((_zero, at) => bytes.charCodeAt(at));
      }

      encodeInto(): never {
        return refuseBuiltin();
      }
    },
);
