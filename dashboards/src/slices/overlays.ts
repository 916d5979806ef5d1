// Imported curves, to lay over ours.
import type { Catalogue } from "../catalogue";
import { distinct } from "../format";
import { fetchValues, type Scope, type Slice, type Valued } from "./slice";
import { LATENCY_UNITS } from "./standard";

const MOST_STAND_INS = 3;

interface Overlay {
  rows: Valued[];
  /** Where it is not what its reader would expect. */
  remark?: string;
}

/** The imported benchmarks that could share the axes of a slice of latencies. */
export function overlaysFor({ x }: Slice, catalogue: Catalogue): string[] {
  return catalogue.measured
    .filter(({ name, params }) => catalogue.isImported(name) && x in params)
    .filter(({ metrics }) =>
      LATENCY_UNITS.some((unit) => metrics.some(({ name }) => name === unit)),
    )
    .map(({ name }) => name);
}

/** Its curves of the scope's groups; if it has none, those of its own first models. */
export async function fetchOverlay(
  benchmark: string,
  { metric, x }: Slice,
  scope: Scope,
): Promise<Overlay> {
  const curvesOf = async (whose: Scope) =>
    (await fetchValues(whose, benchmark, metric)).filter(
      (row) => typeof row.params[x] === "number",
    );
  const picked = await curvesOf(scope);
  if (picked.length) return { rows: picked };

  const all = await curvesOf({ by: "model", filters: {} });
  if (!all.length)
    return { rows: [], remark: `${benchmark} has no curve in ${metric}, or only excluded ones.` };
  const models = distinct(all.map((row) => row.group)).slice(0, MOST_STAND_INS);
  return {
    rows: all.filter((row) => models.includes(row.group)),
    remark: `${benchmark} has no curve of what is picked, so it is drawn for ${models.join(", ")}.`,
  };
}
