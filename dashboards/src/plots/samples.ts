import * as Plot from "@observablehq/plot";
import type { FigureDetail } from "../api/shapes";
import { quantity } from "../format";
import { CENTRED_TITLE, canvas } from "./canvas";
import { around } from "./chart";
import type { Drawing } from "./figure";
import type { Look } from "./looks";
import { tips } from "./tips";

/** In the order in which they were taken, which shows a drift that a histogram would hide. */
export function samples(
  { samples, value, low, high, metric, unit }: FigureDetail,
  look: Look,
): Drawing {
  const data = (samples ?? []).map((value, i) => ({ sample: i + 1, value, unit }));
  const points = data.map((row) => ({
    ...row,
    tip: `sample ${row.sample}: ${quantity(row.value, unit)}`,
  }));
  const place = { x: "sample", y: "value" };
  const draw = (width: number) =>
    canvas({
      width,
      height: 260,
      marginLeft: 60,
      x: {
        label: "sample",
        ...CENTRED_TITLE,
        inset: 12,
        ticks: Math.min(data.length, 8),
        tickFormat: "d",
      },
      y: {
        label: metric === unit ? unit : `${metric} (${unit})`,
        labelArrow: "none",
        domain: around([...(samples ?? []), low, high]),
        grid: true,
        inset: 12,
        ticks: 5,
      },
      marks: [
        Plot.rect([{ low, high }], { y1: "low", y2: "high", fill: look.colour, fillOpacity: 0.15 }),
        Plot.ruleY([value], { stroke: look.colour }),
        Plot.dot(points, { ...place, fill: look.colour, symbol: look.shape, ariaLabel: "tip" }),
        tips(points, place),
      ],
    });
  return { data, draw };
}
