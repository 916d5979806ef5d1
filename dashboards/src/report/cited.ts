// The plots of a question: exactly the figures that its answers cite.
import type { Answer } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { distinct, groupBy } from "../format";
import { levelsFrom } from "../plots/levels";
import type { Look } from "../plots/looks";
import { givenFigure, isRestated } from "../slices/given";
import { only, type Plotted } from "../slices/views";
import { disclosure } from "../ui/controls";
import { box, type Content } from "../ui/dom";

const FEWEST_POINTS_IN_SIGHT = 3;
const STAIRCASE = "latency.global";

function isStaircase({ benchmark, params }: Plotted, catalogue: Catalogue): boolean {
  return benchmark === STAIRCASE || (catalogue.isImported(benchmark) && "footprint" in params);
}

/** Other methods' figures share a plot with those that lie along the same parameter. */
function plotOf(row: Plotted, catalogue: Catalogue): string {
  const along = catalogue.isImported(row.benchmark) ? Object.keys(row.params) : row.benchmark;
  return JSON.stringify([isStaircase(row, catalogue) ? STAIRCASE : along, row.metric, row.unit]);
}

function staircase(rows: Plotted[], answers: Answer[], catalogue: Catalogue): HTMLElement {
  const looks = new Map(rows.map((row) => [row.group, row.look]));
  const derived = answers
    .filter(({ subject }) => looks.has(subject))
    .flatMap(({ subject, figures }) => figures.map((figure) => ({ ...figure, group: subject })))
    .filter(({ benchmark }) => benchmark === "report.levels");
  const levels = levelsFrom(derived, (rows[0] as Plotted).metric, (one) => looks.get(one) as Look);
  // The other parameters are each method's own, and would set its curve apart.
  const isMixed = distinct(rows.map((row) => row.benchmark)).length > 1;
  const curves = rows.map((row) => ({
    ...row,
    params: only(row.params, (name) => !isMixed || name === "footprint"),
    look: { ...row.look, dashed: isMixed && row.benchmark !== STAIRCASE },
  }));
  return givenFigure(curves, "settings", catalogue, { levels });
}

/** Beyond `most`, and where they have too few points to tell much, plots are folded away. */
export function citedPlots(
  answers: Answer[],
  looks: Map<string, Look>,
  catalogue: Catalogue,
  most: number,
): Content {
  const rows = answers.flatMap(({ subject, cites }) =>
    cites.map((cite) => ({ ...cite, group: subject, look: looks.get(subject) as Look })),
  );
  const plots = [...groupBy(rows, (row) => plotOf(row, catalogue)).values()];
  const isTelling = (alike: Plotted[]) =>
    distinct(alike.map((row) => JSON.stringify(row.params))).length >= FEWEST_POINTS_IN_SIGHT &&
    !isRestated(alike[0] as Plotted, catalogue);
  const telling = plots.filter(isTelling);
  // After the answer's own first plot, those that some subjects lack give way.
  const subjects = (alike: Plotted[]) => distinct(alike.map((row) => row.group)).length;
  const [first = plots[0], ...rest] = telling;
  const inSight = first
    ? [first, ...rest.sort((a, b) => subjects(b) - subjects(a))].slice(0, most)
    : [];
  const others = plots.filter((alike) => !inSight.includes(alike));
  const draw = (some: Plotted[][]) =>
    some.map((alike) =>
      isStaircase(alike[0] as Plotted, catalogue)
        ? staircase(alike, answers, catalogue)
        : givenFigure(alike, "settings", catalogue),
    );
  return box(
    "stack plots",
    draw(inSight),
    others.length > 0 &&
      disclosure(`The other cited figures (${others.length})`, () => draw(others)),
  );
}
