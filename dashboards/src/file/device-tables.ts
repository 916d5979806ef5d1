// The words and tables of a card's file.
import type { CardStatus, DeviceFile } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { moment, number, percentChange, quantity } from "../format";
import { statesOf } from "../ui/cards";
import { type Content, h } from "../ui/dom";
import { aside, badge, card, command, withCode } from "../ui/notices";
import { type Column, facts, pagedTable } from "../ui/table";

/** A page leads to the other cards that it names, where a saved file cannot. */
export type NameOf = (card: { device: string }) => Content;

type Judged = NonNullable<CardStatus["figures"]>[0];
type Reading = DeviceFile["readings"][0];

const LAST_CHANGES = 3;

/** With no rows and no `ifEmpty`, it is left out. */
function section<Row>(title: string, columns: Column<Row>[], rows: Row[], ifEmpty = ""): Content {
  if (!rows.length) return ifEmpty && card(title, aside(ifEmpty));
  return card(title, pagedTable(title, columns, rows));
}

export function identity({ card: own, health }: DeviceFile, nameOf: NameOf): Content {
  return card(
    "Identity",
    facts([
      ["Model", own.model],
      ["Serial", own.serial],
      ["Part number", own.part_number],
      ["UUID", own.device],
      ["PCI address", own.pci],
      ["VBIOS", own.vbios],
      ["Driver", own.driver],
      ["Replaced by", own.replaced_by && nameOf({ device: own.replaced_by })],
      ["State", own.state && [statesOf(own).map((state) => [badge(state), " "]), own.reason]],
      ["Last run", own.last_run && moment(own.last_run)],
      ["Baseline", health?.baseline],
    ]),
  );
}

export function findings({ health }: DeviceFile): Content {
  if (!health?.reasons.length) return null;
  const commands = health.commands ?? [];
  return card(
    "Findings",
    h(
      "ul",
      { className: "findings" },
      health.reasons.map((reason) => h("li", {}, withCode(reason))),
    ),
    commands.length > 0 && aside("To see for yourself, on its host:"),
    commands.map((text) => command(text)),
  );
}

function against(value: number, other: number | null | undefined): Content {
  return other ? `${number(other)} (${percentChange(value / other)})` : null;
}

export function figures({ health }: DeviceFile, catalogue: Catalogue): Content {
  const columns: Column<Judged>[] = [
    { title: "Benchmark", cell: ({ benchmark }) => benchmark },
    { title: "Status", cell: ({ status }) => badge(status) },
    { title: "Parameters", cell: (row) => catalogue.showAll(row.benchmark, row.params) },
    { title: "Metric", cell: ({ metric }) => metric },
    { title: "Value", numeric: true, cell: ({ value, unit }) => quantity(value, unit) },
    {
      title: "Baseline",
      numeric: true,
      cell: ({ value, limits, expected }) => limits === "baseline" && against(value, expected),
    },
    { title: "Fails at", numeric: true, cell: ({ fail }) => fail !== null && number(fail) },
    { title: "Peers' median", numeric: true, cell: (row) => against(row.value, row.peers?.median) },
    { title: "Peers", numeric: true, cell: ({ peers }) => peers && number(peers.cards) },
  ];
  return section("Latest figures", columns, health?.figures ?? [], "None; run the suite health.");
}

export function events(file: DeviceFile): Content {
  return section(
    "Xids and failures",
    [
      { title: "Time", cell: ({ time }) => moment(time) },
      { title: "Event", cell: ({ event }) => event },
      { title: "Run", cell: ({ run }) => h("code", {}, run) },
    ],
    file.events,
    "None was seen during a run.",
  );
}

function lastChanges({ past }: Reading): string {
  const changes = past.slice(1).slice(-LAST_CHANGES);
  return changes.map(({ time, value }) => `to ${value} on ${moment(time)}`).join(", ");
}

export function readings(file: DeviceFile): Content {
  return section(
    "Readings",
    [
      { title: "Reading", cell: ({ name }) => name },
      { title: "First", cell: ({ past }) => String(past[0]?.value ?? "") },
      { title: "Now", cell: ({ past }) => String(past.at(-1)?.value ?? "") },
      { title: "Changes", numeric: true, cell: ({ changes }) => number(changes) },
      { title: "Last changes", cell: lastChanges },
    ],
    file.readings,
    "None.",
  );
}

export function places({ stays, slot_cards }: DeviceFile, nameOf: NameOf): Content {
  const period: Column<{ first_run: string; last_run: string }>[] = [
    { title: "From", cell: ({ first_run }) => moment(first_run) },
    { title: "To", cell: ({ last_run }) => moment(last_run) },
  ];
  return [
    section<DeviceFile["stays"][0]>(
      "Where it has been",
      [
        ...period,
        { title: "Host", cell: ({ host }) => host },
        { title: "PCI address", cell: ({ pci }) => pci },
        { title: "Driver", cell: ({ driver }) => driver },
        { title: "VBIOS", cell: ({ vbios }) => vbios },
        { title: "Runs", numeric: true, cell: ({ runs }) => number(runs) },
      ],
      stays,
    ),
    section<DeviceFile["slot_cards"][0]>(
      "The cards that its slot has had",
      [
        ...period,
        { title: "Card", cell: (row) => nameOf(row) },
        { title: "Serial", cell: ({ serial }) => serial },
      ],
      slot_cards,
    ),
  ];
}
