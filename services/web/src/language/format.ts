import { language } from "./words";

const locale = navigator.languages.find((tag) => tag.startsWith(language)) ?? language;
const numbers = new Intl.NumberFormat(locale);
const dates = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
const days = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric", timeZone: "UTC" });

export const DAY = 86_400_000;
const UNITS = [
  ["year", 365 * DAY],
  ["month", 30 * DAY],
  ["day", DAY],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export const number = (value: number): string => numbers.format(value);
export const plural = (count: number, noun: string): string =>
  `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A plugin may send a time that no `Date` can hold. */
export const date = (time: number): string =>
  Number.isNaN(new Date(time).getTime()) ? "" : dates.format(time);
export const moment = (time: number): string => moments.format(time);
export const calendarDay = (isoDate: string): string => days.format(new Date(isoDate));

const inUnit = (value: number, unit: string, unitDisplay: "short" | "long"): string =>
  value.toLocaleString(locale, { style: "unit", unit, unitDisplay, maximumFractionDigits: 1 });

export function duration(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => milliseconds >= size) ?? UNITS[4];
  return inUnit(milliseconds / size, unit, unit === "minute" ? "short" : "long");
}

export function bytes(size: number): string {
  const [unit, of] = size < 1e6 ? ["kilobyte", 1e3] : size < 1e9 ? ["megabyte", 1e6] : ["gigabyte", 1e9];
  return inUnit(size / of, unit, "short");
}

export const dotted = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join(" · ");
