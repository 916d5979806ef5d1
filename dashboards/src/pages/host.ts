// Fleet's card for one host.
import { linkTo } from "../address";
import { post } from "../api/client";
import type { Device } from "../api/shapes";
import { pairs } from "../format";
import { action } from "../ui/actions";
import { field } from "../ui/controls";
import { box, type Content, h } from "../ui/dom";
import { aside, badge } from "../ui/notices";
import { table } from "../ui/table";

export type Host = [Device, ...Device[]];

/** By UUID: a host's name would be read as a pattern. */
function drainAndResume(devices: Device[], what: string, suffix = ""): Content {
  const drained = devices.filter(({ state }) => state === "drained" || state === "quarantined");
  const serving = devices.filter(({ state }) => state !== "drained");
  const ids = (some: Device[]) => some.map(({ device }) => device);
  const reason = [
    h("p", {}, "Running tasks finish, and no new one starts."),
    field("Reason", h("input", { name: "reason", required: true })),
  ];
  return box(
    "actions",
    drained.length > 0 &&
      action(`Resume${suffix}`, `Resume ${what}?`, null, () =>
        post("devices/resume", { device: ids(drained) }),
      ),
    serving.length > 0 &&
      action(`Drain${suffix}`, `Drain ${what}?`, reason, (form) =>
        post("devices/drain", { device: ids(serving), reason: String(form.get("reason")) }),
      ),
  );
}

export function hostCard(
  shown: Host,
  whole: Device[],
  outliers: Set<string>,
  admin: boolean,
): Content {
  const [{ host, labels }] = shown;
  return h(
    "section",
    { className: "card host" },
    box(
      "heading",
      h("h2", {}, host),
      aside(pairs(labels)),
      admin && drainAndResume(whole, `every device of ${host}`, " host"),
    ),
    table(
      host,
      [
        {
          title: "State",
          cell: ({ state, reason, device }) => [
            badge(state),
            outliers.has(device) && badge("outlier"),
            reason && ` ${reason}`,
          ],
        },
        {
          title: "Model",
          cell: ({ model, device }) => h("a", { href: linkTo("report", { model, device }) }, model),
        },
        { title: "Device", cell: ({ device }) => h("code", {}, device) },
        { title: "Driver", cell: ({ driver }) => driver },
        ...(admin
          ? [
              {
                title: "Actions",
                numeric: true,
                cell: (one: Device) => drainAndResume([one], `${one.device} on ${host}`),
              },
            ]
          : []),
      ],
      shown,
    ),
  );
}
