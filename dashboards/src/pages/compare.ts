import { oneOf } from "../address";
import { Catalogue } from "../catalogue";
import { swatch } from "../plots/legend";
import { standardFigure } from "../slices/figure";
import { HOMES, LATENCY_UNITS, MECHANISMS, staircase, WARPS } from "../slices/standard";
import { dropdown, switcher, toggles, toolbar } from "../ui/controls";
import { box } from "../ui/dom";
import { emptyState, nothingMeasured, orProblem } from "../ui/notices";
import type { Page } from "../view";
import { ratios } from "./ratios";

const SHOWN_AT_FIRST = 6;
const GROUPINGS = [
  { value: "model", label: "Models" },
  { value: "arch", label: "Architectures" },
];

export const comparePage: Page = async ({ query }) => {
  const catalogue = await Catalogue.load();
  if (!catalogue.groups("model").length) return nothingMeasured();

  const by = oneOf(query, "by", ["model", "arch"]);
  const unit = oneOf(query, "unit", LATENCY_UNITS);
  const known = catalogue.groups(by);
  const groups = query.has(by)
    ? known.filter((group) => query.getAll(by).includes(group))
    : known.slice(0, SHOWN_AT_FIRST);
  const baseline = oneOf(query, "baseline", groups);
  const imported = catalogue.measured
    .filter(
      ({ name, params, metrics }) =>
        catalogue.isImported(name) &&
        "footprint" in params &&
        metrics.some((metric) => metric.name === unit),
    )
    .map(({ name }) => name);
  const overlays = imported.filter((name) => query.getAll("overlay").includes(name));

  const controls = toolbar(
    switcher("Compare", "by", GROUPINGS, by),
    toggles(
      "Show",
      by,
      known.map((value) => ({ value, mark: swatch(catalogue.look(by, value)) })),
      groups,
    ),
    groups.length > 1 && dropdown("Baseline", "baseline", groups, baseline),
    switcher("Latency in", "unit", LATENCY_UNITS, unit),
    imported.length > 0 && toggles("Lay over, by another method", "overlay", imported, overlays),
  );
  if (!groups.length)
    return [controls, emptyState("Nothing is picked", "Pick what to show, above.")];

  const scope = { by, groups, filters: { [by]: groups } };
  const [latency, warps, mechanisms, homes, table] = await Promise.all(
    [
      standardFigure(staircase(unit), scope, catalogue, overlays),
      ...[WARPS, MECHANISMS, HOMES].map((slice) => standardFigure(slice, scope, catalogue)),
      ratios(query, scope, baseline, unit, catalogue),
    ].map(orProblem),
  );
  return [controls, latency, box("pair", warps, mechanisms), homes, table];
};
