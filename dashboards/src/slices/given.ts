// Plots of exactly the figures given.
import type { Series } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { bytes, byValue, distinct, groupBy, pairs, quantity, sentence } from "../format";
import { bars } from "../plots/bars";
import type { Chart, Point } from "../plots/chart";
import { curves } from "../plots/curves";
import { figure } from "../plots/figure";
import type { Legend } from "../plots/legend";
import { type LevelStrip, levelsNote } from "../plots/levels";
import { type Look, otherLook } from "../plots/looks";
import { oneAtATime } from "../ui/controls";
import type { Content } from "../ui/dom";
import { axisLabel } from "./chart";
import { INTERVALS_NOTE } from "./figure";
import { isNamed, only, type Plotted, type PlotView, varying, viewsOf } from "./views";

/** What the curves of one panel stand for, where both differ. The other gets the panels. */
type Rivals = "groups" | "settings";

interface Extras {
  levels?: LevelStrip[];
  /** The parameters that set it apart from the plots beside it. */
  at?: string;
  menu?: Content;
}

function chartOf({ rows, x }: PlotView, rivals: Rivals, catalogue: Catalogue): Chart {
  const { benchmark } = rows[0];
  // Named choices are the rivals, so they end a label.
  const apart = varying(rows)
    .filter((name) => name !== x)
    .sort((a, b) => Number(isNamed(rows, a)) - Number(isNamed(rows, b)));
  const settingOf = ({ params }: Plotted) =>
    apart
      .flatMap(
        (name) =>
          catalogue.showAll(
            benchmark,
            only(params, (other) => other === name),
          ) || [],
      )
      .join(", ");
  // Named choices keep the order in which they came, by the group that has the most of them.
  const byGroup = groupBy(rows, (row) => row.group);
  const sortedBy = apart.filter((name) => x || !isNamed(rows, name));
  const inOrder = [...byGroup.values()]
    .sort((a, b) => (x ? 0 : b.length - a.length))
    .flat()
    .sort(
      (a, b) =>
        sortedBy.map((name) => byValue(a.params[name] ?? "", b.params[name] ?? "")).find(Boolean) ??
        0,
    );
  const settings = distinct(inOrder.map(settingOf));
  const groups = new Map(rows.map((row) => [row.group, row.look]));
  const bySetting = x && settings.length > 1 && (rivals === "settings" || groups.size === 1);
  const legend: Legend = bySetting
    ? new Map(groups.size === 1 ? [[`${rows[0].group}:`, null]] : [])
    : groups;
  if (bySetting) for (const [i, setting] of settings.entries()) legend.set(setting, otherLook(i));
  const points = (
    x
      ? [...groups.keys()].flatMap((group) => inOrder.filter((row) => row.group === group))
      : inOrder
  ).map((row): Point => {
    const [curve, panel] = bySetting ? [settingOf(row), row.group] : [row.group, settingOf(row)];
    return {
      curve,
      look: legend.get(curve) as Look,
      panel: x ? panel : "",
      x: x ? (row.params[x] as number) : settingOf(row),
      y: row.value,
      low: row.lowest ?? row.value,
      high: row.highest ?? row.value,
      quoted: row.quoted,
      tip: [
        quantity(row.value, row.unit),
        row.group,
        catalogue.showAll(benchmark, row.params),
      ].join("\n"),
    };
  });
  return {
    points,
    legend,
    x: x
      ? {
          label: catalogue.axisTitle(benchmark, x),
          show: (value) => catalogue.show(benchmark, x, value),
        }
      : { label: "", show: String },
    yLabel: axisLabel(rows[0]),
    showY: rows[0].unit === "B" ? bytes : undefined,
  };
}

function pinsOf({ rows }: PlotView, catalogue: Catalogue, among = (_: string) => true): string {
  const apart = varying(rows);
  return catalogue.showAll(
    rows[0].benchmark,
    only(rows[0].params, (name) => among(name) && !apart.includes(name)),
  );
}

function metricOf({ benchmark, metric }: Series, catalogue: Catalogue) {
  return catalogue.describe(benchmark)?.metrics.find(({ name }) => name === metric);
}

/** Whether it is another metric over again, in other units. */
export function isRestated(row: Series, catalogue: Catalogue): boolean {
  return Boolean(metricOf(row, catalogue)?.purpose.startsWith("the same"));
}

/** What the catalogue says, after a semicolon, of the parameters' named choices. */
function glossary({ rows }: PlotView, catalogue: Catalogue): string[] {
  return (catalogue.describe(rows[0].benchmark)?.params ?? []).flatMap(({ name, purpose }) => {
    const gloss = purpose.split("; ")[1];
    const isUsed = rows.some((row) => gloss?.includes(`\`${row.params[name]}\``));
    return gloss && isUsed ? `${gloss.replace(/`([^`]*)`/g, "“$1”")}.` : [];
  });
}

function noteOf(view: PlotView, catalogue: Catalogue, { levels }: Extras): string {
  const pins = pinsOf(view, catalogue);
  const { purpose, better } = metricOf(view.rows[0], catalogue) ?? {};
  return [
    purpose && !isRestated(view.rows[0], catalogue) && sentence(purpose),
    better === "lower" && "Lower is better.",
    better === "higher" && "Higher is better.",
    pins && `At ${pins}.`,
    view.rows.some(({ lowest }) => lowest) && INTERVALS_NOTE,
    ...glossary(view, catalogue),
    view.rows.some(({ look }) => look.dashed) && "A dashed curve is by another method.",
    view.x && view.rows.some(({ quoted }) => quoted) && "Rings mark what the answer quotes.",
    levelsNote(levels),
  ]
    .filter(Boolean)
    .join(" ");
}

export function viewFigure(
  view: PlotView,
  rivals: Rivals,
  catalogue: Catalogue,
  extras: Extras,
): HTMLElement {
  const { metric } = view.rows[0];
  const benchmark = distinct(view.rows.map((row) => row.benchmark)).join(", ");
  const chart = chartOf(view, rivals, catalogue);
  const at = extras.at ? `, at ${extras.at}` : "";
  const title = `${benchmark}: ${metric}${view.x ? ` by ${view.x}` : ""}${at}`;
  return figure(
    { title, note: noteOf(view, catalogue, extras), menu: extras.menu },
    {
      draw: (width) => (view.x ? curves(chart, width, extras.levels) : bars(chart, width)),
      data: view.rows.map(({ group, benchmark, version, params, value, unit }) => ({
        group,
        benchmark,
        version,
        params: pairs(params),
        metric,
        value,
        unit,
      })),
    },
  );
}

/** The figures of one metric. If they make several plots, a menu chooses among those. */
export function givenFigure(rows: Plotted[], catalogue: Catalogue): HTMLElement {
  const apart = varying(rows);
  const labelOf = (view: PlotView) =>
    [view.x && `by ${view.x}`, pinsOf(view, catalogue, (name) => apart.includes(name))]
      .filter(Boolean)
      .join(", at ") || "other points";
  return oneAtATime("Plot", viewsOf(rows), labelOf, (view, menu) =>
    viewFigure(view, "groups", catalogue, { menu }),
  );
}
