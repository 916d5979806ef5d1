import { linkTo, oneOf } from "../address";
import { get } from "../api/client";
import type { Report } from "../api/shapes";
import { Catalogue } from "../catalogue";
import { standardFigure } from "../slices/figure";
import { EVIDENCE, HOST_STAIRCASE } from "../slices/standard";
import { dropdown, textField, toolbar } from "../ui/controls";
import { type Content, h } from "../ui/dom";
import { aside, emptyState, nothingMeasured, orProblem } from "../ui/notices";
import type { Page } from "../view";

function answerOf({ text, missing }: Report["questions"][0]["answers"][0]): Content {
  const links = missing.map((from, i) => [
    i > 0 && ", ",
    h("a", { href: linkTo("submit", { from }) }, from),
  ]);
  return [
    text && h("p", {}, text),
    missing.length > 0 && aside("For the whole answer, run ", links, "."),
  ];
}

export const reportPage: Page = async ({ query }) => {
  const catalogue = await Catalogue.load();
  const hosts = catalogue.groups("model", "host");
  const models = [...catalogue.groups("model"), ...hosts];
  if (!models.length) return nothingMeasured();

  const model = oneOf(query, "model", models);
  const filters = { model, device: query.get("device") };
  const controls = toolbar(
    dropdown("Model", "model", models, model, { device: null }),
    textField("One card", "device", query, "its UUID"),
  );
  const report = await get<Report>("report", filters);
  const [subject] = report.subjects;
  if (!subject)
    return [
      controls,
      emptyState(
        "Nothing that the report needs has been measured here",
        filters.device && "Check the card's UUID on the Fleet page. ",
        h("a", { href: linkTo("submit", { from: "full" }) }, "The full suite"),
        " answers every question.",
      ),
    ];

  // The answers are from the latest run, so the plots are too.
  const scope = { by: "model", groups: [model], filters: { ...filters, runs: 1 } };
  const sections = report.questions
    .filter(({ answers }) => answers.length)
    .map(async ({ number, question, answers }) => {
      const slice = hosts.includes(model) ? HOST_STAIRCASE : EVIDENCE[number];
      const answered = answers.some(({ text }) => text);
      return h(
        "section",
        { className: "question" },
        h("div", {}, h("h2", {}, `${number}. ${question}`), answers.map(answerOf)),
        slice && answered && (await orProblem(standardFigure(slice, scope, catalogue))),
      );
    });
  return [
    controls,
    aside(
      `From the latest figures of ${subject.name}.`,
      subject.throttled && " The card was throttled for some of them.",
    ),
    await Promise.all(sections),
  ];
};
