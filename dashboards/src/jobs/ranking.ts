// What `gpufarm tune --job` says of one benchmark.
import { get } from "../api/client";
import type { JobTasks, Params, Ratio, Tuning } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { count, distinct, groupBy, percentChange, quantity } from "../format";
import { only } from "../slices/views";
import { disclosure, oneAtATime } from "../ui/controls";
import { box, type Content, h } from "../ui/dom";
import { aside, badge, card } from "../ui/notices";
import { type Column, pagedTable } from "../ui/table";

const TOP = 5;

type Ranked = Tuning["rows"][0];
type Unranked = Tuning["unranked"][0];
type Problem = Pick<Ranked, "benchmark" | "version" | "size">;

/** By the metric of `sample`. If that has no better side, there is nothing to rank. */
export async function fetchRanking(job: number, sample: Ratio): Promise<Tuning | null> {
  const { benchmark, metric, better } = sample;
  return better === "neither" ? null : get<Tuning>("tune", { job, benchmark, metric });
}

function keyOf({ benchmark, version, size }: Problem): string {
  return JSON.stringify([benchmark, version, size]);
}

function variantOf(problem: Problem, params: Params, catalogue: Catalogue): string {
  const tuned = only(params, (name) => !(name in problem.size));
  return catalogue.showAll(problem.benchmark, tuned);
}

function rankingOf(model: string, rows: [Ranked, ...Ranked[]], catalogue: Catalogue): Content {
  const columns: Column<Ranked>[] = [
    { title: "Rank", cell: ({ rank, tied }) => `${rank}${tied ? " (tie)" : ""}` },
    {
      title: "Variant",
      cell: (row) => [
        variantOf(row, row.params, catalogue),
        " ",
        row.dropped ? badge("noisy", "dropped early") : row.flags.map((flag) => badge(flag)),
      ],
    },
    { title: rows[0].metric, numeric: true, cell: ({ value, unit }) => quantity(value, unit) },
    { title: "From best", numeric: true, cell: ({ ratio }) => ratio !== 1 && percentChange(ratio) },
  ];
  return box(
    "stack ranking",
    h("h3", {}, model),
    pagedTable(`Ranking on ${model}`, columns, rows, TOP),
  );
}

function singleChoiceOf(choice: Tuning["single_choices"][0], catalogue: Catalogue): Content {
  if (!choice.params) return aside("No variant is ranked on all of these models.");
  const losses = choice.models.map(
    ({ model, ratio }) =>
      `${model}: ${ratio === 1 ? "the best" : `${percentChange(ratio)} from best`}`,
  );
  return [
    h(
      "p",
      {},
      "The best single choice for all models: ",
      h("strong", {}, variantOf(choice, choice.params, catalogue)),
    ),
    aside(`${losses.join("; ")}.`),
  ];
}

function unrankedOf(rows: Unranked[], catalogue: Catalogue): Content {
  const columns: Column<Unranked>[] = [
    { title: "Model", cell: ({ model }) => model },
    { title: "Variant", cell: (row) => variantOf(row, row.params, catalogue) },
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
  const models = [...groupBy(tuning.rows.filter(isOwn), ({ model }) => model)];
  const choice = models.length > 1 && tuning.single_choices.find(isOwn);
  return [
    choice && singleChoiceOf(choice, catalogue),
    box(
      models.length > 1 ? "pair" : "stack",
      models.map(([model, rows]) => rankingOf(model, rows, catalogue)),
    ),
    unrankedOf(tuning.unranked.filter(isOwn), catalogue),
  ];
}

/** Nothing, unless the job has set variants against each other. */
export function rankingCard(job: JobTasks, tuning: Tuning, catalogue: Catalogue): Content {
  const problems = [...groupBy([...tuning.rows, ...tuning.unranked], keyOf).values()]
    .filter((rows) => distinct(rows.map(({ params }) => JSON.stringify(params))).length > 1)
    .map(([first]): Problem => first);
  if (!problems.length) return null;
  const hasVersions = distinct(problems.map(({ version }) => version)).length > 1;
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
    warnings.map((text) => text && h("p", { className: "warning" }, text)),
    oneAtATime("Size", problems, nameOf, (problem, menu) => [
      menu || (nameOf(problem) && aside(`At ${nameOf(problem)}.`)),
      problemOf(problem, tuning, catalogue),
    ]),
  );
}
