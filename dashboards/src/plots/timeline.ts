import * as Plot from "@observablehq/plot";
import type { Change, Figure } from "../api/shapes";
import { count, distinct, number, percentChange } from "../format";
import { type Annotation, arrange, type Occurrence, waves } from "./annotations";
import { CENTRED_TITLE, canvas } from "./canvas";
import { around } from "./chart";
import type { Legend } from "./legend";
import type { Look } from "./looks";
import { tips } from "./tips";

const SHORT_SPAN_MS = 2 * 86400_000;
const MARGIN_MS = 10_000;
const MARGINS = { marginLeft: 60, marginRight: 24, marginBottom: 54 };
const INSET = 16;
/** How far past the axis's end a figure that is off the scale stands, as a share of its length. */
const OFF_SCALE = 0.06;
/** Ratios closer than this share one figure in a label. */
const ALIKE = 0.03;

export interface Moment {
  figure: Figure;
  /** Moments with the same `line` are joined. */
  line: string;
  look: Look;
  tip: string;
  /** Excluded, or measured beside a tenant. */
  leftOut: boolean;
}

export interface Timeline {
  moments: Moment[];
  /** Each stands for its number of `devices`. */
  changes: Change[];
  legend: Legend;
  yLabel: string;
  selected: number;
  select: (figure: Figure) => void;
}

type Timed = Occurrence & { time: string };
type ToPixels = (time: string) => number;

/** Left to itself, the axis of one day's results has no date, or counts in milliseconds. */
function timeAxis(times: string[], width: number): { axis: Plot.ScaleOptions; xOf: ToPixels } {
  const known = times.map(Date.parse).sort((a, b) => a - b);
  const [first = 0, last = 0] = [known[0], known.at(-1)];
  const isShort = last - first <= SHORT_SPAN_MS;
  const [from, to] = isShort ? [first - MARGIN_MS, last + MARGIN_MS] : [first, last];
  const [left, right] = [MARGINS.marginLeft + INSET, width - MARGINS.marginRight - INSET];
  const axis: Plot.ScaleOptions = {
    type: "utc",
    domain: [from, to],
    range: [left, right],
    label: "time (UTC)",
    ...CENTRED_TITLE,
    labelOffset: 50,
    ...(isShort
      ? { ticks: width / 220, tickFormat: "%H:%M:%S\n%Y-%m-%d" }
      : { ticks: width / 120 }),
  };
  return { axis, xOf: (time) => left + ((Date.parse(time) - from) / (to - from)) * (right - left) };
}

/** The waves in which cards took up a new driver, or a user's kernel a new version. */
function arrivals(moments: Moment[], of: "driver" | "version", xOf: ToPixels) {
  const firsts = moments.filter(({ figure }) => figure[`previous_${of}`]);
  return waves(
    firsts.map(({ figure, line }) => ({
      x: xOf(figure.time),
      time: figure.time,
      line,
      what: `${of} ${figure[of]}`,
    })),
  );
}

function changeWaves(changes: Change[], xOf: ToPixels) {
  return waves(
    changes.map((change) => ({
      ...change,
      x: xOf(change.time),
      line: JSON.stringify([change.device, change.version, change.params]),
      what: [change.kind === "drift" && "drift", change.verdict, change.healed && "healed"]
        .filter(Boolean)
        .join(", "),
    })),
  );
}

function describe(wave: (Change & Occurrence)[]): string {
  const bySize = wave.toSorted((a, b) => (a.ratio ?? 0) - (b.ratio ?? 0));
  const [least, middle, most] = [0, wave.length >> 1, -1].map((place) => bySize.at(place));
  const sizeOf = (step?: Change) =>
    step && (percentChange(step.ratio) || number(step.after - step.before));
  const areAlike = (most?.ratio ?? 0) - (least?.ratio ?? 0) < ALIKE;
  const size = areAlike ? sizeOf(middle) : `${sizeOf(least)} to ${sizeOf(most)}`;
  const leads = new Map(wave.map(({ device, devices }) => [device, devices]));
  const cards = [...leads.values()].reduce((sum, devices) => sum + devices);
  const label = `${size} (${middle?.what})`;
  // Where one card's change stands for many, its size is not theirs.
  if (cards > leads.size) return `${label}; ${count(cards, "card")} moved`;
  return cards > 1 ? `${label}, on ${count(cards, "card")}` : label;
}

/** A line where each wave begins, and a shade for as long as it lasts. */
function waveMarks(found: [Timed, ...Timed[]][], style: Plot.RuleXOptions): Plot.Markish[] {
  const spans = found.map((wave) => ({
    from: new Date(wave[0].time),
    to: new Date((wave.at(-1) ?? wave[0]).time),
  }));
  return [
    Plot.rect(spans, { x1: "from", x2: "to", fillOpacity: 0.05, fill: "currentColor" }),
    Plot.ruleX(spans, { x: "from", strokeOpacity: 0.6, ...style }),
  ];
}

function figureMarks(moments: Moment[], domain: [number, number], selected: number) {
  const slack = (domain[1] - domain[0]) * OFF_SCALE;
  const [bottom, top] = [domain[0] - slack, domain[1] + slack];
  const within = (value: number) => Math.min(Math.max(value, bottom), top);
  const x = ({ figure }: Moment) => new Date(figure.time);
  const place = { x, y: ({ figure }: Moment) => within(figure.value) };
  const colour = ({ look }: Moment) => look.colour;
  const dot = { ...place, ariaLabel: "tip" };
  const counted = moments.filter(({ leftOut }) => !leftOut);
  const faint = { stroke: colour, strokeOpacity: 0.6 };
  return [
    Plot.line(counted, { ...place, ...faint, z: "line", strokeWidth: 1 }),
    Plot.ruleX(counted, {
      x,
      y1: ({ figure }: Moment) => figure.low,
      y2: ({ figure }: Moment) => figure.high,
      ...faint,
    }),
    Plot.dot(counted, {
      ...dot,
      symbol: ({ look }: Moment) => look.shape,
      fill: colour,
      r: moments.length > 500 ? 1.8 : 3.2,
    }),
    Plot.dot(
      moments.filter(({ leftOut }) => leftOut),
      {
        ...dot,
        stroke: colour,
        r: 3.5,
        symbol: ({ figure }: Moment) =>
          within(figure.value) === figure.value ? "circle" : "triangle",
        rotate: ({ figure }: Moment) => (figure.value < bottom ? 180 : 0),
      },
    ),
    Plot.dot(
      moments.filter(({ figure }) => figure.id === selected),
      { ...place, r: 8, strokeWidth: 2 },
    ),
    tips(moments, place),
  ];
}

/** A run is often excluded for a wild figure, which would flatten all the others. */
function valueDomain(moments: Moment[], changes: Change[]): [number, number] {
  const counted = moments.filter(({ leftOut }) => !leftOut);
  return around([
    ...(counted.length ? counted : moments).flatMap(({ figure }) => [
      figure.value,
      figure.low,
      figure.high,
    ]),
    ...changes.flatMap(({ before, after }) => [before, after]),
  ]);
}

export function timeline(
  { moments, changes, legend, yLabel, selected, select }: Timeline,
  width: number,
): SVGSVGElement {
  const times = [...moments.map(({ figure }) => figure), ...changes].map(({ time }) => time);
  const { axis, xOf } = timeAxis(distinct(times), width);
  const drivers = arrivals(moments, "driver", xOf);
  const versions = arrivals(moments, "version", xOf);
  const steps = changeWaves(changes, xOf);
  const named =
    (kind: string) =>
    ([{ x, what }]: [Timed, ...Timed[]]): Annotation => ({ kind, x, text: what });
  const labels = arrange(
    [
      ...drivers.map(named("upgrades")),
      ...steps.map((wave) => ({ kind: "changes", x: wave[0].x, text: describe(wave) })),
      // The latest versions matter most.
      ...versions.toSorted(([a], [b]) => b.x - a.x).map(named("versions")),
    ],
    width,
  );
  const domain = valueDomain(moments, changes);
  const timeOf = ({ time }: Change) => new Date(time);
  const plot = canvas(
    {
      width,
      height: Math.min(Math.max(width * 0.34, 280), 380) + labels.height,
      ...MARGINS,
      x: axis,
      y: {
        domain,
        label: yLabel,
        labelArrow: "none",
        grid: true,
        insetTop: labels.height + INSET,
        insetBottom: INSET,
        ticks: 6,
      },
      color: { type: "identity" },
      marks: [
        waveMarks(drivers, { strokeDasharray: "4 3" }),
        waveMarks(versions, { strokeDasharray: "1 3" }),
        Plot.ruleX(
          steps.map(([first]) => first),
          { x: timeOf, strokeOpacity: 0.2 },
        ),
        figureMarks(moments, domain, selected),
        Plot.arrow(changes, {
          x1: timeOf,
          x2: (change: Change) => new Date(change.until ?? change.time),
          y1: "before",
          y2: "after",
          strokeWidth: changes.length > 10 ? 1 : 2,
        }),
        (_index, _scales, _values, { marginTop }) => labels.draw(marginTop),
      ],
    },
    legend,
  );
  plot.classList.add("clickable");
  plot.addEventListener("click", () => plot.value && select((plot.value as Moment).figure));
  return plot;
}
