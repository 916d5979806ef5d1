import { oneOf } from "../address";
import type { Measured } from "../api/shapes";
import { Catalogue } from "../catalogue";
import {
  cardFilters,
  chooseCards,
  chooseMetric,
  choosePins,
  cleared,
  slicesOf,
} from "../slices/choice";
import { sliceFigure } from "../slices/figure";
import { fetchValues, holds, type Scope, type Valued } from "../slices/slice";
import { dropdown, switcher, toolbar } from "../ui/controls";
import { type Content, fill, h } from "../ui/dom";
import { card, command, emptyState, nothingMeasured, orProblem } from "../ui/notices";
import { facts } from "../ui/table";
import type { Page } from "../view";

const GROUPINGS = ["model", "arch", "host", "device", "driver", "toolkit", "job", "version"];
const FORMS = [
  { value: "curves", label: "Plot" },
  { value: "heat", label: "Heat map" },
];
const MOST_GROUPS = 24;

function about({ name }: Measured, catalogue: Catalogue): Content {
  const benchmark = catalogue.describe(name);
  if (!benchmark) return null;
  const terms = [...benchmark.params, ...benchmark.metrics];
  return card(
    `About ${name}`,
    h("p", {}, prose(benchmark.method)),
    facts(terms.map(({ name, purpose }) => [name, purpose && prose(purpose)])),
  );
}

/** The catalogue sets names in backticks. */
function prose(text: string): Content {
  return text.split("`").map((part, i) => (i % 2 ? command(part) : part));
}

/** Those that fill most of a map with `x` come first. */
function byCells(params: string[], x: string, rows: Valued[]): string[] {
  const cells = (split: string) => {
    const held = params.filter((name) => name !== split && name !== x);
    return Math.max(0, ...slicesOf(rows, held).map((slice) => slice.length));
  };
  return params.filter((name) => name !== x).sort((a, b) => cells(b) - cells(a));
}

function figureOf(
  rows: Valued[],
  query: URLSearchParams,
  benchmark: Measured,
  metric: string,
  scope: Scope,
  catalogue: Catalogue,
): { controls: Content; plot: Content } {
  const params = Object.entries(benchmark.params)
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name]) => name);
  const x = oneOf(query, "x", params) ?? "";
  const others = byCells(params, x, rows);
  const asHeatMap = query.get("as") === "heat" && others.length > 0;
  const splits = asHeatMap ? others : ["", ...others];
  const split = oneOf(query, "split", splits);
  const { pins, controls } = choosePins(
    query,
    rows,
    params.filter((name) => name !== x && name !== split),
    catalogue,
  );
  const title = `${benchmark.name}: ${metric}${x && ` by ${x}`}`;
  const slice = { title, benchmark: benchmark.name, metric, x, split, pins };
  const splitChoices = splits.map((value) => ({ value, label: value || "nothing" }));
  return {
    controls: [
      params.length > 0 && dropdown("Along", "x", params, x, cleared(query)),
      others.length > 0 && [
        dropdown("And by", "split", splitChoices, split, cleared(query)),
        switcher("As", "as", FORMS, asHeatMap ? "heat" : "curves"),
      ],
      controls,
    ],
    plot: sliceFigure(
      rows.filter((row) => holds(row.params, pins)),
      slice,
      scope,
      catalogue,
      { asHeatMap },
    ),
  };
}

export const explorePage: Page = async ({ query }) => {
  const catalogue = await Catalogue.load();
  if (!catalogue.measured.length) return nothingMeasured();

  const { benchmark, metric, controls } = chooseMetric(query, catalogue);
  const by = oneOf(query, "by", GROUPINGS);
  const scope = { by, filters: cardFilters(query) };
  const what = toolbar(controls);
  const draw = async () => {
    const rows = await fetchValues(scope, benchmark.name, metric);
    const groups = new Set(rows.map((row) => row.group)).size;
    if (groups > MOST_GROUPS)
      return emptyState(
        `${groups} groups are too many for one plot`,
        `Pick a model or some hosts, to leave ${MOST_GROUPS} or fewer.`,
      );
    if (!rows.length)
      return emptyState("No figure matches", "Widen the model, the hosts or the card.");
    const made = figureOf(rows, query, benchmark, metric, scope, catalogue);
    fill(what, controls, made.controls);
    return made.plot;
  };
  return [
    what,
    toolbar(dropdown("Group by", "by", GROUPINGS, by), chooseCards(query, catalogue)),
    await orProblem(draw()),
    about(benchmark, catalogue),
  ];
};
