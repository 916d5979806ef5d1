import { type Arguments, change, currentAddress, linkHere, linkTo, remember } from "../address";
import { get } from "../api/client";
import type { Changes, Figure, FigureDetail, History, Params } from "../api/shapes";
import { Catalogue } from "../catalogue";
import { distinct, number } from "../format";
import { historyFigure } from "../history/plot";
import { resultDetail } from "../history/result";
import { changesCard, resultsCard } from "../history/tables";
import { chooseMetric, choosePins, nothingToDraw } from "../slices/choice";
import { type Filters, filterBar, filtersOf } from "../slices/filters";
import { fetchSeries, holds, narrowed, pinArguments } from "../slices/slice";
import { namesakes } from "../ui/cards";
import { toolbar } from "../ui/controls";
import { type Content, h } from "../ui/dom";
import { aside, nothingMeasured, orProblem, warning } from "../ui/notices";
import type { Page, View } from "../view";

/** Past this the coordinator sends a sample of the cards. */
const MOST_FIGURES = 5000;
/** The largest come first, and the table has them all. */
const MOST_ARROWS = 100;

interface Shown {
  benchmark: string;
  metric: string;
  pins: Params;
}

function addressOf({ benchmark, metric, pins }: Shown): Arguments {
  return { benchmark, metric, ...pinArguments(pins) };
}

/** An address that names only a result opens the history that the result is part of. */
async function completed({ query, left }: View, catalogue: Catalogue): Promise<URLSearchParams> {
  const id = Number(query.get("result"));
  if (!id || query.has("benchmark")) return query;
  const result = await get<FigureDetail>(`results/${id}`);
  if (left.aborted) return query;
  const isFiltered = Object.keys(filtersOf(query, catalogue)).length > 0;
  remember({
    ...addressOf({ ...result, pins: result.params }),
    ...(!isFiltered && { device: result.device }),
  });
  return currentAddress().query;
}

/** Each card's changes; but beside a sample of the cards, one for each finding among them all. */
async function fetchHistory({ benchmark, metric, pins }: Shown, filters: Filters) {
  const asked = { ...narrowed(filters, pins), benchmark, metric };
  const history = await get<History>("history", { ...asked, fit: MOST_FIGURES });
  const each = history.devices_left_out === 0;
  const found = await get<Changes>("changes", { ...asked, each });
  const isShown = (row: Pick<Figure, "benchmark" | "metric" | "params">) =>
    row.benchmark === benchmark && row.metric === metric && holds(row.params, pins);
  const rows = found.rows.filter(isShown).map((row) => (each ? { ...row, devices: 1 } : row));
  const figures = history.rows.filter(isShown);
  // Without its index, a card goes by its UUID.
  const ambiguous = namesakes([...figures, ...rows]);
  for (const row of [...figures, ...rows]) if (ambiguous.has(row.device)) row.index = null;
  return {
    figures: figures.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)),
    devicesLeftOut: history.devices_left_out,
    changes: { ...found, rows },
  };
}

function sampleNotice(figures: Figure[], devicesLeftOut: number): Content {
  if (!devicesLeftOut) return null;
  const shown = distinct(figures.map(({ device }) => device)).length;
  return warning(
    `The plot and the results are of ${shown} of ${number(shown + devicesLeftOut)} cards: each ` +
      "model's lowest and highest by their latest figures, and others at even steps between. " +
      "The changes are of all. Narrow the filters to see every card.",
  );
}

function selectedOf(id: number, figures: Figure[], catalogue: Catalogue) {
  if (figures.some((one) => one.id === id)) return orProblem(resultDetail(id, catalogue));
  const link = h("a", { href: linkTo("history", { result: id }) }, `Result ${id}`);
  return id > 0 && aside(link, " is not among these figures.");
}

async function historyOf(shown: Shown, filters: Filters, selected: number, catalogue: Catalogue) {
  const { figures, devicesLeftOut, changes } = await fetchHistory(shown, filters);
  const [first, ...rest] = figures;
  if (!first) return nothingToDraw(changes);
  const opening = ({ id }: Figure) => ({ ...addressOf(shown), result: id });
  const select = (one: Figure) => change(opening(one));
  const marked = { changes: changes.rows.slice(0, MOST_ARROWS), selected, select };
  return [
    sampleNotice(figures, devicesLeftOut),
    historyFigure([first, ...rest], shown.pins, marked, devicesLeftOut > 0, catalogue),
    await selectedOf(selected, figures, catalogue),
    changesCard(changes, shown.benchmark),
    resultsCard(figures, (one) => linkHere(opening(one))),
  ];
}

export const historyPage: Page = async (view) => {
  const catalogue = await Catalogue.load();
  if (!catalogue.measured.length) return nothingMeasured();

  const query = await completed(view, catalogue);
  const filters = filtersOf(query, catalogue);
  const { benchmark, metric, controls } = await chooseMetric(query, filters, catalogue);
  const what = toolbar(controls);
  const draw = async () => {
    const known = await fetchSeries({ by: "model", filters }, benchmark, metric);
    if (!known.rows.length) return nothingToDraw(known);
    const params = distinct(known.rows.flatMap((row) => Object.keys(row.params)));
    const { pins, controls } = choosePins(query, known.rows, params, catalogue);
    what.append(...controls);
    return historyOf({ benchmark, metric, pins }, filters, Number(query.get("result")), catalogue);
  };
  return [what, filterBar(filters, catalogue), await orProblem(draw())];
};
