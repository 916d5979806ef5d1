import { oneOf } from "../address";
import type { Measured } from "../api/shapes";
import { Catalogue } from "../catalogue";
import { chooseMetric, chooseModel, choosePins, cleared } from "../slices/choice";
import { sliceFigure } from "../slices/figure";
import { fetchValues, holds } from "../slices/slice";
import { dropdown, switcher, textField, toolbar } from "../ui/controls";
import { type Content, h } from "../ui/dom";
import { card, emptyState, nothingMeasured, orProblem } from "../ui/notices";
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
    h("p", {}, benchmark.method),
    facts(terms.map(({ name, purpose }) => [name, purpose])),
  );
}

export const explorePage: Page = async ({ query }) => {
  const catalogue = await Catalogue.load();
  if (!catalogue.measured.length) return nothingMeasured();

  const { benchmark, metric, controls } = chooseMetric(query, catalogue);
  const params = Object.entries(benchmark.params)
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name]) => name);
  const x = oneOf(query, "x", params) ?? "";
  const others = params.filter((name) => name !== x);
  const asHeatMap = query.get("as") === "heat" && others.length > 0;
  const splits = asHeatMap ? others : ["", ...others];
  const split = oneOf(query, "split", splits);
  const by = oneOf(query, "by", GROUPINGS);
  const scope = {
    by,
    filters: { model: query.getAll("model").filter(Boolean), host: query.get("host") },
  };

  const draw = async () => {
    const rows = await fetchValues(scope, benchmark.name, metric);
    const groups = new Set(rows.map((row) => row.group)).size;
    if (groups > MOST_GROUPS)
      return emptyState(
        `${groups} groups are too many for one plot`,
        `Pick a model or some hosts, to leave ${MOST_GROUPS} or fewer.`,
      );
    if (!rows.length) return emptyState("No figure matches", "Widen the model or the hosts.");
    const held = choosePins(
      query,
      rows,
      others.filter((name) => name !== split),
      catalogue,
    );
    const slice = {
      title: `${benchmark.name}: ${metric}${x && ` by ${x}`}`,
      benchmark: benchmark.name,
      metric,
      x,
      split,
      pins: held.pins,
    };
    return [
      toolbar(held.controls),
      sliceFigure(
        rows.filter((row) => holds(row.params, held.pins)),
        slice,
        scope,
        catalogue,
        { asHeatMap },
      ),
    ];
  };
  return [
    toolbar(
      controls,
      params.length > 0 && dropdown("Along", "x", params, x, cleared(query)),
      others.length > 0 && [
        dropdown(
          "And by",
          "split",
          splits.map((value) => ({ value, label: value || "nothing" })),
          split,
          cleared(query),
        ),
        switcher("As", "as", FORMS, asHeatMap ? "heat" : "curves"),
      ],
      dropdown("Group by", "by", GROUPINGS, by),
      chooseModel(query, catalogue),
      textField("Hosts", "host", query, "gpu[001-064]"),
    ),
    await orProblem(draw()),
    about(benchmark, catalogue),
  ];
};
