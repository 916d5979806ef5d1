// The alerts of the first page and of a card's, where an admin can acknowledge them.
import { linkTo } from "../address";
import { post } from "../api/client";
import type { Alert, Alerts } from "../api/shapes";
import { number } from "../format";
import { action } from "../ui/actions";
import { alertList } from "../ui/alerts";
import { cardLink } from "../ui/cards";
import { field } from "../ui/controls";
import { box, type Content, h } from "../ui/dom";
import { aside, card, command } from "../ui/notices";
import { live, may, type View } from "../view";

const REFRESH_S = 3;
const LINKED_CARDS = 8;

function acknowledge({ id, summary }: Alert): Content {
  const fields = [
    h("p", {}, summary),
    field("What is being done about it", h("input", { name: "reason", required: true })),
    field("Until (optional)", h("input", { name: "until", placeholder: "3d, or a date" })),
  ];
  return action("Acknowledge", `Acknowledge alert ${id}?`, fields, (form) =>
    post(`alerts/${id}/ack`, {
      reason: String(form.get("reason")),
      until: String(form.get("until")).trim() || null,
    }),
  );
}

function subjects({ device, devices, host, index }: Alert): Content {
  if (device) return cardLink({ device, host, index });
  if (host) return h("a", { href: linkTo("fleet", { find: `${host}:` }) }, `The cards of ${host}`);
  const more = devices.length - LINKED_CARDS;
  return [
    devices.slice(0, LINKED_CARDS).map((device) => cardLink({ device })),
    more > 0 && aside(`and ${number(more)} more`),
  ];
}

/** Those that stand now; of one device, also those that are resolved. */
export function alertsCard(view: View, device?: string): Promise<HTMLElement> {
  const links = (alert: Alert) => [
    alert.device !== device && subjects(alert),
    alert.state === "open" && may(view, "admin") && box("actions", acknowledge(alert)),
  ];
  const draw = ({ rows, next }: Alerts) => {
    const open = rows.filter(({ state }) => state === "open").length;
    return card(
      open ? `Alerts: ${number(open)} open` : "Alerts",
      rows.length ? alertList(rows, links) : aside("None."),
      next !== null &&
        aside(
          `These are the newest ${number(rows.length)}. `,
          command("gpufarm alerts"),
          " lists all.",
        ),
    );
  };
  return live(view, REFRESH_S, ["alerts", device ? { device, all: true } : {}], draw);
}
