// The changes and the results under History's plot.
import { linkHere } from "../address";
import type { Change, Changes, Figure } from "../api/shapes";
import { isUsersKernel } from "../catalogue";
import { interval, moment, number, pairs, percentChange, quantity } from "../format";
import { cardLink, cardName } from "../ui/cards";
import { type Content, h } from "../ui/dom";
import { aside, badge, card } from "../ui/notices";
import { type Column, pagedTable } from "../ui/table";

const PAGE_ROWS = 10;

/** Links to the card's page, and to this history of that card alone. */
function deviceCell(row: Figure | Change): Content {
  const href = linkHere({ device: row.device, result: null });
  const only = h("a", { href, className: "only", ariaLabel: `Only ${cardName(row)}` });
  return h("span", { className: "point" }, cardLink(row), only);
}

function whatHappened({ kind, until, healed_time, suspect }: Change): string {
  const what = { step: "step", drift: "drift", fresh: "fresh drop" }[kind];
  return [
    until ? `${what} until ${moment(until)}` : what,
    healed_time && `healed ${moment(healed_time)}`,
    suspect && "may be a spike",
  ]
    .filter(Boolean)
    .join(", ");
}

const CHANGE_COLUMNS: Column<Change>[] = [
  { title: "When", cell: (row) => h("span", { className: "point" }, moment(row.time)) },
  {
    title: "Device",
    cell: (row) => [deviceCell(row), row.devices > 1 && ` and ${number(row.devices - 1)} more`],
  },
  { title: "What", cell: whatHappened },
  { title: "Before", numeric: true, cell: (row) => quantity(row.before, row.unit) },
  { title: "After", numeric: true, cell: (row) => quantity(row.after, row.unit) },
  {
    title: "Change",
    numeric: true,
    cell: (row) => [badge(row.verdict), " ", percentChange(row.ratio)],
  },
  { title: "What else changed", cell: (row) => row.cause },
];

export function changesCard(
  { rows, series, too_short, needed }: Changes,
  benchmark: string,
): Content {
  const remarks = [
    !rows.length && (series > 0 ? "No change was found." : "None was looked for."),
    too_short > 0 &&
      `It takes ${needed} results of a card to look for a step or a drift, and ${number(too_short)} series ${too_short === 1 ? "has" : "have"} fewer.`,
    !series &&
      !too_short &&
      "Recorded examples do not count, nor do excluded results or those beside a tenant.",
    isUsersKernel(benchmark) && "Each version of a kernel is searched on its own.",
  ].filter(Boolean);
  return card(
    "Changes",
    rows.length > 0 && pagedTable("Changes", CHANGE_COLUMNS, rows, PAGE_ROWS),
    remarks.length > 0 && aside(remarks.join(" ")),
  );
}

export function resultsCard(figures: Figure[], linkOf: (one: Figure) => string): Content {
  const tags: Column<Figure> = { title: "Tags", cell: (row) => pairs(row.tags) };
  const columns: Column<Figure>[] = [
    {
      title: "When",
      cell: (row) => h("a", { href: linkOf(row), className: "point" }, moment(row.time)),
    },
    { title: "Device", cell: deviceCell },
    { title: "Model", cell: (row) => row.model },
    { title: "Driver", cell: (row) => row.driver },
    { title: "Version", cell: (row) => row.version },
    ...(figures.some(tags.cell) ? [tags] : []),
    { title: `Value (${figures[0]?.unit})`, numeric: true, cell: (row) => number(row.value) },
    { title: "95% interval", numeric: true, cell: (row) => interval(row.low, row.high) },
    { title: "Flags", cell: (row) => row.flags.map((flag) => badge(flag)) },
  ];
  return card(
    "Results",
    aside("Click a time here, or a point of the plot, for its samples and provenance."),
    pagedTable("Results", columns, figures.toReversed(), PAGE_ROWS),
  );
}
