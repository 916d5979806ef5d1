import { linkHere, linkTo } from "../address";
import type { Job, Jobs, Progress } from "../api/shapes";
import { moment, number, pairs } from "../format";
import { dropdown, textField, toolbar } from "../ui/controls";
import { box, type Content, h } from "../ui/dom";
import { badge, card, emptyState, orProblem } from "../ui/notices";
import { type Column, table } from "../ui/table";
import { live, may, type Page } from "../view";

const JOBS_ON_A_PAGE = 50;
const STATES = ["queued", "running", "done", "failed", "cancelled"];
const FROM_THE_START = { after: null };

export function progress({ points, measured, unsupported, failed }: Progress): Content {
  const value = measured + unsupported + failed;
  return box(
    "progress",
    h("progress", { max: points || 1, value, ariaLabel: "Points done" }),
    `${number(value)} of ${number(points)}`,
    failed > 0 && badge("failed", `${number(failed)} failed`),
  );
}

export const JOB_COLUMNS: Column<Job>[] = [
  {
    title: "Job",
    cell: ({ id, name }) => h("a", { href: linkTo("job", { id }) }, `${id} · ${name}`),
  },
  { title: "State", cell: ({ state }) => badge(state) },
  { title: "Points", cell: progress },
  { title: "Owner", cell: ({ owner }) => owner },
];

/** Text without a wildcard may be any part of a name. */
function containing(text: string): string {
  return /[*?]/.test(text) ? text : `*${text}*`;
}

function searchIn(query: URLSearchParams) {
  const given = (name: string) => query.getAll(name).filter(Boolean);
  return {
    name: given("name").map(containing),
    owner: given("owner").map(containing),
    state: given("state"),
    tag: given("tag").map((tag) => (tag.includes("=") ? tag : `${tag}=*`)),
  };
}

function listOf({ rows, next }: Jobs, isNarrowed: boolean): Content {
  if (!rows.length && isNarrowed)
    return emptyState("No job matches", h("a", { href: linkTo("jobs") }, "Show all jobs"));
  if (!rows.length)
    return emptyState(
      "No job has been submitted yet",
      "Start with ",
      h("a", { href: linkTo("submit", { from: "quick" }) }, "the quick suite"),
      ", which takes seconds.",
    );
  return card(
    "Newest first",
    table(
      "Jobs",
      [
        ...JOB_COLUMNS,
        { title: "Tags", cell: ({ tags }) => pairs(tags) },
        { title: "Submitted", cell: ({ submitted }) => moment(submitted) },
      ],
      rows,
    ),
    next !== null && box("pager", h("a", { href: linkHere({ after: next }) }, "Older jobs")),
  );
}

export const jobsPage: Page = async (view) => {
  const { query } = view;
  const search = searchIn(query);
  const after = query.get("after");
  const isNarrowed = after !== null || Object.values(search).flat().length > 0;
  const states = [{ value: "", label: "Any" }, ...STATES];
  return [
    toolbar(
      textField("Name", "name", query, "any part of it", FROM_THE_START),
      textField("Owner", "owner", query, "a token's name", FROM_THE_START),
      dropdown("State", "state", states, search.state[0] ?? "", FROM_THE_START),
      textField("Tag", "tag", query, "commit=3f2a*", FROM_THE_START),
      may(view, "submitter") &&
        box("actions", h("a", { href: "#/submit", className: "button primary" }, "Submit a job")),
    ),
    await orProblem(
      live(view, 2, ["jobs", { ...search, after, limit: JOBS_ON_A_PAGE }], (jobs: Jobs) =>
        listOf(jobs, isNarrowed),
      ),
    ),
  ];
};
