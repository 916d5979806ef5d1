import { oneOf } from "../address";
import { Catalogue } from "../catalogue";
import { swatch } from "../plots/legend";
import { standardFigure } from "../slices/figure";
import { fetchOverlay, overlaysFor } from "../slices/overlays";
import { HOMES, LATENCY_UNITS, MECHANISMS, staircase, WARPS } from "../slices/standard";
import { switcher, toggles, toolbar } from "../ui/controls";
import { box } from "../ui/dom";
import { emptyState, nothingMeasured, orProblem, warning } from "../ui/notices";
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
  const latency = staircase(unit);
  const imported = overlaysFor(latency, catalogue);
  const overlays = imported.filter((name) => query.getAll("overlay").includes(name));

  const controls = toolbar(
    switcher("Compare", "by", GROUPINGS, by),
    toggles(
      "Show",
      by,
      known.map((value) => ({ value, mark: swatch(catalogue.look(by, value)) })),
      groups,
    ),
    switcher("Latency in", "unit", LATENCY_UNITS, unit),
    imported.length > 0 && toggles("Lay over, by another method", "overlay", imported, overlays),
  );
  if (!groups.length)
    return [controls, emptyState("Nothing is picked", "Pick what to show, above.")];

  const scope = { by, groups, filters: { [by]: groups } };
  const overlaid = await Promise.all(overlays.map((name) => fetchOverlay(name, latency, scope)));
  const [stairs, warps, mechanisms, homes, table] = await Promise.all(
    [
      standardFigure(
        latency,
        scope,
        catalogue,
        overlaid.flatMap(({ rows }) => rows),
      ),
      ...[WARPS, MECHANISMS, HOMES].map((slice) => standardFigure(slice, scope, catalogue)),
      ratios(query, scope, unit, catalogue),
    ].map(orProblem),
  );
  const remarks = overlaid.map(({ remark }) => remark && warning(remark));
  return [controls, remarks, stairs, box("pair", warps, mechanisms), homes, table];
};
