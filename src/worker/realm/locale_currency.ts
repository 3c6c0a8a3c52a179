// How English writes each currency.

import type { Locale } from "./locale_options.ts";
import { refuseBuiltin } from "./refusal.ts";

/** The currencies, past and present, that do not have two decimals. */
const DECIMALS = [
  `ADP AFN ALL BIF BYR CLP COP DJF ESP GNF HUF IDR IQD IRR ISK ITL JPY KMF KPW KRW LAK LBP LUF MGA MGF MMK MRO
PKR PYG RWF SLL SOS STD SYP TMM TRL UGX UYI VND VUV XAF XOF XPF YER ZMK ZWD`,
  "",
  "",
  "BHD JOD KWD LYD OMR TND",
  "CLF UYW",
];

/** Each entry is a code and its symbol, and the first that fits counts. Any other is written as its code. */
const SYMBOLS = `AUDA$ BRLR$ CADCA$ CNYCN¥ EUR€ GBP£ HKDHK$ ILS₪ INR₹ JPYJP¥ KRW₩ MXNMX$ NZDNZ$ PHP₱ TWDNT$ \
USDUS$ VND₫ XAFFCFA XCDEC$ XCGCg. XOFF\u202fCFA XPFCFPF`;
const LOCAL_SYMBOLS: Record<Locale, string> = {
  "en-US": `USD$ JPY¥ ${SYMBOLS}`,
  "en-GB": SYMBOLS,
  "en-CA": `CAD$ XCGCg ${SYMBOLS}`,
  "en-AU": "AUD$ SCRRs XCGCg. XPFCFP",
  "en-IN": `USD$ ${SYMBOLS}`,
};
const NARROW_SYMBOLS = "AUD$ BRLR$ CAD$ CHFCHF CNY¥ EUR€ GBP£ HKD$ INR₹ JPY¥ KRW₩ MXN$ NZD$ SGD$ USD$";

export function currencyDecimals(code: string): number {
  const decimals = DECIMALS.findIndex((codes) => codes.includes(code));
  return decimals < 0 ? 2 : decimals;
}

export function currencySymbol(code: string, locale: Locale, display = "symbol"): string {
  const among = (symbols: string) => symbols.split(" ").find((entry) => entry.startsWith(code))?.slice(3);
  if (code === "XXX") refuseBuiltin();
  if (display === "narrowSymbol") return among(NARROW_SYMBOLS) ?? refuseBuiltin();
  return display === "code" ? code : (among(LOCAL_SYMBOLS[locale]) ?? code);
}
