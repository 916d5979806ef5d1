// How a card is named, and the way to its page.
import { linkTo } from "../address";
import { deviceName } from "../format";
import { h } from "./dom";

interface Named {
  device: string;
  host?: string | null;
  index?: number | null;
}

/** "gpu101 GPU 3", as the command says it; with no index, the host and the start of the UUID. */
export function cardName({ device, host, index }: Named): string {
  if (!host) return device;
  return typeof index === "number" ? `${host} GPU ${index}` : deviceName({ host, device });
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
