// A slice is one metric of one benchmark along one parameter, with the others held still.
import type { Arguments } from "../address";
import { get } from "../api/client";
import type { Comparison, Params, Ratio } from "../api/shapes";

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

/** Filters that narrow a request. Text that the filter's syntax cannot hold is left to `holds`. */
export function paramFilters(pins: Params): string[] {
  return Object.entries(pins)
    .filter(
      ([name, value]) =>
        /^[\w.-]+$/.test(name) &&
        (Number.isInteger(value) || /^[a-z][\w.-]*$/i.test(String(value))),
    )
    .map(([name, value]) => `${name}=${value}`);
}

export function holds(params: Params, pins: Params): boolean {
  return Object.entries(pins).every(([name, value]) => params[name] === value);
}

export async function compare(scope: Scope, args: Arguments): Promise<Comparison> {
  const reply = await get<Comparison>("compare", { by: scope.by, ...scope.filters, ...args });
  const rows = scope.groups?.flatMap((group) => reply.rows.filter((row) => row.group === group));
  return { ...reply, rows: rows ?? reply.rows };
}

export async function fetchValues(
  scope: Scope,
  benchmark: string,
  metric?: string,
  pins: Params = {},
): Promise<Valued[]> {
  const { rows } = await compare(scope, { benchmark, metric, param: paramFilters(pins) });
  return rows.filter(
    (row): row is Valued =>
      row.value !== null && row.benchmark === benchmark && holds(row.params, pins),
  );
}
