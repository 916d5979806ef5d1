import * as Plot from "@observablehq/plot";
import { distinct } from "../format";
import { canvas } from "./canvas";
import { type Chart, curvesOf, type Point } from "./chart";
import { drawLevels, type LevelStrip, STRIP } from "./levels";
import { quoteMarks } from "./quotes";
import { xScale, yScale } from "./scales";
import { BOLD, widest, wrapped } from "./text";
import { tips } from "./tips";

const PANEL_MIN_WIDTH = 230;
const MARGIN = { marginLeft: 52, marginRight: 24 };
/** The pixels along the x axis that each curve needs for a marker. */
const MARKER_ROOM = 12;

type Curve = [Point, ...Point[]];

/**
 * Where markers would bury the lines, the curves take turns to have one, and their other points are
 * specks. Curves often agree, so each is a little bolder than the next, and shows from under it.
 */
function curveMarks(curve: Curve, rivals: Curve[], width: number, facets: Plot.MarkOptions) {
  const { colour, shape, dashed } = curve[0].look;
  const turn = rivals.indexOf(curve);
  const boldness = 1 + (0.6 * (rivals.length - 1 - turn)) / rivals.length;
  const spacing = width / curve.length;
  const every = Math.ceil((MARKER_ROOM * (rivals.length + 1)) / spacing);
  const offset = Math.floor((every * turn) / rivals.length) % curve.length;
  const speck = spacing > MARKER_ROOM ? 1.7 : 0.8;
  const place = { ...facets, x: "x", y: "y" };
  return {
    band: Plot.areaY(curve, {
      ...facets,
      x: "x",
      y1: "low",
      y2: "high",
      fill: colour,
      fillOpacity: 0.2,
    }),
    line: Plot.line(curve, {
      ...place,
      stroke: colour,
      strokeWidth: 1.4 * boldness,
      strokeDasharray: dashed ? "5 4" : undefined,
    }),
    dots: Plot.dot(curve, {
      ...place,
      symbol: shape,
      r: (_, i) => (i % every === offset ? 2.7 * boldness : speck),
      sort: null,
      ariaLabel: "tip",
      ...(dashed ? { stroke: colour, strokeWidth: 1 } : { fill: colour }),
    }),
  };
}

export function curves(chart: Chart, width: number, levels: LevelStrip[] = []): SVGSVGElement {
  const { points } = chart;
  const panels = distinct(points.map((point) => point.panel));
  const isSplit = panels.length > 1;
  // A panel's title must end before the next panel.
  const leastWidth = Math.max(PANEL_MIN_WIDTH, BOLD * widest(panels) + 60);
  const across = Math.min(panels.length, Math.max(1, Math.floor(width / leastWidth)));
  const down = Math.ceil(panels.length / across);
  const inner = width - MARGIN.marginLeft - MARGIN.marginRight;
  const panelWidth = (inner / across) * (across > 1 ? 0.92 : 1) - 16;
  const facets = isSplit
    ? {
        fx: ({ panel }: { panel: string }) => panels.indexOf(panel) % across,
        fy: ({ panel }: { panel: string }) => Math.floor(panels.indexOf(panel) / across),
      }
    : {};
  const place = { ...facets, x: "x", y: "y" };
  const all = curvesOf(points).map((curve) => curve.sort((a, b) => Number(a.x) - Number(b.x)));
  const marks = all.map((curve) => {
    const rivals = all.filter(([{ panel }]) => panel === curve[0].panel);
    return curveMarks(curve, rivals, panelWidth, facets);
  });
  const strips = isSplit ? [] : levels;
  const headroom = 0.16 * Number(isSplit) + 0.1 * Number(points.some((point) => point.quoted));
  const height = isSplit
    ? (down > 1 ? 72 : 130) + 170 * down
    : Math.min(Math.max(width * 0.42, 300), 420);
  const plot = canvas(
    {
      ...MARGIN,
      width,
      height: height + STRIP * strips.length,
      marginTop: 30 + STRIP * strips.length,
      x: {
        ...xScale(chart, panelWidth),
        labelAnchor: "center",
        labelArrow: "none",
        labelOffset: 38,
      },
      y: yScale(chart, headroom),
      r: { type: "identity" },
      color: { type: "identity" },
      fx: { axis: null, padding: 0.1 },
      fy: { axis: null, padding: 0.12 },
      marks: [
        marks.map(({ band }) => band),
        marks.map(({ line }) => line),
        marks.map(({ dots }) => dots),
        quoteMarks(points, place),
        Plot.text(isSplit ? panels.map((panel) => ({ panel })) : [], {
          ...facets,
          text: ({ panel }) => wrapped(panel, panelWidth / BOLD).join("\n"),
          frameAnchor: "top-left",
          dx: 6,
          dy: 4,
          fontWeight: 600,
        }),
        tips(points, place),
      ],
    },
    chart.legend,
  );
  if (strips.length) {
    const [x, y] = [plot.scale("x"), plot.scale("y")] as [Plot.Scale, Plot.Scale];
    const bottom = Math.min(...(y.range ?? [])) - 4;
    const frame = { left: MARGIN.marginLeft, right: width - MARGIN.marginRight, bottom };
    plot.append(drawLevels(strips, x.apply, frame));
  }
  return plot;
}
