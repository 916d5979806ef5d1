// What `gpufarm tune --job` says of one benchmark.
import { get } from "../api/client";
import type { JobTasks, Params, Ratio, Tuning } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { count, differIn, groupBy, percentChange, quantity } from "../format";
import { only, varying } from "../slices/views";
import { disclosure, oneAtATime } from "../ui/controls";
import { box, type Content, h } from "../ui/dom";
import { aside, badge, card, warning } from "../ui/notices";
import { type Column, paged, pagedTable, table } from "../ui/table";

const TOP = 5;

type Ranked = Tuning["rows"][0];
type Unranked = Tuning["unranked"][0];
type Problem = Pick<Ranked, "benchmark" | "version" | "size">;
type Namer = (params: Params) => string;

/** By the metric of `sample`. If that has no better side, there is nothing to rank. */
export async function fetchRanking(job: number, sample: Ratio): Promise<Tuning | null> {
  const { benchmark, metric, better } = sample;
  return better === "neither" ? null : get<Tuning>("tune", { job, benchmark, metric });
}

function keyOf({ benchmark, version, size }: Problem): string {
  return JSON.stringify([benchmark, version, size]);
}

/** Names each by the parameters in which they differ. */
function variantNamer(rows: (Ranked | Unranked)[], catalogue: Catalogue): Namer {
  const tuned = varying(rows);
  return (params) =>
    catalogue
      .showAll(
        rows[0]?.benchmark ?? "",
        only(params, (name) => tuned.includes(name)),
      )
      .replaceAll(" = ", "\u00a0=\u00a0");
}

function rankingOf(model: string, rows: Ranked[], nameOf: Namer): Content {
  if (!rows[0]) return null;
  const columns: Column<Ranked>[] = [
    { title: "Rank", cell: ({ rank, tied }) => `${rank}${tied ? " (tie)" : ""}` },
    {
      title: "Variant",
      cell: ({ params, dropped, flags }) => [
        `${nameOf(params)} `,
        dropped ? badge("noisy", "dropped early") : flags.map((flag) => badge(flag)),
      ],
    },
    { title: rows[0].metric, numeric: true, cell: ({ value, unit }) => quantity(value, unit) },
    { title: "From best", numeric: true, cell: ({ ratio }) => ratio !== 1 && percentChange(ratio) },
  ];
  return box("stack ranking", h("h3", {}, model), table(`Ranking on ${model}`, columns, rows));
}

/** Side by side, with one pager for them all. */
function rankingsOf(models: Map<string, Ranked[]>, nameOf: Namer): Content {
  const longest = Math.max(0, ...[...models.values()].map(({ length }) => length));
  const draw = ([first = 0]: number[]) =>
    box(
      models.size > 1 ? "pair rankings" : "stack",
      [...models].map(([model, rows]) => rankingOf(model, rows.slice(first, first + TOP), nameOf)),
    );
  return longest > 0 && paged("ranking-page", [...Array(longest).keys()], draw, TOP);
}

function singleChoiceOf({ params, models }: Tuning["single_choices"][0], nameOf: Namer): Content {
  if (!params) return aside("No variant is ranked on all of these models.");
  const losses = models.flatMap(({ model, ratio }) =>
    ratio === 1 ? [] : `${percentChange(ratio)} on ${model}`,
  );
  return h(
    "p",
    {},
    "The best single choice for all models is ",
    h("strong", {}, nameOf(params)),
    losses.length ? `. From the best, it is ${losses.join(", ")}.` : ", which wins on each.",
  );
}

function unrankedOf(rows: Unranked[], nameOf: Namer): Content {
  const columns: Column<Unranked>[] = [
    { title: "Model", cell: ({ model }) => model },
    { title: "Variant", cell: ({ params }) => nameOf(params) },
    { title: "Reason", cell: ({ reason }) => box("lines", reason) },
  ];
  const tally = [...groupBy(rows, ({ status }) => status)].map(([status, alike]) =>
    badge(status === "skipped" ? status : "failed", `${alike.length} ${status}`),
  );
  return (
    rows.length > 0 &&
    disclosure(["Not ranked: ", tally], () => pagedTable("Not ranked", columns, rows))
  );
}

function problemOf(problem: Problem, tuning: Tuning, catalogue: Catalogue): Content {
  const isOwn = (row: Problem) => keyOf(row) === keyOf(problem);
  const [ranked, unranked] = [tuning.rows.filter(isOwn), tuning.unranked.filter(isOwn)];
  const nameOf = variantNamer([...ranked, ...unranked], catalogue);
  const models = groupBy(ranked, ({ model }) => model);
  const choice = models.size > 1 && tuning.single_choices.find(isOwn);
  return [
    choice && singleChoiceOf(choice, nameOf),
    rankingsOf(models, nameOf),
    unrankedOf(unranked, nameOf),
  ];
}

/** Nothing, unless the job has set variants against each other. */
export function rankingCard(job: JobTasks, tuning: Tuning, catalogue: Catalogue): Content {
  const problems = [...groupBy([...tuning.rows, ...tuning.unranked], keyOf).values()]
    .filter((rows) => varying(rows).length > 0)
    .map(([first]): Problem => first);
  if (!problems.length) return null;
  const hasVersions = differIn(problems, "version");
  const nameOf = ({ benchmark, version, size }: Problem) =>
    [hasVersions && `version ${version}`, catalogue.showAll(benchmark, size)]
      .filter(Boolean)
      .join(", ");
  const warnings = [
    job.missing > 0 &&
      `The job lacks ${count(job.missing, "point")}${job.ended ? "" : " so far"}, so a better variant may be missing.`,
    tuning.unchecked.length > 0 &&
      "Nothing checks this kernel's outputs, so a wrong variant could win. Add a check to its spec.",
  ];
  return card(
    `Best parameters of ${problems[0]?.benchmark}`,
    warnings.map((text) => text && warning(text)),
    oneAtATime("Size", problems, nameOf, (problem, menu) => [
      menu || (nameOf(problem) && aside(`At ${nameOf(problem)}.`)),
      problemOf(problem, tuning, catalogue),
    ]),
  );
}
