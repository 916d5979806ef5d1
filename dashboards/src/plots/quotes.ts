// The points that a sentence quotes: each has a ring, and its value where there is room.
import * as Plot from "@observablehq/plot";
import { distinct, number } from "../format";
import { HALO, type Point } from "./chart";
import { LINE, widest } from "./text";

const RING = 6;

/** In pixels, around its centre. */
type Box = { x: number; y: number; width: number; height: number };
type Spot = Box & { point: Point };

function overlap(a: Box, b: Box): boolean {
  return (
    2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height
  );
}

/** Rings that lie on each other share a label. */
function labelOf(rings: Spot[]): string {
  const values = rings.map(({ point }) => point.y);
  const texts = distinct(values.map(number));
  if (texts.length <= 2) return texts.join(", ");
  return `${number(Math.min(...values))} to ${number(Math.max(...values))}`;
}

/** Above, below or beside the rings, in that order, as far as the frame allows. */
function placesFor(text: string, rings: Box[], frame: Plot.Dimensions): Box[] {
  const { x, y } = rings[0] as Box;
  const heights = rings.map((ring) => ring.y);
  const size = { width: widest([text]), height: LINE - 2 };
  const [left, right] = [frame.marginLeft + size.width / 2, frame.width - size.width / 2];
  const [centred, aside] = [Math.max(left, Math.min(x, right)), RING + 2 + size.width / 2];
  return [
    { x: centred, y: Math.min(...heights) - LINE },
    { x: centred, y: Math.max(...heights) + LINE },
    { x: x + aside, y },
    { x: x - aside, y },
  ]
    .filter((at) => at.x >= left && at.x <= right && at.y < frame.height - frame.marginBottom)
    .map((at) => ({ ...at, ...size }));
}

/** No label lies on another label, on a ring, or on a point of another curve. */
function placeLabels(spots: Spot[], frame: Plot.Dimensions): (Box & { text: string })[] {
  const labels: (Box & { text: string })[] = [];
  const waiting = new Set(spots.filter(({ point }) => point.quoted));
  for (const ring of waiting) {
    const together = [...waiting].filter(({ x, y }) => x === ring.x && Math.abs(y - ring.y) < RING);
    for (const one of together) waiting.delete(one);
    const text = labelOf(together);
    const others = spots
      .filter(({ point }) => point.quoted || point.curve !== ring.point.curve)
      .filter((spot) => !together.includes(spot));
    const place = placesFor(text, together, frame).find(
      (box) => ![...labels, ...others].some((other) => overlap(box, other)),
    );
    if (place) labels.push({ ...place, text });
  }
  return labels;
}

export function quoteMarks(points: Point[], place: Plot.DotOptions): Plot.Markish {
  const quoted = points.filter((point) => point.quoted);
  if (!quoted.length) return null;
  const render: Plot.RenderFunction = (index, scales, values, frame, context, next) => {
    const spots = [...index].map((i): Spot => {
      const point = points[i] as Point;
      const size = point.quoted ? 2 * RING : RING;
      return { point, x: values.x?.[i], y: values.y?.[i], width: size, height: size };
    });
    const labels = placeLabels(spots, frame);
    const [x, y, text] = (["x", "y", "text"] as const).map((key) => labels.map((one) => one[key]));
    const moved = Object.assign({}, values, { x, y, text });
    return next?.([...labels.keys()], scales, moved, frame, context) ?? null;
  };
  const stroke = (point: Point) => point.look.colour;
  return [
    Plot.dot(quoted, { ...place, r: RING, stroke, className: "rings" }),
    Plot.text(points, { ...place, ...HALO, text: "y", fontSize: 11, className: "quotes", render }),
  ];
}
