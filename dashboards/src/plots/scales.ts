// The axes of curves: linear or logarithmic, and with ticks that fit.
import type * as Plot from "@observablehq/plot";
import { distinct, number } from "../format";
import { type Chart, curvesOf } from "./chart";
import { widest } from "./text";

const TICK_ROOM = 62;
const TICK_GAP = 5;
const SHORT_SWEEP = 12;
const LINEAR_UP_TO = 50;

/** Every value of a short sweep, less any whose label would touch the one before. */
function ticksAt(values: number[], place: (value: number) => number, x: Chart["x"], width: number) {
  const pixels = width / (place(values.at(-1) ?? 0) - place(values[0] ?? 0));
  const ticks: number[] = [];
  for (const value of values) {
    const last = ticks.at(-1);
    const needed = last === undefined ? 0 : (widest([x.show(last)]) + widest([x.show(value)])) / 2;
    if (last === undefined || (place(value) - place(last)) * pixels >= needed + TICK_GAP)
      ticks.push(value);
  }
  return ticks;
}

/** Logarithmic where the values were swept by a factor, and so crowd at the low end. */
export function xScale({ points, x }: Chart, width: number): Plot.ScaleOptions {
  const values = distinct(points.map((point) => Number(point.x))).sort((a, b) => a - b);
  const [least = 0, second = 0] = values;
  const [middle = 0, most = 0] = [values[(values.length - 1) >> 1], values.at(-1)];
  const room = Math.max(2, Math.floor(width / TICK_ROOM));
  const scale = { label: x.label, tickFormat: x.show, inset: 8 };
  const isShort = values.length <= SHORT_SWEEP;
  if (least === 0 && values.length > 3 && middle <= most / 8) {
    const ticks = ticksAt(values, (value) => Math.log1p((2 * value) / second), x, width);
    const label = `${x.label} (log scale, from 0)`;
    return { ...scale, label, type: "symlog", constant: second / 2, ticks };
  }
  if (least <= 0 || most / least < 8 || middle > (least + most) / 3) {
    const ticks = isShort ? ticksAt(values, Number, x, width) : Math.min(room, most - least);
    return { ...scale, ticks };
  }
  const first = Math.ceil(Math.log2(least));
  const powers = Math.floor(Math.log2(most)) - first + 1;
  const ticks = isShort
    ? ticksAt(values, Math.log, x, width)
    : Array.from({ length: powers }, (_, i) => 2 ** (first + i)).filter(
        (_, i) => i % Math.ceil(powers / room) === 0,
      );
  return { ...scale, label: `${x.label} (log₂ scale)`, type: "log", base: 2, ticks };
}

/** From zero, unless that would flatten a quarter of a curve against the axis. */
export function yScale({ points, yLabel }: Chart, headroom: number): Plot.ScaleOptions {
  const least = Math.min(...points.map((point) => point.low));
  const most = Math.max(...points.map((point) => point.high));
  const scale = { labelArrow: "none", labelAnchor: "top", grid: true, tickFormat: number } as const;
  const quartiles = curvesOf(points).map(
    (curve) => curve.map(({ y }) => y).sort((a, b) => a - b)[curve.length >> 2] as number,
  );
  if (least <= 0 || most / Math.min(...quartiles) < LINEAR_UP_TO) {
    const domain = [Math.min(0, least), most * (1 + headroom) || 1];
    return { ...scale, label: yLabel, domain, nice: true, ticks: 5 };
  }
  const top = most * (most / least) ** (0.04 + 1.4 * headroom);
  const first = Math.floor(Math.log10(least));
  const decades = Array.from({ length: Math.log10(top) - first + 1 }, (_, i) => 10 ** (first + i));
  const ticks = decades.length > 3 ? decades : decades.flatMap((decade) => [decade, 3 * decade]);
  return {
    ...scale,
    label: `${yLabel}, log scale`,
    type: "log",
    domain: [10 ** first, top],
    ticks: ticks.filter((tick) => tick <= top),
  };
}
