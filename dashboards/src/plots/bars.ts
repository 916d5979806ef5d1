import * as Plot from "@observablehq/plot";
import { distinct, number } from "../format";
import { canvas, widest } from "./canvas";
import { type Chart, type Point, TIP } from "./chart";

const BAR = 15;

export function bars({ points, legend, x, yLabel }: Chart, width: number): SVGSVGElement {
  const split = distinct(points.map((point) => point.panel)).length > 1;
  const row = (point: Point) => x.show(point.x) + (split ? `, ${point.panel}` : "");
  const rows = distinct(points.map(row));
  const curves = distinct(points.map((point) => point.curve));
  const place = { fy: row, y: "curve" };
  return canvas(
    {
      width,
      height: 56 + rows.length * (BAR * curves.length + 12),
      marginTop: 12,
      marginLeft: Math.min(widest(rows) + 14, width / 2),
      marginRight: 48,
      x: {
        label: yLabel,
        labelAnchor: "center",
        labelArrow: "none",
        labelOffset: 38,
        grid: true,
        // On a scale from 0 to 0, a bar would fill the plot.
        domain: points.some(({ y, high }) => y || high) ? undefined : [0, 1],
        ticks: width / 120,
        tickFormat: number,
      },
      y: { axis: null, domain: curves, padding: 0.08 },
      fy: { label: null, domain: rows, axis: "left", padding: 10 / (BAR * curves.length + 12) },
      color: { type: "identity" },
      marks: [
        Plot.barX(points, {
          ...place,
          x1: 0,
          x2: "y",
          fill: (point: Point) => point.look.colour,
          ariaLabel: "tip",
        }),
        Plot.ruleY(points, { ...place, x1: "low", x2: "high", strokeWidth: 1.5 }),
        Plot.text(points, {
          ...place,
          x: "high",
          text: (point: Point) => number(point.y),
          textAnchor: "start",
          dx: 4,
          fontSize: 11,
        }),
        Plot.tip(points, Plot.pointerY({ ...place, x: "y", maxRadius: BAR / 2, ...TIP })),
      ],
    },
    legend,
  );
}
