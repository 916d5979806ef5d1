import { type Arguments, linkTo } from "../address";
import type { Ratio } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { distinct, groupBy, quantity } from "../format";
import { bars } from "../plots/bars";
import { curves, type Level } from "../plots/curves";
import { figure } from "../plots/figure";
import { heat } from "../plots/heat";
import { type Content, h } from "../ui/dom";
import { card, emptyState } from "../ui/notices";
import { chartOf, dataOf } from "./chart";
import { fetchValues, type Scope, type Slice, type Valued } from "./slice";

export const DOUBTFUL_FLAGS: Ratio["flags"] = ["throttled", "noisy", "doubtful"];

export const INTERVALS_NOTE = "Bands and whiskers span the 95% intervals.";

export interface Extras {
  levels?: Level[];
  levelsOf?: string;
  asHeatMap?: boolean;
  link?: Content;
}

export function levelsNote(levelsOf?: string): string | undefined {
  return levelsOf && `Dotted lines end the cache levels; the labels are for ${levelsOf}.`;
}

function noteOf(
  rows: Valued[],
  slice: Slice,
  catalogue: Catalogue,
  { levelsOf, asHeatMap }: Extras,
): string {
  const pins = catalogue.showAll(slice.benchmark, slice.pins);
  const better = rows[0]?.better;
  const doubts = DOUBTFUL_FLAGS.map((flag) => [
    flag,
    rows.filter((row) => row.flags.includes(flag)).length,
  ]).filter(([, points]) => points);
  return [
    `${slice.benchmark}${pins && ` at ${pins}`}.`,
    better !== "neither" && `${better === "lower" ? "Lower" : "Higher"} is better.`,
    !asHeatMap && INTERVALS_NOTE,
    levelsNote(levelsOf),
    ...doubts.map(([flag, points]) => `Points flagged ${flag}: ${points}.`),
  ]
    .filter(Boolean)
    .join(" ");
}

export function sliceFigure(
  rows: Valued[],
  slice: Slice,
  scope: Scope,
  catalogue: Catalogue,
  extras: Extras = {},
): HTMLElement {
  if (!rows.length)
    return card(
      slice.title,
      emptyState(
        "Not measured here yet",
        h("a", { href: linkTo("submit", { from: slice.benchmark }) }, `Run ${slice.benchmark}`),
        " to see this plot.",
      ),
    );
  const numeric = rows.every((row) => typeof row.params[slice.x] === "number");
  const chart = chartOf(rows, slice, scope, catalogue, extras.asHeatMap ?? false);
  const draw = (width: number) =>
    extras.asHeatMap
      ? heat(chart, width)
      : numeric
        ? curves(chart, width, extras.levels)
        : bars(chart, width);
  return figure(
    { title: slice.title, note: noteOf(rows, slice, catalogue, extras), link: extras.link },
    { draw, data: dataOf(rows, slice, scope) },
  );
}

export function exploreLink(
  { benchmark, metric, x, split, pins }: Slice,
  scope: Scope,
): HTMLElement {
  const held: Arguments = Object.fromEntries(
    Object.entries(pins).map(([name, value]) => [`at.${name}`, value]),
  );
  const href = linkTo("explore", {
    ...scope.filters,
    benchmark,
    metric,
    x,
    split: split ?? "",
    by: scope.by,
    ...held,
  });
  return h("a", { href }, "Explore");
}

/** From the figures of `report.levels`. */
export function levelsFrom(
  rows: Pick<Valued, "group" | "params" | "metric" | "value">[],
  metric: string,
  labelled: string | undefined,
  colourOf: (group: string) => string,
): Level[] {
  const levels = [...groupBy(rows, (row) => `${row.group}\n${row.params.level}`).values()].flatMap(
    (figures) => {
      const latency = figures.findLast((row) => row.metric === metric);
      const upTo = figures.findLast((row) => row.metric === "size")?.value;
      if (!latency) return [];
      const name = String(latency.params.level);
      return {
        name,
        upTo,
        latency: latency.value,
        label: `${name}\n${quantity(Math.round(latency.value), metric)}`,
        colour: colourOf(latency.group),
        labelled: latency.group === labelled,
      };
    },
  );
  return levels.sort((a, b) => a.latency - b.latency);
}

/** A standard slice. The staircase also gets its cache levels, and the imported `overlays`. */
export async function standardFigure(
  slice: Slice,
  scope: Scope,
  catalogue: Catalogue,
  overlays: string[] = [],
  baseline?: string,
): Promise<HTMLElement> {
  const [levelRows, ...curveRows] = await Promise.all([
    slice.benchmark === "latency.global" ? fetchValues(scope, "report.levels") : [],
    fetchValues(scope, slice.benchmark, slice.metric, slice.pins),
    ...overlays.map((benchmark) => fetchValues(scope, benchmark, slice.metric)),
  ]);
  const groups = distinct(levelRows.map((row) => row.group));
  const levelsOf = groups.find((group) => group === baseline) ?? groups[0];
  const colourOf = (group: string) =>
    catalogue.look(scope.by === "arch" ? "arch" : "model", group).colour;
  const levels = levelsFrom(levelRows, slice.metric, levelsOf, colourOf);
  return sliceFigure(curveRows.flat(), slice, scope, catalogue, {
    levels,
    levelsOf,
    link: exploreLink(slice, scope),
  });
}
