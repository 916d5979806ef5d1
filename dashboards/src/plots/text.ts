// SVG lays out no text, so it is measured and broken into lines here.
import { svg } from "../ui/dom";

export const FONT = "Helvetica, Arial, sans-serif";
export const FONT_SIZE = 12;
export const LINE = 14;
/** Bold text is at most this much wider. */
export const BOLD = 1.12;
/** From the best place to break a line to the worst. */
export const IN_PROSE = [/(?<= )/, /(?:)/u];
const IN_LISTS = [/(?<=, )/, ...IN_PROSE];

const ruler = new OffscreenCanvas(0, 0).getContext("2d") as OffscreenCanvasRenderingContext2D;
ruler.font = `${FONT_SIZE}px ${FONT}`;

export function widest(texts: string[]): number {
  return Math.ceil(Math.max(0, ...texts.map((text) => ruler.measureText(text).width)));
}

function pieces(text: string, width: number, [place, ...worse]: RegExp[]): string[] {
  if (!place || widest([text.trimEnd()]) <= width) return [text];
  return text.split(place).flatMap((piece) => pieces(piece, width, worse));
}

/** Breaks a text into lines that fit, and a list such as "a = 1, b = 2" after its commas. */
export function wrapped(text: string, width: number, breaks = IN_LISTS): string[] {
  const lines: string[] = [];
  for (const piece of pieces(text, width, breaks)) {
    const longer = lines.at(-1) + piece;
    if (lines.length && widest([longer.trimEnd()]) <= width) lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  return lines.map((line) => line.trimEnd());
}

export function clipped(text: string, width: number): string {
  const letters = [...text];
  let shown = text;
  for (let kept = letters.length >> 1; kept > 0 && widest([shown]) > width; kept--)
    shown = [...letters.slice(0, kept), "…", ...letters.slice(-kept)].join("");
  return shown;
}

/** `y` is the first line's baseline. */
export function paragraph(lines: string[], x: number, y: number, leading = LINE): SVGElement {
  const spans = lines.map((line, i) => [
    i > 0 && " ",
    svg("tspan", { x, y: y + i * leading }, line),
  ]);
  return svg("text", { "text-anchor": "start" }, spans);
}
