// Fleet's card for one host.
import type { Device } from "../api/shapes";
import { pairs } from "../format";
import { cardLink, statesOf } from "../ui/cards";
import { box, type Content, h } from "../ui/dom";
import { aside, badge } from "../ui/notices";
import { type Column, table } from "../ui/table";
import { deviceActions, hostActions } from "./drain";

export type Host = [Device, ...Device[]];

/** What the verdicts hold against a device: `fail`, `warn` or `outlier`. */
export type FindingsOf = (device: Device) => string[];

function shortName({ kind, index, device }: Device): string {
  if (kind === "host") return "CPU";
  return index === null ? device.slice(0, 12) : `GPU ${index}`;
}

export function hostCard(
  shown: Host,
  whole: Device[],
  findingsOf: FindingsOf,
  admin: boolean,
): Content {
  const [{ host, labels }] = shown;
  const columns: Column<Device>[] = [
    { title: "Device", cell: (one) => cardLink(one, shortName(one)) },
    {
      title: "State",
      cell: (one) => [
        [...statesOf(one), ...findingsOf(one)].map((state) => [badge(state), " "]),
        one.reason,
        one.state === "quarantined" && aside("It ends by itself, once the card works."),
      ],
    },
    { title: "Model", cell: ({ model }) => model },
    { title: "UUID", cell: ({ device }) => h("code", {}, device) },
    { title: "Driver", cell: ({ driver }) => driver },
  ];
  if (admin) columns.push({ title: "Actions", numeric: true, cell: deviceActions });
  return h(
    "section",
    { className: "card host" },
    box("heading", h("h2", {}, host), aside(pairs(labels)), admin && hostActions(host, whole)),
    table(host, columns, shown),
  );
}
