import * as Plot from "@observablehq/plot";
import type { Change, Figure } from "../api/shapes";
import { count, groupBy, number, percentChange } from "../format";
import { canvas, type Legend } from "./canvas";
import { around, HALO } from "./chart";
import type { Look } from "./looks";
import { tips } from "./tips";

const MOST_LABELS = 8;
const SHORT_SPAN_MS = 2 * 86400_000;
const MARGIN_MS = 10_000;

export interface Moment {
  figure: Figure;
  series: string;
  look: Look;
  tip: string;
}

export interface Timeline {
  moments: Moment[];
  changes: Change[];
  legend: Legend;
  yLabel: string;
  selected: number;
  select: (figure: Figure) => void;
}

/** A fleet takes up a driver card by card: the first to do so stands for all. */
function upgrades(moments: Moment[]): Moment[] {
  const firsts = moments.filter(
    ({ figure }) => figure.previous_driver && figure.previous_driver !== figure.driver,
  );
  return [...groupBy(firsts, ({ figure }) => figure.driver ?? "").values()].map(([first]) => first);
}

/** Cards that stepped the same way on one day share a label, which the middle one carries. */
function labelled(changes: Change[]): (Change & { text: string })[] {
  const together = groupBy(changes, ({ time, verdict }) => `${time.slice(0, 10)} ${verdict}`);
  return [...together.values()].slice(0, MOST_LABELS).map((steps) => {
    const step = steps.toSorted((a, b) => a.after - b.after)[steps.length >> 1] as Change;
    const size = percentChange(step.ratio) || number(step.after - step.before);
    const cards = steps.length > 1 ? `, on ${count(steps.length, "card")}` : "";
    const words = [step.kind === "drift" && "drift", step.verdict, step.healed && "healed"];
    return { ...step, text: `${size} (${words.filter(Boolean).join(", ")})${cards}` };
  });
}

/** Left to itself, the axis of one day's results has no date, or counts in milliseconds. */
function withinDays(moments: Moment[], width: number): Plot.ScaleOptions {
  const times = moments.map(({ figure }) => Date.parse(figure.time));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  if (last - first > SHORT_SPAN_MS) return {};
  return {
    domain: [first - MARGIN_MS, last + MARGIN_MS],
    ticks: width / 220,
    tickFormat: "%H:%M:%S\n%Y-%m-%d",
  };
}

export function timeline(
  { moments, changes, legend, yLabel, selected, select }: Timeline,
  width: number,
): SVGSVGElement {
  const x = ({ figure }: Moment) => new Date(figure.time);
  const place = { x, y: ({ figure }: Moment) => figure.value };
  const colour = ({ look }: Moment) => look.colour;
  const step = { x: (change: Change) => new Date(change.time), y: "after" };
  const plot = canvas(
    {
      width,
      height: Math.min(Math.max(width * 0.36, 300), 400),
      marginLeft: 60,
      marginBottom: 54,
      x: {
        type: "utc",
        label: "time (UTC)",
        labelAnchor: "center",
        labelArrow: "none",
        labelOffset: 50,
        inset: 16,
        ticks: width / 120,
        ...withinDays(moments, width),
      },
      y: {
        domain: around(moments.flatMap(({ figure }) => [figure.value, figure.low, figure.high])),
        label: yLabel,
        labelArrow: "none",
        grid: true,
        insetTop: 36,
        insetBottom: 16,
        ticks: 6,
      },
      color: { type: "identity" },
      marks: [
        Plot.ruleX(upgrades(moments), { x, strokeOpacity: 0.6, strokeDasharray: "4 3" }),
        Plot.line(moments, {
          ...place,
          z: ({ figure, series }: Moment) => `${figure.device} ${series}`,
          stroke: colour,
          strokeWidth: 1,
          strokeOpacity: 0.6,
        }),
        Plot.ruleX(moments, {
          x,
          y1: ({ figure }: Moment) => figure.low,
          y2: ({ figure }: Moment) => figure.high,
          stroke: colour,
          strokeOpacity: 0.6,
        }),
        Plot.dot(moments, {
          ...place,
          fill: colour,
          symbol: ({ look }: Moment) => look.shape,
          r: moments.length > 500 ? 1.8 : 3.2,
          ariaLabel: "tip",
        }),
        Plot.dot(
          moments.filter(({ figure }) => figure.id === selected),
          { ...place, r: 8, strokeWidth: 2 },
        ),
        Plot.arrow(changes, {
          x1: step.x,
          x2: (change: Change) => new Date(change.until ?? change.time),
          y1: "before",
          y2: "after",
          strokeWidth: 2,
        }),
        Plot.text(labelled(changes), {
          ...step,
          y: (change: Change) => Math.max(change.before, change.after),
          ...HALO,
          text: "text",
          textAnchor: "start",
          dx: 8,
          dy: -12,
          fontWeight: 600,
          className: "changes",
        }),
        Plot.text(upgrades(moments), {
          x,
          text: ({ figure }: Moment) => `driver ${figure.driver}`,
          frameAnchor: "top",
          textAnchor: "end",
          dx: -5,
          dy: 4,
          ...HALO,
          className: "upgrades",
        }),
        tips(moments, place),
      ],
    },
    legend,
  );
  plot.classList.add("clickable");
  plot.addEventListener("click", () => plot.value && select((plot.value as Moment).figure));
  return plot;
}
