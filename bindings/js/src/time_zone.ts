// Which time zone plans run in.

import { CoatcheckError } from "./errors.ts";

const NAME = "([A-Za-z]{3,}|<[-+A-Za-z0-9]{3,}>)";
const OFFSET = String.raw`[-+]?([01]?\d|2[0-4])(:[0-5]?\d){0,2}`;
const CHANGE = String.raw`,(J?\d{1,3}|M([1-9]|1[0-2])\.[1-5]\.[0-6])(/[-+]?\d{1,3}(:[0-5]?\d){0,2})?`;
const POSIX_RULE = new RegExp(`^${NAME}${OFFSET}(${NAME}(${OFFSET})?((${CHANGE}){2})?)?$`);
/** In POSIX, "UTC+3" is three hours behind UTC, which nobody who writes it in an option means. */
const READS_BACKWARDS = /^(UTC|GMT)(?=[-+])/i;

let machineZone: string | undefined;

function isZone(name: string): boolean {
  // The first use of Intl takes milliseconds.
  if (name === "UTC" || (POSIX_RULE.test(name) && !READS_BACKWARDS.test(name))) return true;
  try {
    new Intl.DateTimeFormat("en", { timeZone: name });
    return true;
  } catch {
    return false;
  }
}

/** Node's Intl has no name for a rule or a file in TZ, and takes some of them for UTC. */
function zoneOfMachine(): string {
  const variable = (globalThis as { process?: { env?: { TZ?: string } } }).process?.env?.TZ ?? "";
  const name = variable.replace(/^:?(.*\/zoneinfo\/)?(posix\/)?/, "").replace(READS_BACKWARDS, "<$1>");
  if (name !== "" && isZone(name)) return name;
  return (machineZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC");
}

/** The zone that the option `timeZone` stands for. Throws if it is none. */
export function checkedZone(timeZone: string | undefined): string {
  if (timeZone === undefined) return zoneOfMachine();
  if (isZone(timeZone)) return timeZone;
  throw new CoatcheckError(`"${timeZone}" is not a time zone: give an IANA name, such as Europe/Paris`);
}
