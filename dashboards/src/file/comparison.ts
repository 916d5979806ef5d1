// A comparison as a file: the gate's verdict, an overview, then each benchmark's plots and ratios.
import type { Comparison, Ratio } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { differIn, distinct, groupBy, pairs } from "../format";
import { figure } from "../plots/figure";
import { type Gain, gains } from "../plots/gains";
import { modelLook, otherLook } from "../plots/looks";
import { givenFigure, isRestated } from "../slices/given";
import { hasValue } from "../slices/slice";
import { disclosure, oneAtATime } from "../ui/controls";
import { type Content, h } from "../ui/dom";
import { badge } from "../ui/notices";
import { holdsGate, ratioTable, withOrigin } from "../ui/ratio-table";
import { factorOf, isSpeed, ratioInWords } from "../ui/ratio-words";
import { type Worded, wordedTable } from "../ui/table";

const OPEN_AT_FIRST = 3;
const VERDICTS = ["worse", "better", "different", "same", "inconclusive"];

export interface Losses {
  headline: string;
  table: Worded;
}

/** Over 1 if it is faster than the baseline; 0 for anything but a ratio of speeds. */
function gainOf(row: Ratio): number {
  const { ratio, better, verdict } = row;
  if (!ratio || ratio < 0 || verdict === "baseline" || !isSpeed(row)) return 0;
  return better === "higher" ? ratio : 1 / ratio;
}

/** What holds the gate comes first, and then what moved most. */
function byInterest(sets: Ratio[][]): Ratio[][] {
  const moved = (rows: Ratio[]) =>
    rows.reduce((sum, row) => sum + Math.abs(Math.log(gainOf(row) || 1)), 0) / rows.length;
  const holds = (rows: Ratio[]) => Number(rows.some(holdsGate));
  return sets.sort((a, b) => holds(b) - holds(a) || moved(b) - moved(a));
}

function tally(rows: Ratio[]): Content {
  const wordsOf = (row: Ratio) => {
    if (row.verdict === "inconclusive") return "not settled";
    const { word } = ratioInWords(row);
    return isSpeed(row) || row.verdict === "same" ? word : `${word.split(",")[0]} in ${row.metric}`;
  };
  const judged = VERDICTS.flatMap((verdict) => rows.filter((row) => row.verdict === verdict));
  return [...groupBy(judged, wordsOf)].map(([words, alike]) => [
    badge(alike[0].verdict, `${alike.length} ${words}`),
    " ",
  ]);
}

function overview(all: Ratio[], groups: string[], catalogue: Catalogue): Content {
  const rows = all.filter(gainOf);
  if (!rows.length) return null;
  const lookOf = (row: Ratio) => modelLook(groups.indexOf(row.group));
  const dots = rows.map(
    (row): Gain => ({
      strip: row.benchmark,
      factor: gainOf(row),
      look: lookOf(row),
      settled: row.verdict !== "inconclusive",
      tip: [
        `${row.metric}: ${factorOf(row)} ${ratioInWords(row).word}`,
        row.group,
        catalogue.showAll(row.benchmark, row.params),
      ].join("\n"),
    }),
  );
  const legend = new Map(
    [...groupBy(rows, (row) => row.group)].map(([group, own]) => [
      withOrigin(group, own),
      lookOf(own[0]),
    ]),
  );
  return figure(
    {
      title: `Speed against ${withOrigin(groups[0] ?? "", all)}`,
      note: "A dot is one time or rate, at one point of a sweep. A hollow one takes more runs or cards to settle.",
    },
    {
      draw: (width) => gains(dots, legend, width),
      data: rows.map(({ group, model, benchmark, params, metric, ratio, verdict }) => ({
        group,
        model,
        benchmark,
        params: pairs(params),
        metric,
        ratio,
        verdict,
      })),
    },
  );
}

function plot(rows: Ratio[], groups: string[], catalogue: Catalogue): Content {
  const valued = rows.filter(hasValue);
  if (!valued.length) return null;
  const [models, versions] = [differIn(valued, "model"), differIn(valued, "version")];
  const labels = groups.map((group) => withOrigin(group, valued));
  const nameOf = ({ group, model, version }: Ratio) =>
    [
      labels[groups.indexOf(group)],
      models && model,
      versions && version !== group && `version ${version}`,
    ]
      .filter(Boolean)
      .join(", ");
  // A group has the look that it has in the overview. Its other models and versions have their own.
  const firsts = [...groupBy(valued, (row) => row.group).values()].map(([row]) => nameOf(row));
  const others = distinct(valued.map(nameOf)).filter((name) => !firsts.includes(name));
  const plotted = valued.map((row) => {
    const place = others.indexOf(nameOf(row));
    const look = place < 0 ? modelLook(groups.indexOf(row.group)) : otherLook(place);
    return { ...row, group: nameOf(row), look };
  });
  return givenFigure(plotted, catalogue);
}

function section(rows: Ratio[], groups: string[], catalogue: Catalogue, open: boolean): Content {
  const name = rows[0]?.benchmark ?? "";
  const summary = [
    h("h2", {}, name),
    rows.some(holdsGate) && badge("regression", "holds the gate"),
    // A faster card may use less of its pins' rate, and that is no loss.
    tally(rows.filter((row) => isSpeed(row) || !isRestated(row, catalogue))),
    h("span", { className: "aside" }, catalogue.describe(name)?.purpose),
  ];
  const metrics = [...groupBy(rows, (row) => `${row.metric}\n${row.unit}`).values()].sort(
    (a, b) =>
      Number(b.some(holdsGate)) - Number(a.some(holdsGate)) ||
      Number(isSpeed(b[0])) - Number(isSpeed(a[0])),
  );
  const draw = () =>
    oneAtATime(
      "Metric",
      metrics,
      ([row]) => row.metric,
      (alike, menu) => [
        menu,
        plot(alike, groups, catalogue),
        ratioTable(name, alike, groups, groups[0] ?? "", catalogue),
      ],
    );
  return Object.assign(disclosure(summary, draw, open), { className: "card" });
}

export function comparison(
  reply: Comparison,
  losses: Losses | null,
  catalogue: Catalogue,
): Content {
  const baseline =
    reply.rows.find((row) => row.verdict === "baseline")?.group ?? reply.baseline ?? "";
  const groups = distinct([baseline, ...reply.rows.map((row) => row.group)]);
  const benchmarks = byInterest([...groupBy(reply.rows, (row) => row.benchmark).values()]);
  const isOpen = (place: number) => place === 0 || benchmarks.length <= OPEN_AT_FIRST;
  return [
    losses &&
      h(
        "section",
        { className: `card gate ${reply.gate?.outcome}` },
        h("h2", {}, losses.headline),
        wordedTable("Cards", losses.table),
      ),
    benchmarks.length > 1 && overview(benchmarks.flat(), groups, catalogue),
    benchmarks.map((rows, place) => section(rows, groups, catalogue, isOpen(place))),
  ];
}

export function comparisonTitle({ by, key }: Comparison): string {
  return `Comparison by ${key ?? by}`;
}
