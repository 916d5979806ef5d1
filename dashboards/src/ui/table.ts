import { currentAddress, remember } from "../address";
import { number } from "../format";
import { button } from "./controls";
import { box, type Content, fill, h } from "./dom";

const PAGE_ROWS = 100;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => Content;
  numeric?: boolean;
}

/** A long text may break anywhere, so that it pushes no column off the screen. Short ones stay
 * whole, and on a narrow screen the table scrolls. */
function cell(tag: "th" | "td", numeric: boolean | undefined, content: Content): HTMLElement {
  const element = h(tag, { className: numeric ? "numeric" : "" }, content);
  element.classList.toggle("long", /\S{28}|.{44}/.test(element.textContent ?? ""));
  element.classList.toggle("wordy", /(\S+ ){3}/.test(element.textContent ?? ""));
  return element;
}

export function table<Row>(caption: string, columns: Column<Row>[], rows: Row[]): HTMLElement {
  const head = columns.map(({ title, numeric }) =>
    Object.assign(cell("th", numeric, title), { scope: "col" }),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      columns.map((column) => cell("td", column.numeric, column.cell(row))),
    ),
  );
  return box(
    "scroller",
    h("table", { ariaLabel: caption }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/** Draws one page of the items at a time. The page's number is the address's argument `name`. */
export function paged<Item>(
  name: string,
  items: Item[],
  draw: (page: Item[]) => Content,
  size = PAGE_ROWS,
): HTMLElement {
  const last = Math.max(1, Math.ceil(items.length / size));
  const whole = box("paged");
  const turn = (label: string, page: number) =>
    Object.assign(
      button(label, () => {
        remember({ [name]: page });
        show(page);
      }),
      { disabled: page < 1 || page > last },
    );
  const show = (page: number) => {
    const [from, to] = [(page - 1) * size, Math.min(page * size, items.length)];
    const place = `${number(from + 1)} to ${number(to)} of ${number(items.length)}`;
    fill(
      whole,
      draw(items.slice(from, to)),
      last > 1 && box("pager", turn("Previous", page - 1), place, turn("Next", page + 1)),
    );
  };
  show(
    Math.min(last, Math.max(1, Number.parseInt(currentAddress().query.get(name) ?? "", 10) || 1)),
  );
  return whole;
}

export function pagedTable<Row>(
  caption: string,
  columns: Column<Row>[],
  rows: Row[],
  size = PAGE_ROWS,
): HTMLElement {
  return paged(
    `${caption.toLowerCase()}-page`,
    rows,
    (page) => table(caption, columns, page),
    size,
  );
}

/** Names and their values, less those that have none. */
export function facts(entries: [string, Content][]): HTMLElement {
  return h(
    "dl",
    {},
    entries.map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
  );
}

/** A table whose cells are already worded. */
export interface Worded {
  columns: string[];
  rows: string[][];
}

export function wordedTable(caption: string, { columns, rows }: Worded): Content {
  if (!rows.length) return null;
  const isFigure = (text = "") => /^([\d±]|-?$)/.test(text) && text.length < 24;
  return pagedTable(
    caption,
    columns.map((title, i) => ({
      title,
      numeric: i > 0 && rows.every((row) => isFigure(row[i])),
      cell: (row: string[]) => row[i],
    })),
    rows,
  );
}
