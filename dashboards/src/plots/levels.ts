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

/** From the figures of `report.levels`. */
export function levelsFrom(
  rows: { group: string; params: Params; metric: string; value: number }[],
  unit: string,
  lookOf: (group: string) => Look,
): LevelStrip[] {
  return [...groupBy(rows, (row) => row.group)].flatMap(([group, own]) => {
    const levels = [...groupBy(own, (row) => String(row.params.level))]
      .flatMap(([name, figures]) => {
        const figureOf = (metric: string) =>
          figures.findLast((row) => row.metric === metric)?.value;
        const latency = figureOf(unit);
        return latency === undefined ? [] : { name, latency, upTo: figureOf("size") };
      })
      .sort((a, b) => a.latency - b.latency);
    return levels.length ? { group, look: lookOf(group), unit, levels } : [];
  });
}

function drawLevel(level: Level, { group, look, unit }: LevelStrip, from: number, to: number) {
  const { name, latency, upTo } = level;
  // To the digits that the report's sentences have.
  const value = latency.toFixed(Number(latency < 99.95) + Number(latency < 9.995));
  const label = [`${name} ${value}`, value].find((text) => widest([text]) <= to - from);
  const size = upTo ? `, up to ${bytes(upTo)}` : "";
  return svg(
    "g",
    {},
    svg("title", {}, `${group}: ${name} takes ${value} ${unit}${size}`),
    svg("rect", {
      x: from + 1,
      width: Math.max(to - from - 2, 1),
      height: STRIP - 3,
      fill: look.colour,
      "fill-opacity": 0.28,
    }),
    label && svg("text", { x: (from + to) / 2, y: 11.5, "font-size": 11 }, label),
  );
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
      strip.levels.map((level, i) => {
        const before = strip.levels[i - 1];
        return drawLevel(level, strip, before ? endOf(before) : left, endOf(level));
      }),
    ),
  );
  return svg("g", { class: "levels" }, rows);
}
