// The buttons that take devices out of work, and put them back.
import type { Arguments } from "../address";
import { post } from "../api/client";
import type { Device, DeviceFile } from "../api/shapes";
import { action } from "../ui/actions";
import { cardName } from "../ui/cards";
import { field } from "../ui/controls";
import { box, type Content, h } from "../ui/dom";

function drain(label: string, what: string, devices: Arguments): Content {
  const detail = [
    h("p", {}, "Running tasks finish, and no new one starts."),
    field("Reason", h("input", { name: "reason", required: true })),
  ];
  return action(label, `Drain ${what}?`, detail, (form) =>
    post("devices/drain", { ...devices, reason: String(form.get("reason")) }),
  );
}

function resume(label: string, what: string, devices: Arguments, remarks: string[]): Content {
  const detail = remarks.map((remark) => h("p", {}, remark));
  const act = () => post("devices/resume", devices);
  return action(label, `Resume ${what}?`, detail, act, "It has been resumed meanwhile");
}

export function deviceActions(one: Device | DeviceFile["card"]): Content {
  const { device, state, underlying_state } = one;
  const remarks = underlying_state ? [`It will still be ${underlying_state}.`] : [];
  return box(
    "actions",
    state === "drained"
      ? resume("Resume", cardName(one), { device }, remarks)
      : drain("Drain", cardName(one), { device }),
  );
}

export function hostActions(host: string, devices: Device[]): Content {
  const remarks = devices
    .filter(({ drained_alone }) => drained_alone)
    .map((one) => `${cardName(one)} stays drained for a reason of its own: ${one.reason}`);
  return box(
    "actions",
    devices.some(({ state, drained_alone }) => state === "drained" && !drained_alone) &&
      resume("Resume host", host, { host }, remarks),
    devices.some(({ state }) => state !== "drained") &&
      drain("Drain host", `every device of ${host}`, { host }),
  );
}
