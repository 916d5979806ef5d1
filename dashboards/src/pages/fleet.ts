import { linkTo, remember } from "../address";
import { get, post } from "../api/client";
import type { Device, Outlier, Outliers, Rows } from "../api/shapes";
import { byValue, count, groupBy, number, pairs } from "../format";
import { action } from "../ui/actions";
import { field, switcher, toolbar } from "../ui/controls";
import { box, type Content, fill, h } from "../ui/dom";
import { aside, badge, card, command, emptyState, problem } from "../ui/notices";
import { paged, table } from "../ui/table";
import { may, type Page } from "../view";
import { outlierCard } from "./outliers";

const HOSTS_ON_A_PAGE = 20;
const OUTLIER_PERIOD = "30d";
const WELL = ["idle", "busy"];

type Host = [Device, ...Device[]];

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

function hostCard(
  shown: Host,
  whole: Device[],
  outliers: Map<string, Outlier[]>,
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
          title: "Model",
          cell: ({ model, device }) => h("a", { href: linkTo("report", { model, device }) }, model),
        },
        { title: "Device", cell: ({ device }) => h("code", {}, device) },
        { title: "Driver", cell: ({ driver }) => driver },
        {
          title: "State",
          cell: ({ state, reason, device }) => [
            badge(state),
            outliers.has(device) && badge("outlier"),
            reason && ` ${reason}`,
          ],
        },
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

export const fleetPage: Page = async (view) => {
  const { rows: devices } = await get<Rows<Device>>("devices");
  if (!devices.length)
    return emptyState(
      "No agent has joined yet",
      "Start ",
      command("gpufarm-agent"),
      " on each GPU host, with a join token from ",
      command("gpufarm token create NAME --role join"),
      ".",
    );

  const hosts = groupBy(devices, ({ host }) => host);
  const state = view.query.get("state") ?? "";
  const search = h("input", {
    type: "search",
    name: "find",
    placeholder: "host, model, UUID, driver or label",
    value: view.query.get("find") ?? "",
  });
  const states = box("");
  const listing = box("stack");
  const verdicts = box("", card("Outliers", aside("Looking…")));
  let outliers = new Map<string, Outlier[]>();

  const list = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = devices.filter((one) => {
      const text = [
        one.host,
        one.model,
        one.device,
        one.driver,
        one.arch,
        ...Object.entries(one.labels).map((label) => label.join("=")),
      ]
        .join(" ")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const byState = new Map<string, Device[]>([
      ["", found],
      ...[...groupBy(found, (one) => one.state)].sort(),
    ]);
    if (outliers.size)
      byState.set(
        "outlier",
        found.filter(({ device }) => outliers.has(device)),
      );
    if (!byState.has(state)) byState.set(state, []);
    fill(
      states,
      switcher(
        "State",
        "state",
        [...byState].map(([value, some]) => ({
          value,
          label: `${value || "all"} ${number(some.length)}`,
        })),
        state,
        { page: null },
      ),
    );

    const troubled = (host: Host) =>
      Number(host.some((one) => !WELL.includes(one.state) || outliers.has(one.device)));
    const shown = [...groupBy(byState.get(state) ?? [], ({ host }) => host).values()].sort(
      (a, b) => troubled(b) - troubled(a) || byValue(a[0].host, b[0].host),
    );
    const draw = (page: Host[]) =>
      page.map((host) =>
        hostCard(host, hosts.get(host[0].host) ?? [], outliers, may(view, "admin")),
      );
    fill(
      listing,
      shown.length
        ? [
            aside(`${count(shown.length, "host")}; those that need attention come first.`),
            paged("page", shown, draw, HOSTS_ON_A_PAGE),
          ]
        : emptyState("No device matches", "Clear the search, or pick another state."),
    );
  };
  search.oninput = () => {
    remember({ find: search.value || null, page: null });
    list();
  };
  list();

  // Judging a large fleet takes longer than listing it, so the list does not wait.
  get<Outliers>("outliers", { since: OUTLIER_PERIOD }).then(
    (reply) => {
      outliers = groupBy(reply.rows, ({ device }) => device);
      fill(verdicts, outlierCard(reply));
      if (outliers.size) list();
    },
    (error) => fill(verdicts, card("Outliers", problem(error))),
  );

  return [verdicts, toolbar(field("Find", search), states), listing];
};
