// The first page: what needs attention.
import { remember } from "../address";
import { get } from "../api/client";
import type { Alerts, CardStatus, Change, Changes, Check, Facets, Job, Jobs } from "../api/shapes";
import { count, groupBy, moment, number, percentChange } from "../format";
import { cardLink } from "../ui/cards";
import { box, type Content, fill, h } from "../ui/dom";
import { aside, badge, card, command, withCode } from "../ui/notices";
import { type Column, pagedTable } from "../ui/table";
import { live, liveLater, type Page } from "../view";
import { alertsCard } from "./alerts";
import { JOB_COLUMNS } from "./jobs";
import { historyLink } from "./outliers";

const ROWS = 8;
const RECENT_DAYS = 30;
const STATUSES = ["fail", "warn", "unknown", "pass"];

/** With only the shipped examples nothing can need attention, and they are there to be compared. */
export async function firstPage(): Promise<string> {
  const [{ models }, alerts] = await Promise.all([
    get<Facets>("facets"),
    get<Alerts>("alerts", { limit: 1 }),
  ]);
  const gpus = models.filter(({ kind, published }) => kind === "gpu" && !published);
  const onlyExamples = gpus.length > 0 && gpus.every(({ recorded }) => recorded);
  return onlyExamples && !alerts.rows.length ? "compare" : "overview";
}

const CARD_COLUMNS: Column<CardStatus>[] = [
  { title: "Card", cell: (row) => cardLink(row) },
  { title: "Status", cell: ({ status }) => badge(status) },
  {
    title: "Why",
    cell: ({ reasons: [first = "", ...more] }) => [
      withCode(first),
      more.length > 0 && `; and ${more.length} more`,
    ],
  },
  { title: "Model", cell: ({ model }) => model },
  { title: "Measured", cell: ({ time }) => time && moment(time) },
];

/** A count for each status, and the cards of the one that is picked: at first, all but `pass`. */
function cardsByStatus({ rows }: Check, choice: { status: string | null }): Content {
  if (!rows.length)
    return card(
      "Cards",
      aside(
        "No GPU has joined or been measured yet. Start ",
        command("gpufarm-agent"),
        " on a GPU host, and then ",
        command("gpufarm submit health --spread each"),
        ".",
      ),
    );
  const groups = groupBy(rows, ({ status }) => status);
  const whole = box("stack");
  const tile = (status: string) => {
    const cards = groups.get(status)?.length ?? 0;
    const onclick = () => {
      choice.status = choice.status === status ? null : status;
      remember({ status: choice.status, "cards-page": null });
      show();
    };
    const ariaPressed = String(choice.status === status);
    const className = cards ? `tile ${status}` : "tile";
    return h(
      "button",
      { className, ariaPressed, onclick },
      h("strong", {}, number(cards)),
      ` ${status}`,
    );
  };
  const show = () => {
    const shown = rows.filter(({ status }) =>
      choice.status ? status === choice.status : status !== "pass",
    );
    const none = choice.status ? "No card has this status." : "Every card passes.";
    fill(
      whole,
      box("tiles", STATUSES.map(tile)),
      shown.length ? pagedTable("Cards", CARD_COLUMNS, shown, ROWS) : aside(none),
    );
  };
  show();
  return card(`Cards: ${number(rows.length)}`, whole);
}

function jobsUnderWay({ rows, next }: Jobs): Content {
  const waits = ({ state }: Job) => Number(state === "queued");
  const jobs = rows.toSorted((a, b) => waits(a) - waits(b));
  return card(
    "Jobs under way",
    jobs.length ? pagedTable("Jobs", JOB_COLUMNS, jobs, ROWS) : aside("None."),
    next !== null && aside(`These are the newest ${number(jobs.length)}.`),
  );
}

const CHANGE_COLUMNS: Column<Change>[] = [
  { title: "Since", cell: ({ began }) => moment(began) },
  {
    title: "Card",
    cell: (row) => [cardLink(row), row.devices > 1 && ` and ${number(row.devices - 1)} more`],
  },
  {
    title: "Change",
    cell: ({ verdict, ratio, healed, suspect }) => [
      badge(verdict, `${percentChange(ratio)} ${verdict}`),
      healed && " healed",
      suspect && " may be a spike",
    ],
  },
  { title: "Most of all in", cell: historyLink },
  { title: "What else changed", cell: ({ cause }) => cause },
];

function recentChanges({ rows, series, needed }: Changes): Content {
  const newestFirst = rows.toSorted((a, b) => Date.parse(b.began) - Date.parse(a.began));
  const none = series
    ? "None was found."
    : `None was looked for: that takes ${count(needed, "result")} of a card.`;
  return card(
    `Changes in the last ${RECENT_DAYS} days`,
    rows.length ? pagedTable("Changes", CHANGE_COLUMNS, newestFirst, ROWS) : aside(none),
  );
}

export const overviewPage: Page = async (view) => {
  const choice = { status: view.query.get("status") };
  const parts = await Promise.all([
    liveLater(view, "Cards", 5, ["check"], (reply: Check) => cardsByStatus(reply, choice)),
    alertsCard(view),
    live(view, 2, ["jobs", { state: ["running", "queued"], limit: 100 }], jobsUnderWay),
    liveLater(view, "Changes", 30, ["changes", { since: `${RECENT_DAYS}d` }], recentChanges),
  ]);
  return box("stack overview", parts);
};
