import { symbol } from "d3-shape";
import { svg } from "../ui/dom";
import type { Look } from "./looks";
import { LINE, paragraph, widest, wrapped } from "./text";

const ROW_GAP = 6;
const SWATCH = 30;

/** An entry with no look is a heading. */
export type Legend = Map<string, Look | null>;

export function swatch({ colour, shape, dashed }: Look): SVGElement {
  const line = svg("path", {
    d: "M-12,0H12",
    stroke: colour,
    "stroke-width": 2,
    "stroke-dasharray": dashed ? "3 1.5 3 9" : "none",
  });
  const dot = svg("path", {
    d: symbol(shape, 44)() as string,
    ...(dashed ? { stroke: colour, fill: "none" } : { fill: colour }),
  });
  return svg(
    "svg",
    { width: 24, height: 14, viewBox: "-12 -7 24 14", "aria-hidden": "true" },
    line,
    dot,
  );
}

export function drawLegend(legend: Legend, width: number): { element: SVGElement; height: number } {
  const element = svg("g", { class: "legend" });
  let [x, top, height] = [0, 0, 0];
  for (const [label, look] of legend) {
    const indent = look ? SWATCH : 0;
    const lines = wrapped(label, width - indent);
    const room = indent + widest(lines);
    if (x + room > width) [x, top] = [0, height];
    element.append(
      svg(
        "g",
        { transform: `translate(${x},${top + 2})`, ...(look && { "data-colour": look.colour }) },
        look && swatch(look),
        paragraph(lines, indent, 11),
      ),
    );
    x += room + 16;
    height = Math.max(height, top + lines.length * LINE + ROW_GAP);
  }
  return { element, height };
}

/** While an entry of the legend is pointed at or tapped, the others' marks fade. */
export function singleOut(plot: SVGSVGElement, legend: Legend): void {
  const colours = [...legend.values()].flatMap((look) => look?.colour ?? []);
  let chosen: string | undefined;
  const choose = (wanted?: string) => {
    if (wanted === chosen) return;
    chosen = wanted;
    for (const colour of colours)
      for (const mark of plot.querySelectorAll(`[fill="${colour}"], [stroke="${colour}"]`))
        mark.classList.toggle("faded", Boolean(chosen) && colour !== chosen);
  };
  plot.addEventListener("pointerover", ({ target }) =>
    choose((target as Element).closest<SVGElement>("[data-colour]")?.dataset.colour),
  );
  plot.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && choose());
}
