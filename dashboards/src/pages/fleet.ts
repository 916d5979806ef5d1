import { remember } from "../address";
import type { Check, Device, Devices, Outliers } from "../api/shapes";
import { byValue, count, groupBy, number } from "../format";
import { cardName, statesOf } from "../ui/cards";
import { field, switcher, toolbar } from "../ui/controls";
import { box, type Content, fill, h } from "../ui/dom";
import { aside, command, emptyState } from "../ui/notices";
import { paged } from "../ui/table";
import { follow, liveLater, may, type Page } from "../view";
import { type FindingsOf, type Host, hostCard } from "./host";
import { outlierCard } from "./outliers";

const HOSTS_ON_A_PAGE = 20;
const REFRESH_S = 5;
const WELL = ["idle", "busy"];

/** "gpu101 GPU 3" and "gpu101:3" mean that one card, and "gpu101:" that one host. */
function search(devices: Device[], query: string): Device[] {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return devices;
  const name = wanted.replace(/:(?=\d+$)/, " gpu ");
  const named = devices.filter((one) =>
    [cardName(one), `${one.host}:`].some((own) => own.toLowerCase() === name),
  );
  if (named.length) return named;
  const words = wanted.split(/\s+/);
  return devices.filter(({ host, model, device, serial, driver, arch, labels }) => {
    const marks = Object.entries(labels).map((label) => label.join("="));
    const text = [host, model, device, serial, driver, arch, ...marks].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** A device is under each of its states and findings. Under "" are all of them. */
function byState(devices: Device[], findingsOf: FindingsOf): Map<string, Device[]> {
  const groups = new Map([["", devices]]);
  for (const device of devices)
    for (const state of [...statesOf(device), ...findingsOf(device)])
      if (!groups.get(state)?.push(device)) groups.set(state, [device]);
  return new Map([...groups].sort(([a], [b]) => byValue(a, b)));
}

function hostCards(
  shown: Device[],
  all: Device[],
  findingsOf: FindingsOf,
  admin: boolean,
): Content {
  if (!all.length)
    return emptyState(
      "No agent has joined yet",
      "Start ",
      command("gpufarm-agent"),
      " on each GPU host, with a join token from ",
      command("gpufarm token create NAME --role join"),
      ".",
    );
  if (!shown.length)
    return emptyState("No device matches", "Clear the search, or pick another state.");
  const isTroubled = (one: Device) => !WELL.includes(one.state) || findingsOf(one).length > 0;
  const troubled = new Set(shown.filter(isTroubled).map(({ host }) => host));
  const hosts = [...groupBy(shown, ({ host }) => host).values()].sort(
    ([a], [b]) =>
      Number(troubled.has(b.host)) - Number(troubled.has(a.host)) || byValue(a.host, b.host),
  );
  const whole = groupBy(all, ({ host }) => host);
  const draw = (page: Host[]) =>
    page.map((host) => hostCard(host, whole.get(host[0].host) ?? [], findingsOf, admin));
  return [
    aside(`${count(hosts.length, "host")}; those that need attention come first.`),
    paged("page", hosts, draw, HOSTS_ON_A_PAGE),
  ];
}

export const fleetPage: Page = async (view) => {
  const state = view.query.get("state") ?? "";
  const find = h("input", {
    type: "search",
    name: "find",
    placeholder: "host, card, model, driver or label",
    value: view.query.get("find") ?? "",
  });
  const states = box("");
  const listing = box("stack");
  let devices: Device[] = [];
  let outliers = new Set<string>();
  let faults = new Map<string, string>();
  const findingsOf = ({ device }: Device) =>
    [faults.get(device), outliers.has(device) && "outlier"].filter(
      (one) => typeof one === "string",
    );

  const list = () => {
    const groups = byState(search(devices, find.value), findingsOf);
    const shown = groups.get(state) ?? [];
    const choices = [...groups.set(state, shown)].map(([value, some]) => ({
      value,
      label: `${value || "all"} ${number(some.length)}`,
    }));
    fill(states, switcher("State", "state", choices, state, { page: null }));
    fill(listing, hostCards(shown, devices, findingsOf, may(view, "admin")));
  };
  find.oninput = () => {
    remember({ find: find.value || null, page: null });
    list();
  };
  await follow<Devices>(view, REFRESH_S, ["devices"], ({ rows }) => {
    devices = rows;
    list();
  });

  const apart = liveLater(view, "Outliers", REFRESH_S, ["outliers"], (reply: Outliers) => {
    outliers = new Set(reply.rows.map(({ device }) => device));
    list();
    return outlierCard(reply);
  });
  const health = liveLater(view, "The cards' health", REFRESH_S, ["check"], ({ rows }: Check) => {
    const faulty = rows.filter(({ status }) => status === "fail" || status === "warn");
    faults = new Map(faulty.map(({ device, status }) => [device, status]));
    list();
    return null;
  });
  return [apart, health, toolbar(field("Find", find), states), listing];
};
