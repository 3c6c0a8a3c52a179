// The order and punctuation of dates in each kind of English, in the letters of Unicode's date patterns:
// E is the weekday, y the year, M the month and d the day, and a letter is repeated for a longer form.

import type { Locale } from "./locale_options.ts";

export interface Conventions {
  /**
   * `fields=pattern`, separated by `|`, with the fields in the order E, y, M, d, and N for a month's name.
   * An entry with `!` comes first, and is for a weekday and a month of just that length. A single letter
   * in a pattern takes the length that was asked for.
   */
  dates: string;
  /** For `dateStyle`: full, long, medium and short. */
  styles: string;
  periods: [string, string];
  hours: 12 | 24;
  /** The short names of months, where they are not the first three letters. */
  months: string;
}

const ALONE = "E=E|y=y|M=M|N=N|d=d|yN=N y";
const MONTH_FIRST = `Nd=N d|yNd=N d, y|ENd=E, N d|EyNd=E, N d, y|${ALONE}`;
const DAY_FIRST = `Ed=E d|Nd=d N|yNd=d N y|yM=MM/y|Md=d/M|${ALONE}`;

export function conventionsOf(locale: Locale): Conventions {
  switch (locale) {
    case "en-US":
      return {
        dates: `Ed=d E|Md=M/d|yM=M/y|yMd=M/d/y|EMd=E, M/d|EyMd=E, M/d/y|${MONTH_FIRST}`,
        styles: "EEEE, MMMM d, y|MMMM d, y|MMM d, y|M/d/yy",
        periods: ["AM", "PM"],
        hours: 12,
        months: "",
      };
    case "en-CA":
      return {
        dates: `Ed=E d|Md!=MM-dd|Md=M-d|yM=y-MM|yMd!=y-MM-dd|yMd=y-M-d|EMd=E, MM-dd|EyMd=E, y-MM-dd|${MONTH_FIRST}`,
        styles: "EEEE, MMMM d, y|MMMM d, y|MMM d, y|y-MM-dd",
        periods: ["a.m.", "p.m."],
        hours: 12,
        months: "",
      };
    case "en-GB":
      return {
        dates: `Md!=dd/MM|yMd!=dd/MM/y|yMd=d/M/y|EMd=E dd/MM|EyMd=E, dd/MM/y|ENd=E d N|EyNd=E, d N y|${DAY_FIRST}`,
        styles: "EEEE, d MMMM y|d MMMM y|d MMM y|dd/MM/y",
        periods: ["am", "pm"],
        hours: 24,
        months: "Sept",
      };
    case "en-AU":
      return {
        dates: `yMd=dd/MM/y|EMd=E, d/M|EyMd=E, dd/MM/y|ENd=E d N|EyNd=E d N y|\
EMMMd!=E, d N|EyMMMd!=E, d N y|${DAY_FIRST}`,
        styles: "EEEE, d MMMM y|d MMMM y|d MMM y|d/M/yy",
        periods: ["am", "pm"],
        hours: 12,
        months: "June July Sept",
      };
    case "en-IN":
      return {
        dates: `Md!=dd/MM|yMd=d/M/y|EMd=E, dd/MM|EyMd=E, d/M/y|ENd=E, d N|EyMMMd!=E, d N, y|EyNd=E, d N y|${DAY_FIRST}`,
        styles: "EEEE, d MMMM y|d MMMM y|d MMM y|dd/MM/yy",
        periods: ["am", "pm"],
        hours: 12,
        months: "Sept",
      };
  }
}
