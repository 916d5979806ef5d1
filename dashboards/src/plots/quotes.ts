// The points that a sentence quotes: each has a ring, and its value where there is room.
import * as Plot from "@observablehq/plot";
import { number } from "../format";
import { HALO, type Point } from "./chart";
import { LINE, widest } from "./text";

const RING = 6;

/** Leaves out a label that would cover another, or lie on another point's ring. */
const uncrowded: Plot.RenderFunction = (index, scales, values, dimensions, context, next) => {
  const { x = [], y = [], text = [] } = values;
  const isBeside = (i: number, j: number) =>
    Math.abs(x[i] - x[j]) < (widest([text[i]]) + widest([text[j]])) / 2 + 4;
  const shown: number[] = [];
  for (const i of index) {
    const isOnRing = index.some((j) => isBeside(i, j) && Math.abs(y[i] - LINE - y[j]) < LINE - 4);
    const isOnLabel = shown.some((j) => isBeside(i, j) && Math.abs(y[i] - y[j]) < LINE);
    if (!isOnRing && !isOnLabel) shown.push(i);
  }
  return next?.(shown, scales, values, dimensions, context) ?? null;
};

export function quoteMarks(points: Point[], place: Plot.DotOptions): Plot.Markish {
  const quoted = points.filter((point) => point.quoted);
  return [
    Plot.dot(quoted, {
      ...place,
      r: RING,
      stroke: (point: Point) => point.look.colour,
      className: "rings",
    }),
    Plot.text(quoted, {
      ...place,
      ...HALO,
      text: (point: Point) => number(point.y),
      dy: -LINE,
      fontSize: 11,
      className: "quotes",
      render: uncrowded,
    }),
  ];
}
