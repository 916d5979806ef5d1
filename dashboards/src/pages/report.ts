import { linkTo } from "../address";
import { get } from "../api/client";
import type { Report } from "../api/shapes";
import { Catalogue } from "../catalogue";
import { swatch } from "../plots/legend";
import { questionsOf } from "../report/questions";
import { textField, toggles, toolbar } from "../ui/controls";
import { h } from "../ui/dom";
import { emptyState, nothingMeasured } from "../ui/notices";
import type { Page } from "../view";

const SHOWN_AT_FIRST = 2;

const submitLink = (from: string, label = from) =>
  h("a", { href: linkTo("submit", { from }) }, label);

export const reportPage: Page = async ({ query }) => {
  const catalogue = await Catalogue.load();
  const [gpus, known] = [catalogue.groups("model"), catalogue.allGroups("model")];
  if (!known.length) return nothingMeasured();

  const device = query.get("device");
  const models = query.has("model")
    ? known.filter((model) => query.getAll("model").includes(model))
    : (gpus.length ? gpus : known).slice(0, device ? 0 : SHOWN_AT_FIRST);
  const published = catalogue.groups("model", "published");
  const choices = known.map((value) => ({
    value,
    mark: swatch(catalogue.look("model", value)),
    label: published.includes(value) ? `${value} (published)` : value,
  }));
  const controls = toolbar(
    toggles("Show", "model", choices, models, { device: null }),
    textField("One card", "device", query, "host:index, serial or UUID", { model: null }),
  );
  if (!models.length && !device)
    return [controls, emptyState("Nothing is picked", "Pick what to show, above.")];

  const report = await get<Report>("report", { model: models, device });
  if (!report.subjects.length)
    return [
      controls,
      emptyState(
        "Nothing that the report needs has been measured here",
        device && "Check the card's name on the Fleet page. ",
        submitLink("full", "The full suite"),
        " answers every question.",
      ),
    ];
  return [controls, questionsOf(report, catalogue, submitLink)];
};
