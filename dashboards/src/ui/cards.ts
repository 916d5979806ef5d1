// How a card is named, and the way to its page.
import { linkTo } from "../address";
import { distinct, groupBy } from "../format";
import { h } from "./dom";

interface Named {
  device: string;
  host?: string | null;
  index?: number | null;
}

/** A UUID is cut short, but no other kind of name, so that the filter `device` takes it back. */
function shortened(device: string): string {
  return /^((?:[a-z]+-)?[0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.exec(device)?.[1] ?? device;
}

/** "gpu101 GPU 3", as the command says it; with no index, the host and the start of the UUID. */
export function cardName({ device, host, index }: Named): string {
  if (!host) return shortened(device);
  return typeof index === "number" ? `${host} GPU ${index}` : `${host} ${shortened(device)}`;
}

/** The cards whose name another has had too, as one that replaced it has. */
export function namesakes(cards: Named[]): Set<string> {
  const bearers = [...groupBy(cards, cardName).values()].map((alike) =>
    distinct(alike.map(({ device }) => device)),
  );
  return new Set(bearers.filter(({ length }) => length > 1).flat());
}

export function cardLink(card: Named, label = cardName(card)): HTMLElement {
  return h(
    "a",
    { href: linkTo("card", { id: card.device }), title: card.device, className: "card-link" },
    label,
  );
}

/** A drain must not hide that a device is also offline, or quarantined. */
export function statesOf(card: {
  state: string | null;
  underlying_state: string | null;
}): string[] {
  return [card.state, card.underlying_state].filter((state) => state !== null);
}
