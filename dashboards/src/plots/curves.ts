import * as Plot from "@observablehq/plot";
import { distinct, number } from "../format";
import { CENTRED_TITLE, canvas } from "./canvas";
import { type Chart, curvesOf, type Point } from "./chart";
import { drawLevels, type LevelStrip, STRIP } from "./levels";
import { quoteMarks } from "./quotes";
import { xScale, yScale } from "./scales";
import { BOLD, LINE, widest, wrapped } from "./text";
import { tips } from "./tips";

const PANEL_MIN_WIDTH = 230;
const PANEL_HEIGHT = 150;
const MARGIN_RIGHT = 24;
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
  const isSparse = spacing > 2 * MARKER_ROOM;
  const isMarker = (i: number) => i % every === offset;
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
      r: (_, i) => (isMarker(i) ? 2.7 * boldness : isSparse ? 1.7 : 0.8),
      sort: null,
      ariaLabel: "tip",
      // Dense specks would fill the gaps between dashes.
      ...(dashed
        ? { stroke: colour, strokeWidth: (_, i) => Number(isSparse || isMarker(i)) }
        : { fill: colour }),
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
  const y = yScale(chart, points.some((point) => point.quoted) ? 0.1 : 0);
  const marginLeft = Math.max(52, widest([...(y.domain ?? [])].map(number)) + 16);
  const inner = width - marginLeft - MARGIN_RIGHT;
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
  const titleOf = (panel: string) => wrapped(panel, panelWidth / BOLD);
  const gap = isSplit ? LINE * Math.max(...panels.map((panel) => titleOf(panel).length)) + 16 : 0;
  const marginTop = 30 + STRIP * strips.length + Math.max(gap - 10, 0);
  const height = isSplit
    ? (PANEL_HEIGHT + gap) * down - gap + (down > 1 ? 0 : 60)
    : Math.min(Math.max(width * 0.36, 230), 350);
  const plot = canvas(
    {
      width,
      height: marginTop + height + 42,
      marginTop,
      marginLeft,
      marginRight: MARGIN_RIGHT,
      x: {
        ...xScale(chart, panelWidth),
        ...CENTRED_TITLE,
      },
      y,
      r: { type: "identity" },
      color: { type: "identity" },
      fx: { axis: null, padding: 0.1 },
      fy: { axis: null, paddingOuter: 0, paddingInner: down > 1 ? gap / (PANEL_HEIGHT + gap) : 0 },
      marks: [
        marks.map(({ band }) => band),
        marks.map(({ line }) => line),
        marks.map(({ dots }) => dots),
        quoteMarks(points, place),
        Plot.text(isSplit ? panels.map((panel) => ({ panel })) : [], {
          ...facets,
          text: ({ panel }) => titleOf(panel).join("\n"),
          frameAnchor: "top-left",
          lineAnchor: "bottom",
          dy: -6,
          fontWeight: 600,
        }),
        tips(points, place),
      ],
    },
    chart.legend,
  );
  if (strips.length) {
    const bottom = Math.min(...(plot.scale("y")?.range ?? [])) - 6;
    const frame = { left: marginLeft, right: width - MARGIN_RIGHT, bottom };
    plot.append(drawLevels(strips, (plot.scale("x") as Plot.Scale).apply, frame));
  }
  return plot;
}
