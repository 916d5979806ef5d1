// Observable Plot, made to give one self-contained SVG: the legend is inside it, and no style sheet.
import * as Plot from "@observablehq/plot";
import { svg } from "../ui/dom";
import { drawLegend, type Legend, singleOut } from "./legend";
import { clipped, FONT, FONT_SIZE, wrapped } from "./text";

/** For an x axis. */
export const CENTRED_TITLE = {
  labelAnchor: "center",
  labelArrow: "none",
  labelOffset: 38,
} as const;

/** Breaks an axis's title into lines that fit. `extra` is the height of all but the first. */
function fitTitle(scale: Plot.ScaleOptions | undefined, width: number) {
  if (!scale?.label) return { scale, extra: 0 };
  const lines = wrapped(scale.label, width);
  return { scale: { ...scale, label: lines.join("\n") }, extra: (lines.length - 1) * FONT_SIZE };
}

export function canvas(
  options: Plot.PlotOptions & { width: number; height: number },
  legend: Legend = new Map(),
): SVGSVGElement & Plot.Plot {
  const { width, marginLeft = 52, marginRight = 24, marginTop = 30, marginBottom = 42 } = options;
  const { element, height } = drawLegend(legend, width);
  const x = fitTitle(options.x, width - Math.abs(marginLeft - marginRight));
  const y = fitTitle(options.y, width - 6);
  const plot = Plot.plot({
    ...options,
    x: x.extra ? { ...x.scale, labelOffset: marginBottom - 4 + x.extra } : x.scale,
    y: y.scale,
    marginLeft,
    marginRight,
    marginTop: height + y.extra + marginTop,
    marginBottom: marginBottom + x.extra,
    height: height + y.extra + options.height + x.extra,
  }) as SVGSVGElement & Plot.Plot;
  plot.querySelector("style")?.remove();
  plot.setAttribute("font-family", FONT);
  plot.setAttribute("font-size", String(FONT_SIZE));
  // Plot would put the y axis's title at the very top, where the legend is.
  const title = plot.querySelector('[aria-label="y-axis label"]');
  title?.replaceWith(svg("g", { transform: `translate(0,${height + 6})` }, title.cloneNode(true)));
  plot.append(element);
  singleOut(plot, legend);
  return plot;
}

/** A y axis of names, each cut in its middle if the margin has no room for it. */
export function clippedAxis(margin: number): Plot.Markish {
  const tickFormat = (name: string) => clipped(name, margin - 12);
  return Plot.axisY({ label: null, tickSize: 0, tickFormat, title: String });
}
