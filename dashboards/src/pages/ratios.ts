// Compare's table: each figure beside the baseline's.
import { linkHere, oneOf } from "../address";
import type { Comparison, Ratio } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { distinct, firstFew } from "../format";
import { compare, fetchSeries, type Scope } from "../slices/slice";
import { LATENCY_UNITS, type LatencyUnit } from "../slices/standard";
import { dropdown, toolbar } from "../ui/controls";
import { type Content, h } from "../ui/dom";
import { leftOutNotes } from "../ui/left-out";
import { aside, card, emptyState, orProblem } from "../ui/notices";
import { ratioTable } from "../ui/ratio-table";

const MOST_DEVICES_NAMED = 5;
const MOST_BENCHMARKS_NAMED = 5;
const HEADLINES = ["report.levels", "bandwidth.dram", "bandwidth.cache"];
const HEADLINE_METRICS = ["bandwidth", "size"];

function unknownTenants(devices: string[]): Content {
  if (!devices.length) return null;
  const named = firstFew(devices, MOST_DEVICES_NAMED);
  return aside(`The driver could not tell whether other processes were using ${named}.`);
}

function tableOf(
  { rows, left_out, tenants_unknown }: Comparison,
  groups: string[],
  baseline: string,
  catalogue: Catalogue,
): Content {
  return [
    ratioTable("Ratios", rows, groups, baseline, catalogue),
    rows.some((row) => row.verdict === "inconclusive") &&
      aside(
        "? means that chance could explain the ratio, or that a side has one run only. More runs or cards settle it.",
      ),
    leftOutNotes({ left_out }),
    unknownTenants(tenants_unknown),
  ];
}

/** An imported model, say, has figures of other tools' benchmarks alone. */
async function unfitBaseline(baseline: string, { by }: Scope): Promise<Content> {
  const { rows } = await fetchSeries({ by, filters: { [by]: baseline } });
  const links = distinct(rows.map((row) => row.benchmark))
    .slice(0, MOST_BENCHMARKS_NAMED)
    .map((table, i) => [i > 0 && ", ", h("a", { href: linkHere({ table }) }, table)]);
  return emptyState(
    `${baseline} has none of these figures, so there are no ratios to it`,
    "Pick another baseline, or compare what it has: ",
    links,
    ".",
  );
}

export async function ratios(
  query: URLSearchParams,
  scope: Scope & { groups: string[] },
  unit: LatencyUnit,
  catalogue: Catalogue,
): Promise<Content> {
  const names = catalogue.measured.map(({ name }) => name);
  const chosen = oneOf(query, "table", ["", ...names]);
  const benchmark = chosen || HEADLINES;
  const { groups: measured } = await fetchSeries(scope, benchmark);
  const fit = scope.groups.filter((group) => measured.includes(group));
  const baseline = oneOf(query, "baseline", [...fit, ...scope.groups]);
  const isShown = (row: Ratio) =>
    row.metric === unit ||
    (chosen
      ? !LATENCY_UNITS.some((other) => other === row.metric)
      : HEADLINE_METRICS.includes(row.metric));
  const nothing = emptyState("Nothing to compare", "What is picked has none of these figures.");
  const draw = async () => {
    if (!fit.length) return nothing;
    if (!fit.includes(baseline)) return unfitBaseline(baseline, scope);
    const reply = await compare(scope, { benchmark, baseline });
    const rows = reply.rows
      .filter(isShown)
      .sort((a, b) => HEADLINES.indexOf(a.benchmark) - HEADLINES.indexOf(b.benchmark));
    return rows.length ? tableOf({ ...reply, rows }, scope.groups, baseline, catalogue) : nothing;
  };
  return card(
    `Ratios to ${baseline}`,
    toolbar(
      scope.groups.length > 1 && dropdown("Baseline", "baseline", scope.groups, baseline),
      dropdown("Figures", "table", [{ value: "", label: "The headline ones" }, ...names], chosen, {
        "ratios-page": null,
      }),
    ),
    await orProblem(draw()),
  );
}
