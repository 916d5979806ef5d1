// One card's file, as `gpufarm device` writes it, and what can be done about the card.
import { linkTo } from "../address";
import { get } from "../api/client";
import type { Benchmarks, DeviceFile } from "../api/shapes";
import { Catalogue } from "../catalogue";
import { deviceSections } from "../file/device";
import { cardLink, cardName } from "../ui/cards";
import { box, type Content, fill, h } from "../ui/dom";
import { badge, emptyState } from "../ui/notices";
import { notePlace } from "../ui/place";
import { follow, may, type Page } from "../view";
import { alertsCard } from "./alerts";
import { deviceActions } from "./drain";

const REFRESH_S = 10;

function heading({ card, health }: DeviceFile, admin: boolean): Content {
  const { device, model, host, state, last_run } = card;
  const link = (label: string, href: string) => h("a", { href }, label);
  return box(
    "heading title",
    h("h2", {}, cardName(card)),
    health && badge(health.status),
    last_run && link("Its history", linkTo("history", { model, device })),
    last_run && link("Its report", linkTo("report", { model, device })),
    state && link("Its host", linkTo("fleet", { find: `${host}:` })),
    state && admin && deviceActions(card),
  );
}

export const cardPage: Page = async (view) => {
  const id = view.query.get("id");
  if (!id)
    return emptyState(
      "No card is named",
      "Pick one in ",
      h("a", { href: "#/fleet" }, "Fleet"),
      ".",
    );
  const { rows } = await get<Benchmarks>("benchmarks");
  const catalogue = new Catalogue(rows);
  const alerts = box("stack");
  const whole = box("stack");
  let device = id;
  await follow<DeviceFile>(view, REFRESH_S, ["device", { device: id }], (file) => {
    device = file.card.device;
    // `fill` would note it too late: by then `alerts` has moved into the new sections.
    const findPlace = notePlace(whole);
    fill(
      whole,
      heading(file, may(view, "admin")),
      deviceSections(file, catalogue, alerts, cardLink),
    );
    findPlace();
  });
  fill(alerts, await alertsCard(view, device));
  return whole;
};
