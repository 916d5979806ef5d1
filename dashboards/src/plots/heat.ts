import * as Plot from "@observablehq/plot";
import { byValue, distinct, number } from "../format";
import { svg } from "../ui/dom";
import { canvas } from "./canvas";
import type { Chart, Point } from "./chart";
import { BOLD, LINE, paragraph, widest, wrapped } from "./text";
import { tips } from "./tips";

const CELL_HEIGHT = 32;
const KEY_STEPS = 48;
const KEY_WIDTH = 192;

/** The colours from the least value to the greatest, in the plot's top margin. */
function key(
  label: string[],
  [least, most]: [number, number],
  colour: (value: number) => string,
): SVGElement {
  const width = KEY_WIDTH / KEY_STEPS;
  const top = LINE * label.length + 4;
  const steps = Array.from({ length: KEY_STEPS }, (_, i) =>
    svg("rect", {
      x: i * width,
      y: top,
      width: width + 0.5,
      height: 10,
      fill: colour(least + ((most - least) * i) / (KEY_STEPS - 1)),
    }),
  );
  return svg(
    "g",
    { class: "legend", "text-anchor": "start" },
    paragraph(label, 0, 12),
    steps,
    svg("text", { y: top + 24 }, number(least)),
    svg("text", { x: KEY_WIDTH, y: top + 24, "text-anchor": "end" }, number(most)),
  );
}

/** A row for each panel, and a map for each curve, on one scale of colours. */
export function heat({ points, x, yLabel }: Chart, width: number): SVGSVGElement {
  const rows = distinct(points.map((point) => point.panel));
  const columns = distinct(points.map((point) => point.x)).sort(byValue);
  const maps = distinct(points.map((point) => point.curve));
  const values = points.map((point) => point.y);
  const range: [number, number] = [Math.min(...values), Math.max(...values)];
  const marginLeft = Math.min(widest(rows) + 16, width / 2);
  const cellWidth = (width - marginLeft - 24) / columns.length;
  const every = Math.ceil((widest(columns.map(x.show)) + 10) / cellWidth);
  const place = { fy: "curve", x: "x", y: "panel" };
  const isDark = (point: Point) => point.y <= (range[0] + range[1]) / 2;
  const label = wrapped(yLabel, width);
  const titleOf = (map: string) => wrapped(map, width / BOLD);
  const titleHeight = LINE * Math.max(...maps.map((map) => titleOf(map).length)) + 20;
  const mapHeight = rows.length * CELL_HEIGHT + titleHeight;
  const plot = canvas({
    width,
    marginLeft,
    marginTop: LINE * label.length + 32 + titleHeight,
    height: LINE * label.length + 76 + maps.length * mapHeight,
    x: {
      type: "band",
      label: x.label,
      domain: columns,
      tickFormat: x.show,
      ticks: columns.filter((_, i) => i % every === 0),
      padding: 0.03,
      labelOffset: 38,
    },
    y: {
      type: "band",
      label: null,
      domain: rows,
      tickFormat: (row: string) => wrapped(row, marginLeft - 16).join("\n"),
      tickSize: 0,
      padding: 0.06,
    },
    fy: { axis: null, domain: maps, paddingInner: titleHeight / mapHeight },
    color: { scheme: "cividis", type: "linear", domain: range },
    marks: [
      Plot.cell(points, { ...place, fill: "y", ariaLabel: "tip" }),
      cellWidth > 44
        ? Plot.text(points, {
            ...place,
            text: (point: Point) => number(point.y),
            fill: (point: Point) => (isDark(point) ? "white" : "black"),
          })
        : null,
      Plot.text(maps, {
        fy: (name: string) => name,
        text: (name: string) => titleOf(name).join("\n"),
        frameAnchor: "top-left",
        lineAnchor: "bottom",
        dx: -marginLeft,
        dy: -6,
        fontWeight: 600,
      }),
      tips(points, place),
    ],
  });
  plot.append(key(label, range, (value) => plot.scale("color")?.apply(value)));
  return plot;
}
