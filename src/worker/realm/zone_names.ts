// The names with which Node ends a date's text, for the time zones that most people live in.

import { posixOffsets } from "./zone_rules.ts";

/** Hours east of UTC in winter, the name with `*` where the season goes, and the zones' cities. */
const ZONES: [number, string, string][] = [
  [-10, "Hawaii-Aleutian * Time", "Honolulu"],
  [-9, "Alaska * Time", "Anchorage"],
  [-8, "Pacific * Time", "Los_Angeles Vancouver"],
  [-7, "Mountain * Time", "Denver Phoenix Edmonton Boise"],
  [-6, "Central * Time", "Chicago Winnipeg Mexico_City"],
  [-5, "Eastern * Time", "New_York Toronto Detroit"],
  [-5, "Colombia * Time", "Bogota"],
  [-4, "Atlantic * Time", "Halifax"],
  [-3, "Brasilia * Time", "Sao_Paulo"],
  [-3, "Argentina * Time", "Buenos_Aires"],
  [0, "Greenwich Mean Time", "London Dublin Reykjavik Accra"],
  [0, "Western European * Time", "Lisbon"],
  [1, "Central European * Time", "Amsterdam Belgrade Berlin Brussels Budapest Copenhagen Madrid Oslo"],
  [1, "Central European * Time", "Paris Prague Rome Stockholm Vienna Warsaw Zagreb Zurich"],
  [1, "West Africa Time", "Lagos"],
  [2, "Eastern European * Time", "Athens Bucharest Cairo Helsinki Kyiv Riga Sofia Tallinn Vilnius"],
  [2, "Israel * Time", "Jerusalem"],
  [2, "South Africa * Time", "Johannesburg"],
  [3, "Moscow * Time", "Moscow"],
  [3, "East Africa Time", "Nairobi"],
  [4, "Gulf * Time", "Dubai"],
  [5, "Pakistan * Time", "Karachi"],
  [5.5, "India * Time", "Kolkata Calcutta"],
  [6, "Bangladesh * Time", "Dhaka"],
  [7, "Indochina Time", "Bangkok Ho_Chi_Minh"],
  [7, "Western Indonesia Time", "Jakarta"],
  [8, "China * Time", "Shanghai"],
  [8, "Hong Kong * Time", "Hong_Kong"],
  [8, "Philippine * Time", "Manila"],
  [8, "Singapore * Time", "Singapore"],
  [9, "Japan * Time", "Tokyo"],
  [9, "Korean * Time", "Seoul"],
  [10, "Australian Eastern * Time", "Brisbane Melbourne Sydney"],
  [12, "New Zealand * Time", "Auckland"],
];

/** Before this, some of these zones had other offsets. */
const SINCE = Date.UTC(2015, 0);

function summerName(name: string, city: string): string {
  if (city === "London") return "British Summer Time";
  if (city === "Dublin") return "Irish Standard Time";
  return name.replace("*", /European|Brasilia/.test(name) ? "Summer" : "Daylight");
}

/** "GMT+05:30", or in short "GMT+5:30" and "GMT-8". */
export function offsetName(hours: number, length: "long" | "short"): string {
  const minutes = Math.round(Math.abs(hours) * 3600) / 60;
  const clock = [minutes / 60, minutes % 60].map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
  return `GMT${hours < 0 ? "-" : "+"}${length === "long" ? clock : clock.replace(/^0|:00/g, "")}`;
}

/** The long name at `time`, when the zone is `hours` east of UTC, if it is known. */
export function zoneName(zone: string, time: number, hours: number): string | undefined {
  const city = zone.slice(zone.lastIndexOf("/") + 1);
  if (city === "UTC") return "Coordinated Universal Time";
  if (hours !== 0 && posixOffsets(zone) !== undefined) return offsetName(hours, "long");
  const found = ZONES.find((row) => row[2].split(" ").includes(city));
  if (found === undefined || time < SINCE) return undefined;
  const [winter, name] = found;
  if (hours === winter) return name.replace("*", "Standard");
  return hours === winter + 1 ? summerName(name, city) : undefined;
}

/** The long names that each language abbreviates. It writes the others as an offset. */
const ABBREVIATIONS: Partial<Record<string, string>> = {
  "en-US": `Hawaii-Aleutian Standard=HST,Alaska Standard=AKST,Alaska Daylight=AKDT,Pacific Standard=PST,\
Pacific Daylight=PDT,Mountain Standard=MST,Mountain Daylight=MDT,Central Standard=CST,Central Daylight=CDT,\
Eastern Standard=EST,Eastern Daylight=EDT,Atlantic Standard=AST,Atlantic Daylight=ADT,Greenwich Mean=GMT`,
  "en-GB": `Greenwich Mean=GMT,British Summer=BST,Western European Standard=WET,Western European Summer=WEST,\
Central European Standard=CET,Central European Summer=CEST,Eastern European Standard=EET,\
Eastern European Summer=EEST,Gulf Standard=GST`,
};

/** What `locale` makes of a long name, if that is known. */
export function shortZoneName(name: string, hours: number, locale: string): string | undefined {
  if (name === "Coordinated Universal Time") return "UTC";
  const pairs = ABBREVIATIONS[locale]?.split(",").map((pair) => pair.split("="));
  return pairs && (pairs.find(([long]) => `${long} Time` === name)?.[1] ?? offsetName(hours, "short"));
}
