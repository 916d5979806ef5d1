// A plot as a file that stands alone: with its title and note, black on white, and of one width.
import { svg } from "../ui/dom";
import { HALO } from "./chart";
import { BOLD, FONT, FONT_SIZE, IN_PROSE, LINE, paragraph, wrapped } from "./text";

const WIDTH = 760;
const PADDING = 16;
const TITLE_SIZE = 16;
const TITLE_LINE = 20;

export function svgFile(title: string, note: string, draw: (width: number) => SVGElement): string {
  const plot = draw(WIDTH);
  for (const haloed of plot.querySelectorAll(`[stroke="${HALO.stroke}"]`))
    haloed.setAttribute("stroke", "white");
  const heading = wrapped(title, (WIDTH * FONT_SIZE) / TITLE_SIZE / BOLD);
  const small = note ? wrapped(note, WIDTH, IN_PROSE) : [];
  const top = heading.length * TITLE_LINE + 8;
  const bottom = top + Number(plot.getAttribute("height"));
  const [width, height] = [WIDTH + 2 * PADDING, bottom + small.length * LINE + 2 * PADDING + 6];
  plot.setAttribute("y", String(top));
  plot.setAttribute("overflow", "visible");
  const file = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, color: "black", "font-family": FONT },
    svg("title", {}, title),
    svg("rect", { width, height, fill: "white" }),
    svg(
      "g",
      { transform: `translate(${PADDING},${PADDING})` },
      svg(
        "g",
        { "font-size": TITLE_SIZE, "font-weight": "bold" },
        paragraph(heading, 0, TITLE_SIZE - 2, TITLE_LINE),
      ),
      plot,
      svg("g", { "font-size": FONT_SIZE, fill: "#555" }, paragraph(small, 0, bottom + LINE + 4)),
    ),
  );
  // XML has no way to hold a control character, and a model's name may.
  return new XMLSerializer().serializeToString(file).replace(/[^\P{Cc}\t\n]/gu, "\ufffd");
}
