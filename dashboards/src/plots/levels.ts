// Cache levels, as a strip for each curve above the plot, where they hide none of the steps.
import type { Params } from "../api/shapes";
import { bytes, groupBy } from "../format";
import { svg } from "../ui/dom";
import { swatch } from "./legend";
import type { Look } from "./looks";
import { widest } from "./text";

export const STRIP = 18;

/** It ends at the footprint `upTo`, unless it is the last. */
interface Level {
  name: string;
  latency: number;
  upTo?: number;
}

export interface LevelStrip {
  group: string;
  look: Look;
  unit: string;
  levels: Level[];
}

export function levelsNote(strips: LevelStrip[] = []): string | undefined {
  return strips[0] && `The strips are the cache levels, with their latency in ${strips[0].unit}.`;
}

type Derived = { group: string; version?: string; params: Params; metric: string; value: number };

/** Each sweep's levels are a version of their own. The finest sweep finds the largest sizes. */
function ofFinestSweep(rows: Derived[]): Derived[] {
  const totalSize = (own: Derived[]) =>
    own.reduce((sum, { metric, value }) => sum + (metric === "size" ? Math.log(value) : 0), 0);
  const sweeps = [...groupBy(rows, (row) => row.version ?? "").values()];
  return sweeps.sort((a, b) => totalSize(b) - totalSize(a))[0] ?? [];
}

/** From the figures of `report.levels`. */
export function levelsFrom(
  rows: Derived[],
  unit: string,
  lookOf: (group: string) => Look,
): LevelStrip[] {
  return [...groupBy(rows, (row) => row.group)].flatMap(([group, own]) => {
    const levels = [...groupBy(ofFinestSweep(own), (row) => String(row.params.level))]
      .flatMap(([name, figures]) => {
        const figureOf = (metric: string) => figures.find((row) => row.metric === metric)?.value;
        const latency = figureOf(unit);
        return latency === undefined ? [] : { name, latency, upTo: figureOf("size") };
      })
      .sort((a, b) => a.latency - b.latency);
    return levels.length ? { group, look: lookOf(group), unit, levels } : [];
  });
}

/** `ends` has the pixel at which the first level begins, and then those at which each ends. */
function drawStrip({ group, look, unit, levels }: LevelStrip, ends: number[]): SVGElement[] {
  const [boxes, labels]: [SVGElement[], SVGElement[]] = [[], []];
  let taken = 0;
  for (const [i, { name, latency, upTo }] of levels.entries()) {
    const [from = 0, to = 0] = ends.slice(i);
    // To the digits that the report's sentences have.
    const value = latency.toFixed(Number(latency < 99.95) + Number(latency < 9.995));
    const tip = `${group}: ${name} takes ${value} ${unit}${upTo ? `, up to ${bytes(upTo)}` : ""}`;
    const size = { x: from + 1, width: Math.max(to - from - 2, 1), height: STRIP - 3 };
    boxes.push(
      svg("rect", { ...size, fill: look.colour, "fill-opacity": 0.28 }, svg("title", {}, tip)),
    );

    // The value of a narrow level reaches into its neighbours.
    const label = widest([`${name} ${value}`]) + 4 < to - from ? `${name} ${value}` : value;
    const [x, halfWidth] = [(from + to) / 2, widest([label]) / 2];
    if (x - halfWidth < taken) continue;
    labels.push(svg("text", { x, y: 11.5, "font-size": 11, "pointer-events": "none" }, label));
    taken = x + halfWidth;
  }
  return [...boxes, ...labels];
}

/** `place` turns a footprint to pixels, between `left` and `right`. The strips end at `bottom`. */
export function drawLevels(
  strips: LevelStrip[],
  place: (footprint: number) => number,
  { left, right, bottom }: { left: number; right: number; bottom: number },
): SVGElement {
  const endOf = ({ upTo }: Level) => (upTo ? Math.max(left, Math.min(place(upTo), right)) : right);
  const rows = strips.map((strip, row) =>
    svg(
      "g",
      {
        transform: `translate(0,${bottom - (strips.length - row) * STRIP})`,
        "data-colour": strip.look.colour,
      },
      svg("g", { transform: `translate(${left - 28},0)` }, swatch(strip.look)),
      drawStrip(strip, [left, ...strip.levels.map(endOf)]),
    ),
  );
  return svg("g", { class: "levels" }, rows);
}
