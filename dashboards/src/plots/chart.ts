// Figures made ready to draw, as curves, bars or a heat map.
import type { Value } from "../api/shapes";
import { groupBy } from "../format";
import type { Legend } from "./legend";
import type { Look } from "./looks";

export interface Point {
  /** Points with the same `curve` and `panel` are joined. */
  curve: string;
  look: Look;
  panel: string;
  x: Value;
  y: number;
  low: number;
  high: number;
  tip: string;
  /** Whether a sentence beside the plot quotes it. */
  quoted?: boolean;
}

export interface Chart {
  points: Point[];
  legend: Legend;
  x: { label: string; show: (value: Value) => string };
  yLabel: string;
  /** For bars, where a plain number would not do. */
  showY?: (value: number) => string;
}

export function curvesOf(points: Point[]): [Point, ...Point[]][] {
  return [...groupBy(points, (point) => `${point.panel}\n${point.curve}`).values()];
}

/** Keeps a text legible over lines. */
export const HALO = { fill: "currentColor", stroke: "var(--surface, white)", strokeWidth: 4 };

/** An axis around the values that is at least 1% long, so that steady ones look steady. */
export function around(values: (number | null)[]): [number, number] {
  const known = values.filter((value) => value !== null).sort((a, b) => a - b);
  const [least = 0, most = 0] = [known[0], known.at(-1)];
  const slack = Math.max(0, (Math.abs(most) || 1) / 100 - (most - least)) / 2;
  return [least - slack, most + slack];
}
