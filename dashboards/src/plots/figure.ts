// A plot on a page: its caption, its downloads, and its values as a table.
import { csvFormatRows } from "d3-dsv";
import type { Value } from "../api/shapes";
import { button } from "../ui/controls";
import { box, type Content, fill, h } from "../ui/dom";
import { aside } from "../ui/notices";
import { paged, table } from "../ui/table";
import { svgFile } from "./svg-file";

export type DataRow = Record<string, Value | null>;

export interface Drawing {
  draw: (width: number) => SVGSVGElement;
  data: DataRow[];
}

interface Caption {
  title: string;
  note?: Content;
  link?: Content;
  menu?: Content;
}

function save(title: string, extension: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text]));
  const name = title.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  h("a", { href, download: `gpufarm-${name}.${extension}` }).click();
  URL.revokeObjectURL(href);
}

function csvText(data: DataRow[]): string {
  // A spreadsheet would run a text that begins like a formula.
  const cell = (value: Value | null) =>
    typeof value === "string" ? value.replace(/^[=+\-@\t\r]/, "'$&") : String(value ?? "");
  const rows = [Object.keys(data[0] ?? {}), ...data.map(Object.values)];
  return `${csvFormatRows(rows.map((row) => row.map(cell)))}\n`;
}

function values(title: string, data: DataRow[]): HTMLElement {
  const columns = Object.entries(data[0] ?? {}).map(([name, first]) => ({
    title: name,
    numeric: typeof first === "number",
    cell: (row: DataRow) => String(row[name] ?? ""),
  }));
  return paged("values-page", data, (page) => table(title, columns, page));
}

function fitted(drawing: Drawing): HTMLElement {
  const holder = box("plot");
  let drawnAt = 0;
  new ResizeObserver(() => {
    const width = holder.clientWidth;
    if (width > 0 && width !== drawnAt)
      requestAnimationFrame(() => fill(holder, drawing.draw(width)));
    drawnAt = width;
  }).observe(holder);
  return holder;
}

export function figure({ title, note, link, menu }: Caption, drawing: Drawing): HTMLElement {
  const small = note ? aside(note) : null;
  const listing = box("");
  const toggle = button("Table", () => {
    const open = !listing.hasChildNodes();
    toggle.ariaExpanded = String(open);
    fill(listing, open && values(title, drawing.data));
  });
  toggle.ariaExpanded = "false";
  const actions = box(
    "actions",
    link,
    toggle,
    button("SVG", () => save(title, "svg", svgFile(title, small?.textContent ?? "", drawing.draw))),
    button("CSV", () => save(title, "csv", csvText(drawing.data))),
  );
  return h(
    "figure",
    { ariaLabel: title },
    h("figcaption", {}, h("h2", {}, title), actions),
    menu,
    fitted(drawing),
    small,
    listing,
  );
}
