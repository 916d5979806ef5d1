import { linkTo } from "../address";
import type { Ratio } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { bars } from "../plots/bars";
import { curves } from "../plots/curves";
import { figure } from "../plots/figure";
import { heat } from "../plots/heat";
import { type LevelStrip, levelsFrom, levelsNote } from "../plots/levels";
import { type Content, h } from "../ui/dom";
import { card, emptyState } from "../ui/notices";
import { chartOf, dataOf } from "./chart";
import { fetchValues, pinArguments, type Scope, type Slice, type Valued } from "./slice";

export const DOUBTFUL_FLAGS: Ratio["flags"] = ["throttled", "noisy", "doubtful"];

export const INTERVALS_NOTE = "Bands and whiskers span the 95% intervals.";

interface Extras {
  levels?: LevelStrip[];
  asHeatMap?: boolean;
  link?: Content;
}

export function flagsNote(rows: Valued[]): string {
  return DOUBTFUL_FLAGS.flatMap((flag) => {
    const points = rows.filter((row) => row.flags.includes(flag)).length;
    return points > 0 ? `Points flagged ${flag}: ${points}.` : [];
  }).join(" ");
}

function noteOf(
  rows: Valued[],
  slice: Slice,
  catalogue: Catalogue,
  { levels, asHeatMap }: Extras,
): string {
  const pins = catalogue.showAll(slice.benchmark, slice.pins);
  const better = rows[0]?.better;
  return [
    `${slice.benchmark}${pins && ` at ${pins}`}.`,
    better !== "neither" && `${better === "lower" ? "Lower" : "Higher"} is better.`,
    !asHeatMap && INTERVALS_NOTE,
    levelsNote(levels),
    flagsNote(rows),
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

function exploreLink({ benchmark, metric, x, split, pins }: Slice, scope: Scope): HTMLElement {
  const href = linkTo("explore", {
    ...scope.filters,
    benchmark,
    metric,
    x,
    split: split ?? "",
    by: scope.by,
    ...pinArguments(pins),
  });
  return h("a", { href }, "Explore");
}

/** A standard slice. The staircase also gets its cache levels, and imported rows `overlaid`. */
export async function standardFigure(
  slice: Slice,
  scope: Scope,
  catalogue: Catalogue,
  overlaid: Valued[] = [],
): Promise<HTMLElement> {
  const [levelRows, rows] = await Promise.all([
    slice.benchmark === "latency.global" ? fetchValues(scope, "report.levels") : [],
    fetchValues(scope, slice.benchmark, slice.metric, slice.pins),
  ]);
  const levels = levelsFrom(levelRows, slice.metric, (group) =>
    catalogue.look(scope.by === "arch" ? "arch" : "model", group),
  );
  return sliceFigure([...rows, ...overlaid], slice, scope, catalogue, {
    levels,
    link: exploreLink(slice, scope),
  });
}
