import type { Params, Value } from "./api/shapes";

const SIGNIFICANT = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

export function number(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-3)) return value.toExponential(3);
  return (size >= 1000 ? WHOLE : SIGNIFICANT).format(value);
}

export function bytes(value: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), BYTE_UNITS.length - 1);
  return `${number(value / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

export function quantity(value: number, unit: string): string {
  return unit === "B" ? bytes(value) : `${number(value)} ${unit}`;
}

export function interval(low: number | null, high: number | null): string {
  return low === null || high === null ? "" : `${number(low)} to ${number(high)}`;
}

export function percentChange(ratio: number | null): string {
  if (ratio === null) return "";
  const percent = Math.abs(100 * (ratio - 1)).toFixed(1);
  return `${ratio < 1 && percent !== "0.0" ? "−" : "+"}${percent}%`;
}

export function count(amount: number, noun: string): string {
  return `${WHOLE.format(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** In UTC, so that a shared view reads the same everywhere. */
export function moment(time: string): string {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

export function pairs(
  params: Params,
  show: (name: string, value: Value) => string = (_, value) => String(value),
): string {
  return Object.entries(params)
    .map(([name, value]) => `${name} = ${show(name, value)}`)
    .join(", ");
}

/** "a, b, c and 4 more" */
export function firstFew(names: string[], most: number): string {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${number(more)} more` : "");
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}

export function distinct<Item>(items: Item[]): Item[] {
  return [...new Set(items)];
}

export function differIn<Item>(items: Item[], field: keyof Item): boolean {
  return distinct(items.map((item) => item[field])).length > 1;
}

export function groupBy<Item>(
  items: Item[],
  keyOf: (item: Item) => string,
): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

const COLLATOR = new Intl.Collator("en", { numeric: true });

export function byValue(a: Value, b: Value): number {
  return typeof a === "number" && typeof b === "number"
    ? a - b
    : COLLATOR.compare(String(a), String(b));
}
