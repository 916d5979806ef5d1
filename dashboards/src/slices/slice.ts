// A slice is one metric of one benchmark along one parameter, with the others held still.
import type { Arguments } from "../address";
import { get } from "../api/client";
import type { Comparison, Params, Ratio, SeriesList } from "../api/shapes";

export interface Slice {
  title: string;
  benchmark: string;
  metric: string;
  x: string;
  /** A second parameter, with a curve or a panel for each of its values. */
  split?: string;
  pins: Params;
}

/** Whose figures a page shows. */
export interface Scope {
  by: string;
  /** Under the API's own names, such as `job`. */
  filters: Arguments;
  /** The filters are patterns, and may let more through than these. */
  groups?: string[];
}

export type Valued = Ratio & { value: number };

export function hasValue(row: Ratio): row is Valued {
  return row.value !== null;
}

/** Filters that narrow a request. Text that the filter's syntax cannot hold is left to `holds`. */
function paramFilters(pins: Params): string[] {
  return Object.entries(pins)
    .filter(
      ([name, value]) =>
        /^[\w.-]+$/.test(name) &&
        (Number.isInteger(value) || /^[a-z][\w.-]*$/i.test(String(value))),
    )
    .map(([name, value]) => `${name}=${value}`);
}

/** The filters, with a pin in the place of their own values for its parameter. */
export function narrowed(filters: Arguments, pins: Params): Arguments {
  const held = paramFilters(pins);
  const nameOf = (pair: unknown) => String(pair).split("=")[0];
  const others = [filters.param ?? []]
    .flat()
    .filter((pair) => !held.some((pin) => nameOf(pin) === nameOf(pair)));
  return { ...filters, param: [...others, ...held] };
}

/** As an address holds them. */
export function pinArguments(pins: Params): Arguments {
  return Object.fromEntries(Object.entries(pins).map(([name, value]) => [`at.${name}`, value]));
}

export function holds(params: Params, pins: Params): boolean {
  return Object.entries(pins).every(([name, value]) => params[name] === value);
}

export async function compare(scope: Scope, args: Arguments): Promise<Comparison> {
  const reply = await get<Comparison>("compare", { by: scope.by, ...scope.filters, ...args });
  const rows = scope.groups?.flatMap((group) => reply.rows.filter((row) => row.group === group));
  return { ...reply, rows: rows ?? reply.rows };
}

export function valuesOf({ rows }: Comparison, benchmark: string, metric?: string): Valued[] {
  return rows
    .filter(hasValue)
    .filter((row) => row.benchmark === benchmark && row.metric === (metric ?? row.metric));
}

export async function fetchValues(
  scope: Scope,
  benchmark: string,
  metric?: string,
  pins: Params = {},
): Promise<Valued[]> {
  const reply = await compare(scope, { ...narrowed(scope.filters, pins), benchmark, metric });
  return valuesOf(reply, benchmark, metric).filter((row) => holds(row.params, pins));
}

/** What there is to draw. The reply is small, however many cards the scope has. */
export function fetchSeries(
  { by, filters }: Scope,
  benchmark?: string | string[],
  metric?: string,
): Promise<SeriesList> {
  return get<SeriesList>("series", { by, ...filters, benchmark, metric });
}
