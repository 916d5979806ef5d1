import { change, oneOf } from "../address";
import { Catalogue } from "../catalogue";
import { distinct, number } from "../format";
import { chooseMetric, choosePins, cleared, nothingToDraw, slicesOf } from "../slices/choice";
import { sliceFigure } from "../slices/figure";
import { filterBar, filtersOf } from "../slices/filters";
import { compare, fetchSeries, holds, type Scope, type Valued, valuesOf } from "../slices/slice";
import { dropdown, field, switcher, toolbar } from "../ui/controls";
import { type Content, fill, h } from "../ui/dom";
import { leftOutNotes } from "../ui/left-out";
import { card, emptyState, nothingMeasured, orProblem, withCode } from "../ui/notices";
import { facts } from "../ui/table";
import type { Page } from "../view";

const FORMS = [
  { value: "curves", label: "Plot" },
  { value: "heat", label: "Heat map" },
];
const MOST_GROUPS = 24;

function about(name: string, catalogue: Catalogue): Content {
  const benchmark = catalogue.describe(name);
  if (!benchmark) return null;
  const terms = [...benchmark.params, ...benchmark.metrics];
  return card(
    `About ${name}`,
    h("p", {}, withCode(benchmark.method)),
    facts(terms.map(({ name, purpose }) => [name, purpose && withCode(purpose)])),
  );
}

/** The parameters, from the one with the most values. */
function sweptFirst(rows: Valued[]): string[] {
  const values = (name: string) => distinct(rows.map((row) => row.params[name])).length;
  const names = distinct(rows.flatMap((row) => Object.keys(row.params)));
  return names.sort((a, b) => values(b) - values(a));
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
  benchmark: string,
  metric: string,
  scope: Scope,
  catalogue: Catalogue,
): { controls: Content; plot: Content } {
  const params = sweptFirst(rows);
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
  const title = `${benchmark}: ${metric}${x && ` by ${x}`}`;
  const slice = { title, benchmark, metric, x, split, pins };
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

/** `by` is as the API takes it, such as `tag:commit`, and is empty while that name is missing. */
function chooseGrouping(query: URLSearchParams, { groupings }: Catalogue) {
  const [, asked, key = ""] = /^([^:]*):?(.*)$/s.exec(query.get("by") ?? "") ?? [];
  const { name, takes_key } = groupings.find(({ name }) => name === asked) ?? { name: "model" };
  const names = groupings.map((grouping) => grouping.name);
  const menu = dropdown("Group by", "by", names, name);
  if (!takes_key) return { by: name, controls: menu };
  const input = h("input", { name: "key", type: "search", placeholder: "NAME", value: key });
  input.onchange = () => change({ by: `${name}:${input.value.trim()}` });
  return { by: key && `${name}:${key}`, controls: [menu, field(`Which ${name}`, input)] };
}

export const explorePage: Page = async ({ query }) => {
  const catalogue = await Catalogue.load();
  if (!catalogue.measured.length) return nothingMeasured();

  const filters = filtersOf(query, catalogue);
  const { benchmark, metric, controls } = await chooseMetric(query, filters, catalogue);
  const grouping = chooseGrouping(query, catalogue);
  const scope = { by: grouping.by, filters };
  const what = toolbar(controls, grouping.controls);
  const draw = async () => {
    if (!scope.by) return emptyState("This grouping takes a name", "Type it above.");
    const known = await fetchSeries(scope, benchmark, metric);
    if (!known.rows.length) return nothingToDraw(known);
    if (known.group_count > MOST_GROUPS)
      return emptyState(
        `${number(known.group_count)} groups are too many for one plot`,
        `Group by something else, or narrow the filters to leave ${MOST_GROUPS} or fewer.`,
      );
    const reply = await compare(scope, { benchmark, metric });
    const rows = valuesOf(reply, benchmark, metric);
    if (!rows.length) return nothingToDraw(reply);
    const made = figureOf(rows, query, benchmark, metric, scope, catalogue);
    fill(what, controls, grouping.controls, made.controls);
    return [made.plot, leftOutNotes(reply)];
  };
  return [
    what,
    filterBar(filters, catalogue),
    await orProblem(draw()),
    about(benchmark, catalogue),
  ];
};
