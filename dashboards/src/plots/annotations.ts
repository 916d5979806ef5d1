// Labels above a time axis, in as many rows as it takes for none to print over another.
import { groupBy } from "../format";
import { svg } from "../ui/dom";
import { BOLD, clipped, widest } from "./text";

const ROW = 17;
const MOST_ROWS = 5;
const GAP = 5;
/** Events closer than this, in pixels, are one wave. */
const WAVE_GAP = 120;

/** Something that happened to one line of a plot. */
export interface Occurrence {
  x: number;
  line: string;
  what: string;
}

export interface Annotation {
  kind: string;
  x: number;
  text: string;
}

/** A fleet takes up a driver card by card, and that is one wave. A pause begins another, as does a
 * card that has already had its turn. */
export function waves<One extends Occurrence>(events: One[]): [One, ...One[]][] {
  const inOrder = events.toSorted((a, b) => a.x - b.x);
  const found: [One, ...One[]][] = [];
  for (const alike of groupBy(inOrder, ({ what }) => what).values()) {
    const lines = new Set<string>();
    let lastX = Number.NEGATIVE_INFINITY;
    for (const event of alike) {
      if (event.x - lastX > WAVE_GAP || lines.has(event.line)) {
        found.push([event]);
        lines.clear();
      } else found.at(-1)?.push(event);
      lines.add(event.line);
      lastX = event.x;
    }
  }
  return found;
}

/** Beside its `x`, on the right if there is room. The first come first: one that finds no room in
 * any row is left out. */
export function arrange(annotations: Annotation[], width: number) {
  const placed: (Annotation & { row: number; left: number; right: number })[] = [];
  for (const annotation of annotations) {
    const text = clipped(annotation.text, width / BOLD);
    const size = widest([text]) * BOLD;
    const fitsRight = annotation.x + GAP + size <= width;
    const left = fitsRight ? annotation.x + GAP : Math.max(0, annotation.x - GAP - size);
    const right = left + size;
    const taken = placed.filter((one) => one.left < right + GAP && left < one.right + GAP);
    const row = [...Array(MOST_ROWS).keys()].find((free) => taken.every(({ row }) => row !== free));
    if (row !== undefined) placed.push({ ...annotation, text, row, left, right });
  }
  const height = ROW * Math.max(0, ...placed.map(({ row }) => row + 1));
  const draw = (top: number) =>
    svg(
      "g",
      {
        class: "annotations",
        fill: "currentColor",
        stroke: "var(--surface, white)",
        "stroke-width": 4,
        "paint-order": "stroke",
      },
      placed.map(({ kind, x, text, row, left, right }) => {
        const place =
          right <= x ? { x: right, "text-anchor": "end" } : { x: left, "text-anchor": "start" };
        const weight = kind === "changes" ? 600 : 400;
        const y = top + row * ROW + 12;
        return svg("text", { class: kind, ...place, y, "font-weight": weight }, text);
      }),
    );
  return { height, draw };
}
