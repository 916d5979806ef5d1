// Draws the one file that `--format html` writes, from the reply that is inside it.
import type { Benchmark, Comparison, Report } from "../api/shapes";
import { Catalogue } from "../catalogue";
import { type Content, fill, h } from "../ui/dom";
import { comparison, comparisonTitle, type Losses } from "./comparison";
import { device, type SavedDevice } from "./device";
import { report, reportTitle } from "./report";

/** Written by cli/output/html.c. */
type FileContent = (
  | { report: Report }
  | { comparison: Comparison; losses: Losses | null }
  | { device: SavedDevice }
) & {
  notes: string[];
  benchmarks: Benchmark[];
  version: string;
  licences: string;
};

const content: FileContent = JSON.parse(document.getElementById("content")?.textContent ?? "");
const catalogue = new Catalogue(content.benchmarks);

function draw(): [title: string, body: Content] {
  if ("report" in content) return [reportTitle(content.report), report(content.report, catalogue)];
  if ("device" in content) return [content.device.title, device(content.device, catalogue)];
  const body = comparison(content.comparison, content.losses, catalogue);
  return [comparisonTitle(content.comparison), body];
}

const [title, body] = draw();
document.title = `${title} · gpufarm`;
fill(
  document.body,
  h(
    "main",
    { ariaBusy: "false" },
    h("h1", {}, title),
    body,
    h(
      "ul",
      { className: "aside" },
      content.notes.map((note) => h("li", {}, note)),
    ),
    h(
      "details",
      { className: "aside" },
      h("summary", {}, `Written by gpufarm ${content.version}. Licences of the code in this file`),
      h("pre", {}, content.licences),
    ),
  ),
);
