// The plots of a question: exactly the figures that its answers cite.
import type { Answer } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { differIn, groupBy } from "../format";
import { levelsFrom } from "../plots/levels";
import type { Look } from "../plots/looks";
import { viewFigure } from "../slices/given";
import { only, type Plotted, type PlotView, varying, viewsOf } from "../slices/views";
import { disclosure } from "../ui/controls";
import { box, type Content } from "../ui/dom";

const STAIRCASE = "latency.global";
const MOST_RINGS = 8;

function isStaircase({ benchmark, params }: Plotted, catalogue: Catalogue): boolean {
  return benchmark === STAIRCASE || (catalogue.isImported(benchmark) && "footprint" in params);
}

/** Other methods' figures share a plot with those that lie along the same parameter. */
function familyOf(row: Plotted, catalogue: Catalogue): string {
  const along = catalogue.isImported(row.benchmark) ? Object.keys(row.params) : row.benchmark;
  return JSON.stringify([isStaircase(row, catalogue) ? STAIRCASE : along, row.metric, row.unit]);
}

/** Beside the footprint, each method's parameters are its own, and would set its curve apart. */
function overlaid(rows: Plotted[]): Plotted[] {
  if (!differIn(rows, "benchmark")) return rows;
  return rows.map((row) => ({
    ...row,
    params: only(row.params, (name) => name === "footprint"),
    look: { ...row.look, dashed: row.benchmark !== STAIRCASE },
  }));
}

/** A sentence may quote the median of a whole plateau, and rings on all of it would bury it. */
function withFewRings(view: PlotView): PlotView {
  const quoted = view.rows.filter((row) => row.quoted);
  if ([...groupBy(quoted, (row) => row.group).values()].every((own) => own.length <= MOST_RINGS))
    return view;
  return { ...view, rows: view.rows.map((row) => ({ ...row, quoted: false })) as PlotView["rows"] };
}

function levelsOf({ rows, x }: PlotView, answers: Answer[]) {
  const looks = new Map(rows.map((row) => [row.group, row.look]));
  const derived = answers
    .filter(({ subject }) => x && looks.has(subject))
    .flatMap(({ subject, figures }) => figures.map((figure) => ({ ...figure, group: subject })))
    .filter(({ benchmark }) => benchmark === "report.levels");
  return levelsFrom(derived, rows[0].metric, (group) => looks.get(group) as Look);
}

/** `family` has the figures of this plot, and of the others that differ only in their parameters. */
function plot(view: PlotView, family: Plotted[], answers: Answer[], catalogue: Catalogue): Content {
  const [first] = view.rows;
  const [own, all] = [varying(view.rows), varying(family)];
  const held = only(first.params, (name) => all.includes(name) && !own.includes(name));
  return viewFigure(withFewRings(view), "settings", catalogue, {
    levels: isStaircase(first, catalogue) ? levelsOf(view, answers) : [],
    at: catalogue.showAll(first.benchmark, held),
  });
}

/** Every plot with a figure that a sentence quotes is in sight. The others are folded away. */
export function citedPlots(
  answers: Answer[],
  looks: Map<string, Look>,
  catalogue: Catalogue,
): Content {
  const rows = answers.flatMap(({ subject, cites }) =>
    cites.map((cite) => ({ ...cite, group: subject, look: looks.get(subject) as Look })),
  );
  const plots = [...groupBy(rows, (row) => familyOf(row, catalogue)).values()]
    .map((family) => (isStaircase(family[0], catalogue) ? overlaid(family) : family))
    .flatMap((family) =>
      viewsOf(family).map((view) => ({
        isQuoted: view.rows.some((row) => row.quoted),
        draw: () => plot(view, family, answers, catalogue),
      })),
    );
  const others = plots.filter(({ isQuoted }) => !isQuoted);
  return box(
    "stack plots",
    plots.map(({ isQuoted, draw }) => isQuoted && draw()),
    others.length > 0 &&
      disclosure(`Plots of the other evidence (${others.length})`, () =>
        others.map(({ draw }) => draw()),
      ),
  );
}
