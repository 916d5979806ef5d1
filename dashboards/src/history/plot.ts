// From the API's figures to History's plot.
import type { Change, Figure, Params } from "../api/shapes";
import { type Catalogue, isUsersKernel } from "../catalogue";
import { byValue, differIn, distinct, moment, pairs, quantity } from "../format";
import { figure } from "../plots/figure";
import type { Legend } from "../plots/legend";
import { type Look, otherLook } from "../plots/looks";
import { type Moment, type Timeline, timeline } from "../plots/timeline";
import { axisLabel } from "../slices/chart";
import { only } from "../slices/views";
import { cardName } from "../ui/cards";

const NAMED_DEVICES = 7;
const CSV_COLUMNS = [
  "id",
  "time",
  "job",
  "host",
  "device",
  "model",
  "driver",
  "benchmark",
  "version",
  "metric",
  "value",
  "low",
  "high",
  "unit",
] as const;

type Figures = [Figure, ...Figure[]];

/** What sets a figure's series apart from the others that have these values, if there are any. A
 * user's kernel has one history for all its versions. */
function seriesNamer(figures: Figures, pins: Params, catalogue: Catalogue) {
  const versionsApart = !isUsersKernel(figures[0].benchmark) && differIn(figures, "version");
  return ({ benchmark, version, params }: Figure): string => {
    const loose = only(params, (name) => !(name in pins));
    return [versionsApart && `version ${version}`, catalogue.showAll(benchmark, loose)]
      .filter(Boolean)
      .join(", ");
  };
}

function tipOf(one: Figure, series: string): string {
  const since = (before: string | null) => (before ? ` (was ${before})` : "");
  return [
    quantity(one.value, one.unit),
    moment(one.time),
    cardName(one),
    series,
    isUsersKernel(one.benchmark) && `version ${one.version}${since(one.previous_version)}`,
    pairs(one.tags),
    [`driver ${one.driver ?? "unknown"}${since(one.previous_driver)}`, ...one.flags].join(", "),
  ]
    .filter(Boolean)
    .join("\n");
}

/** A few cards of one model each have a colour; otherwise each model has. */
function momentsOf(figures: Figures, pins: Params, catalogue: Catalogue) {
  const [{ model }] = figures;
  const devices = distinct(figures.map((one) => one.device)).sort();
  const byDevice =
    devices.length > 1 &&
    devices.length <= NAMED_DEVICES &&
    figures.every((one) => one.model === model);
  const looks = new Map<string, Look>();
  const seriesOf = seriesNamer(figures, pins, catalogue);
  const allSeries = distinct(figures.map(seriesOf));
  const moments = figures.map((one): Moment => {
    const series = seriesOf(one);
    const remarks = [series, one.flags.includes("recorded") && "recorded"]
      .filter(Boolean)
      .join("; ");
    const own = byDevice
      ? otherLook(devices.indexOf(one.device))
      : catalogue.look("model", one.model);
    const { shape } = allSeries.length > 1 ? otherLook(allSeries.indexOf(series)) : own;
    const look = { ...own, shape };
    looks.set((byDevice ? cardName(one) : one.model) + (remarks && ` (${remarks})`), look);
    return {
      figure: one,
      line: `${one.device} ${series}`,
      look,
      tip: tipOf(one, series),
      leftOut: one.flags.includes("excluded") || one.flags.includes("tenant"),
    };
  });
  const entries = [...looks].sort(([a], [b]) => byValue(a, b));
  const legend: Legend = new Map<string, Look | null>(
    byDevice ? [[`${model}:`, null], ...entries] : entries,
  );
  return { moments, legend };
}

function noteOf(moments: Moment[], changes: Change[]): string {
  return [
    changes.length > 0 && "Arrows mark changes.",
    moments.some(({ figure }) => figure.previous_driver) &&
      "Dashed lines mark new drivers; a shade spans a rollout.",
    moments.some(({ figure }) => figure.previous_version) &&
      "Dotted lines mark new versions of the kernel.",
    moments.some(({ leftOut }) => leftOut) &&
      "Hollow points are excluded, or were beside a tenant; a hollow triangle is off the scale.",
    "The axis need not start at zero.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function historyFigure(
  figures: Figures,
  pins: Params,
  marked: Pick<Timeline, "changes" | "selected" | "select">,
  isSample: boolean,
  catalogue: Catalogue,
): HTMLElement {
  const [first] = figures;
  const { moments, legend } = momentsOf(figures, pins, catalogue);
  const point = catalogue.showAll(first.benchmark, pins);
  return figure(
    {
      title: `${first.benchmark}: ${first.metric} over time`,
      note: `${first.benchmark}${point && ` at ${point}`}${isSample ? ", on a sample of the cards" : ""}. ${noteOf(moments, marked.changes)}`,
    },
    {
      data: figures.map((one) => ({
        ...Object.fromEntries(CSV_COLUMNS.map((name) => [name, one[name]])),
        params: pairs(one.params),
        tags: pairs(one.tags),
        flags: one.flags.join(" "),
      })),
      draw: (width) => timeline({ moments, legend, yLabel: axisLabel(first), ...marked }, width),
    },
  );
}
