import { linkTo } from "../address";
import { get, post } from "../api/client";
import type { JobSpec, JobTasks, Reason } from "../api/shapes";
import { isUsersKernel } from "../catalogue";
import { count, moment, number, pairs, sentence } from "../format";
import { postJob } from "../jobs/post";
import { jobResults } from "../jobs/results";
import { specCard } from "../jobs/spec";
import { action } from "../ui/actions";
import { cardLink } from "../ui/cards";
import { box, type Content, fill, h } from "../ui/dom";
import { aside, badge, card, command, problem, warning } from "../ui/notices";
import { type Column, facts, pagedTable } from "../ui/table";
import { follow, may, type Page } from "../view";
import { progress } from "./jobs";

const TASKS_ON_A_PAGE = 25;
const MOST_TASKS = 1000;

type Task = JobTasks["tasks"][0];

function actionsOf({ id, ended, tasks }: JobTasks): Content {
  if (!ended)
    return action(
      "Cancel job",
      `Cancel job ${id}?`,
      h("p", {}, "Its running tasks are stopped. What has been measured is kept."),
      () => post(`jobs/${id}/cancel`),
      "The job had ended already",
    );
  const again = async () => {
    location.hash = await postJob(`jobs/${id}/retry`);
  };
  return [
    tasks.some(({ state }) => state !== "done") &&
      action(
        "Retry what failed",
        `Retry what job ${id} has not measured?`,
        null,
        () => post(`jobs/${id}/retry`, { failed: true }),
        "The job has no failed or cancelled task by now",
      ),
    action("Run again", `Submit job ${id} again, as a new job?`, null, again),
  ];
}

function summaryOf(job: JobTasks, mayAct: boolean): Content {
  return h(
    "section",
    { className: "card" },
    box(
      "heading",
      h("h2", {}, `Job ${job.id} · ${job.name}`),
      mayAct && box("actions", actionsOf(job)),
    ),
    facts([
      ["State", badge(job.state)],
      ["Points", progress(job)],
      ["Unsupported", job.unsupported > 0 && count(job.unsupported, "point")],
      ["Missing", job.ended && job.missing > 0 && count(job.missing, "point")],
      [
        "Beside a tenant",
        job.beside_tenant > 0 && `${count(job.beside_tenant, "point")}, left out of comparisons`,
      ],
      ["Devices", job.expect !== null && `${job.answered} answered, of ${job.expect} expected`],
      ["Owner", job.owner],
      ["Tags", pairs(job.tags)],
      ["Submitted", moment(job.submitted)],
      ["Ended", job.ended && moment(job.ended)],
    ]),
    job.obstacles.map((text) => warning(sentence(text))),
  );
}

function reasonsOf(title: string, reasons: Reason[]): Content {
  const columns: Column<Reason>[] = [
    { title: "Benchmark", cell: ({ benchmark }) => benchmark },
    { title: "Model", cell: ({ model }) => model },
    { title: "Status", cell: ({ status }) => badge(status === "measured" ? "doubtful" : status) },
    { title: "Points", numeric: true, cell: ({ points }) => number(points) },
    { title: "The first", cell: ({ example }) => pairs(example) },
    { title: "Reason", cell: ({ reason }) => box("lines", reason) },
  ];
  return reasons.length > 0 && card(title, pagedTable(title, columns, reasons));
}

/** A tool's or a program's figures go by other names than its task does. */
function benchmarkLink(job: number, { benchmark, measured, device }: Task): Content {
  if (!measured || /^(tool|program)\./.test(benchmark)) return benchmark;
  const metric = isUsersKernel(benchmark) ? "time" : null;
  return h("a", { href: linkTo("explore", { job, benchmark, metric, device }) }, benchmark);
}

function tasksOf({ id, tasks }: JobTasks): Content {
  const columns: Column<Task>[] = [
    { title: "Benchmark", cell: (task) => benchmarkLink(id, task) },
    {
      title: "Where",
      cell: ({ device, model, target, ...place }) =>
        device ? [cardLink({ ...place, device }), `, ${model}`] : target,
    },
    { title: "State", cell: ({ state }) => badge(state) },
    { title: "Points", cell: progress },
    {
      title: "Why it waits, or what went wrong",
      cell: ({ waiting, error }) => [waiting, error && box("error", error)],
    },
  ];
  return card(
    "Tasks",
    pagedTable("Tasks", columns, tasks.slice(0, MOST_TASKS), TASKS_ON_A_PAGE),
    tasks.length > MOST_TASKS &&
      aside(
        "There are more; those that are not done come first. ",
        command(`gpufarm job ${id}`),
        " lists all.",
      ),
  );
}

export const jobPage: Page = async (view) => {
  const id = view.query.get("id") ?? "";
  if (!/^\d+$/.test(id)) return problem(`“${id}” is not a job's number`);
  const owns = (job: JobTasks) =>
    may(view, "admin") || (may(view, "submitter") && job.owner === view.caller.name);
  const spec = await get<JobSpec>(`jobs/${id}/spec`);
  const [summary, tasks] = [box("stack"), box("stack")];
  const [results, updateResults] = jobResults(view);
  await follow<JobTasks>(view, 1, [`jobs/${id}/tasks`, { limit: MOST_TASKS + 1 }], (job) => {
    fill(
      summary,
      summaryOf(job, owns(job)),
      reasonsOf("Warnings", job.warnings),
      reasonsOf("Points without a figure", job.unmeasured),
    );
    fill(tasks, tasksOf(job));
    updateResults(job);
  });
  return [
    view.query.has("replayed") &&
      aside("An earlier try had reached the farm and made this job, so no second one was made."),
    summary,
    results,
    tasks,
    specCard(spec),
  ];
};
