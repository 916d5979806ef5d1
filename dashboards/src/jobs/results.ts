// A job's own figures, one benchmark and metric at a time, with their ranking.
import { currentAddress, linkTo, oneOf, remember } from "../address";
import type { Comparison, JobTasks } from "../api/shapes";
import { Catalogue } from "../catalogue";
import { differIn, distinct } from "../format";
import { otherLook } from "../plots/looks";
import { flagsNote } from "../slices/figure";
import { givenFigure } from "../slices/given";
import { compare, hasValue, type Valued } from "../slices/slice";
import { field, options, toolbar } from "../ui/controls";
import { box, type Content, fill, h } from "../ui/dom";
import { leftOutNotes } from "../ui/left-out";
import { aside, orProblem } from "../ui/notices";
import type { View } from "../view";
import { fetchRanking, rankingCard } from "./ranking";

/** A running job's figures are fetched again after a pause this many times as long as that took. */
const PAUSE_FACTOR = 5;

/** Those in `first` lead, in its order. */
function ordered(names: string[], first: string[]): string[] {
  return distinct([...first.filter((name) => names.includes(name)), ...names]);
}

function plotOf(rows: Valued[], catalogue: Catalogue): Content {
  const hasVersions = differIn(rows, "version");
  const nameOf = ({ group, version }: Valued) =>
    hasVersions ? `${group}, version ${version}` : group;
  const names = distinct(rows.map(nameOf));
  const plotted = rows.map((row) => ({
    ...row,
    group: nameOf(row),
    look: hasVersions ? otherLook(names.indexOf(nameOf(row))) : catalogue.look("model", row.group),
  }));
  return givenFigure(plotted, catalogue);
}

function caveatsOf(rows: Valued[], comparison: Comparison): Content {
  const flagged = flagsNote(rows);
  return [flagged && aside(flagged), leftOutNotes(comparison)];
}

/** Unlike a dropdown, it leaves the page, and the figures that it has fetched, in place. */
function menu(label: string, names: string[], chosen: string, onChange: () => void): Content {
  const name = label.toLowerCase();
  const select = h("select", { name }, options(names, chosen));
  select.onchange = () => {
    remember({ [name]: select.value });
    onChange();
  };
  return field(label, select);
}

async function resultsOf(
  job: JobTasks,
  comparison: Comparison,
  catalogue: Catalogue,
  onChoice: () => void,
): Promise<Content> {
  const { query } = currentAddress();
  const all = comparison.rows.filter(hasValue);
  const benchmarks = ordered(
    all.map((row) => row.benchmark),
    job.tasks.map((task) => task.benchmark),
  );
  const benchmark = oneOf(query, "benchmark", benchmarks);
  const own = all.filter((row) => row.benchmark === benchmark);
  const metrics = ordered(
    own.map((row) => row.metric),
    catalogue.describe(benchmark)?.metrics.map(({ name }) => name) ?? ["time"],
  );
  const metric = oneOf(query, "metric", metrics);
  const rows = own.filter((row) => row.metric === metric);
  if (!rows[0]) return caveatsOf(rows, comparison);

  const ranking = fetchRanking(job.id, rows[0]).then(
    (tuning) => tuning && rankingCard(job, tuning, catalogue),
  );
  const href = linkTo("explore", { job: job.id, benchmark, metric });
  return [
    toolbar(
      menu("Benchmark", benchmarks, benchmark, onChoice),
      menu("Metric", metrics, metric, onChoice),
      h("a", { href, className: "button" }, "Explore these results"),
    ),
    plotOf(rows, catalogue),
    caveatsOf(rows, comparison),
    await orProblem(ranking),
  ];
}

/** So that new figures of a running job leave the same plot and the same size in sight. */
function fillKeepingMenus(part: HTMLElement, content: Content): void {
  const menus = () => [...part.querySelectorAll<HTMLSelectElement>(".menu select")];
  const chosen = new Map(menus().map((select) => [select.name, select.selectedOptions[0]?.text]));
  fill(part, content);
  for (const select of menus()) {
    const option = [...select.options].find(({ text }) => text === chosen.get(select.name));
    if (!option || option.selected) continue;
    option.selected = true;
    select.dispatchEvent(new Event("change"));
  }
}

/** A part of a page, and what to call with each new state of the job. It never holds up the rest. */
export function jobResults(view: View): [HTMLElement, (job: JobTasks) => void] {
  const part = box("stack");
  let latest: JobTasks;
  let isFollowing = false;
  let drawings = 0;

  const draw = async (content: Promise<Content>) => {
    const drawing = ++drawings;
    part.ariaBusy = "true";
    const drawn = await orProblem(content);
    if (drawing !== drawings) return;
    fillKeepingMenus(part, drawn);
    part.ariaBusy = "false";
  };
  const load = async (job: JobTasks) => {
    const [comparison, catalogue] = await Promise.all([
      compare({ by: "model", filters: { job: job.id } }, {}),
      Catalogue.load(),
    ]);
    const chosen = (): Promise<Content> =>
      resultsOf(job, comparison, catalogue, () => draw(chosen()).catch(view.fail));
    return chosen();
  };
  const stageOf = (job: JobTasks) => `${job.measured} ${job.missing} ${job.ended}`;
  let shown = "";
  const catchUp = async () => {
    isFollowing = true;
    while (shown !== stageOf(latest) && !view.left.aborted) {
      const start = performance.now();
      shown = stageOf(latest);
      await draw(load(latest));
      await new Promise((resume) => setTimeout(resume, PAUSE_FACTOR * (performance.now() - start)));
    }
    isFollowing = false;
  };
  const update = (job: JobTasks) => {
    latest = job;
    if (job.measured > 0 && !isFollowing) catchUp().catch(view.fail);
  };
  return [part, update];
}
