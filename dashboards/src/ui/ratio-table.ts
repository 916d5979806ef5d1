// The rows of a comparison as a table: each figure beside the baseline's.
import type { Ratio } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { differIn, distinct, groupBy, interval, quantity } from "../format";
import { originsOf } from "../slices/chart";
import { DOUBTFUL_FLAGS } from "../slices/figure";
import { type Content, h } from "./dom";
import { badge } from "./notices";
import { factorOf, ratioInWords } from "./ratio-words";
import { type Column, pagedTable } from "./table";

type Line = [Ratio, ...Ratio[]];

function ratioCell(row?: Ratio): Content {
  if (!row || row.ratio === null) return "";
  const { word, inverted } = ratioInWords(row);
  const bounds = inverted
    ? interval(row.high && 1 / row.high, row.low && 1 / row.low)
    : interval(row.low, row.high);
  const title = [bounds && `95% interval: ${bounds}`, row.differs].filter(Boolean).join("; ");
  return h("span", { title }, `${factorOf(row)} `, badge(row.verdict, word));
}

function valueCell(row?: Ratio): Content {
  if (!row) return "";
  return row.value === null
    ? h("span", { className: "aside", title: row.reason ?? "" }, row.verdict)
    : [
        row.flags.filter((flag) => DOUBTFUL_FLAGS.includes(flag)).map((flag) => [badge(flag), " "]),
        quantity(row.value, row.unit),
      ];
}

/** A group's name, marked if any of its figures were not measured here. */
export function withOrigin(group: string, rows: Ratio[]): string {
  const origins = originsOf(rows.filter((row) => row.group === group && row.value !== null));
  return origins.length ? `${group} (${origins.join(", ")})` : group;
}

export function holdsGate({ gate }: Ratio): boolean {
  return gate === "regression" || gate === "suspect" || gate === "missing";
}

export function ratioTable(
  caption: string,
  rows: Ratio[],
  groups: string[],
  baseline: string,
  catalogue: Catalogue,
): Content {
  const lines = [
    ...groupBy(rows, (row) =>
      JSON.stringify([row.benchmark, row.baseline_version, row.params, row.metric, row.model]),
    ).values(),
  ];
  const of = (group: string, line: Line) => line.find((row) => row.group === group);
  const valueColumn = (group: string): Column<Line> => ({
    title: withOrigin(group, rows),
    numeric: true,
    cell: (line) => valueCell(of(group, line)),
  });
  const versions = groupBy(rows, (row) => row.benchmark);
  const methodOf = ([{ benchmark, version }]: Line) =>
    versions.get(benchmark)?.some((row) => row.version !== version)
      ? `${benchmark} (version ${version})`
      : benchmark;
  const isAlone = lines.every((line) => methodOf(line) === caption);
  const series: (Column<Line> & { tells: boolean })[] = [
    { title: "Benchmark", cell: methodOf, tells: !isAlone },
    {
      title: "Point",
      cell: ([row]) =>
        h("span", { className: "point" }, catalogue.showAll(row.benchmark, row.params)),
      tells: rows.some((row) => Object.keys(row.params).length),
    },
    {
      title: "Metric",
      cell: ([row]) => row.metric,
      tells: !isAlone || differIn(rows, "metric"),
    },
    { title: "Model", cell: ([row]) => row.model, tells: differIn(rows, "model") },
  ];
  const columns: Column<Line>[] = [
    ...series.filter(({ tells }) => tells),
    valueColumn(baseline),
    ...groups
      .filter(
        (group) =>
          group !== baseline &&
          rows.some((row) => row.group === group && (row.value !== null || row.gate)),
      )
      .flatMap((group) => [
        valueColumn(group),
        { title: "Ratio", numeric: true, cell: (line: Line) => ratioCell(of(group, line)) },
      ]),
  ];
  if (rows.some(holdsGate))
    columns.push({
      title: "Gate",
      cell: (line) =>
        distinct(line.filter(holdsGate).map(({ gate }) => gate ?? "")).map((gate) => badge(gate)),
    });
  const holds = (line: Line) => Number(line.some(holdsGate));
  return pagedTable(
    caption,
    columns,
    lines.sort((a, b) => holds(b) - holds(a)),
  );
}
