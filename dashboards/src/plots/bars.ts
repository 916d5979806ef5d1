import * as Plot from "@observablehq/plot";
import { distinct, number } from "../format";
import { CENTRED_TITLE, canvas, clippedAxis } from "./canvas";
import type { Chart, Point } from "./chart";
import { BOLD, LINE, widest, wrapped } from "./text";
import { tips } from "./tips";

const BAR = 15;
const MARKER_ROOM = 22;
const TICK_ROOM = 90;
const MOST_TOLD_BY_COLOUR = 4;

export function bars(chart: Chart, width: number): SVGSVGElement {
  const { points, legend, x, yLabel, showY = number } = chart;
  const split = distinct(points.map((point) => point.panel)).length > 1;
  const row = (point: Point) => x.show(point.x) + (split ? `, ${point.panel}` : "");
  const rows = distinct(points.map(row));
  const drawn = new Set(points.map((point) => point.curve));
  const curves = [...legend.keys()].filter((curve) => drawn.has(curve));
  const place = { fy: row, y: "curve" };
  // Where each bar has its name beside it, a row's label stands above its bars.
  const named = curves.length > MOST_TOLD_BY_COLOUR;
  const lines = (label: string) => wrapped(label, named ? width / BOLD : width / 2 - MARKER_ROOM);
  const labelHeight = LINE * Math.max(...rows.map((label) => (label ? lines(label).length : 0)));
  const marginLeft = Math.min(
    widest(named ? curves : rows.flatMap(lines)) + MARKER_ROOM,
    width / 2,
  );
  const marginRight = Math.max(48, widest(points.map((point) => showY(point.y))) + 4);
  const ofBars = BAR * curves.length + 2;
  const gap = 10 + (named ? labelHeight : Math.max(labelHeight - ofBars, 0));
  const marginTop = named ? gap : 6 + gap / 2;
  const colour = (point: Point) => point.look.colour;
  return canvas(
    {
      width,
      height: marginTop + rows.length * (ofBars + gap) - gap + 42,
      marginTop,
      marginLeft,
      marginRight,
      x: {
        label: yLabel,
        ...CENTRED_TITLE,
        grid: true,
        // On a scale from 0 to 0, a bar would fill the plot.
        domain: points.some(({ y, high }) => y || high) ? undefined : [0, 1],
        // Round numbers would not be round in another notation.
        ticks: chart.showY ? [0] : Math.max(1.5, (width - marginLeft - marginRight) / TICK_ROOM),
        tickFormat: number,
      },
      y: { axis: null, domain: curves, padding: 0.08 },
      fy: {
        label: null,
        domain: rows,
        axis: named ? null : "left",
        tickFormat: (label: string) => lines(label).join("\n"),
        tickPadding: MARKER_ROOM - 4,
        paddingInner: rows.length > 1 ? gap / (ofBars + gap) : 0,
        paddingOuter: 0,
      },
      color: { type: "identity" },
      marks: [
        named
          ? [
              clippedAxis(marginLeft),
              Plot.text(rows, {
                fy: String,
                text: (label: string) => lines(label).join("\n"),
                lineAnchor: "bottom",
                frameAnchor: "top-left",
                dx: -marginLeft,
                dy: -4,
                fontWeight: 600,
              }),
            ]
          : Plot.dot(points, {
              ...place,
              x: 0,
              dx: -8,
              r: 3.2,
              symbol: (point: Point) => point.look.shape,
              fill: colour,
            }),
        Plot.barX(points, {
          ...place,
          x1: 0,
          x2: "y",
          fill: colour,
          ariaLabel: "tip",
        }),
        Plot.ruleY(points, { ...place, x1: "low", x2: "high", strokeWidth: 1.5 }),
        Plot.text(points, {
          ...place,
          x: "high",
          text: (point: Point) => showY(point.y),
          textAnchor: "start",
          dx: 4,
          fontSize: 11,
        }),
        tips(points, { ...place, x: "y", maxRadius: BAR / 2 }, Plot.pointerY),
      ],
    },
    named ? undefined : legend,
  );
}
