// Where a group is faster or slower: a strip for each benchmark, with a dot for each ratio.
import * as Plot from "@observablehq/plot";
import { distinct } from "../format";
import { CENTRED_TITLE, canvas, clippedAxis } from "./canvas";
import type { Legend } from "./legend";
import type { Look } from "./looks";
import { widest } from "./text";
import { tips } from "./tips";

const STRIP = 20;
const TICK_ROOM = 42;
const FACTORS = [1.01, 1.02, 1.05, 1.1, 1.2, 1.5, 2, 3, 5, 10, 100, 1000];

export interface Gain {
  strip: string;
  /** Over 1 if it is faster. */
  factor: number;
  look: Look;
  settled: boolean;
  tip: string;
}

export function gains(all: Gain[], legend: Legend, width: number): SVGSVGElement {
  const strips = distinct(all.map((gain) => gain.strip));
  const marginLeft = Math.min(widest(strips) + 14, width / 2);
  const extent = all.reduce((most, { factor }) => Math.max(most, factor, 1 / factor), 1.05) ** 1.05;
  const leastStep = extent ** (TICK_ROOM / ((width - marginLeft) / 2));
  const ticks = [1];
  for (const factor of FACTORS)
    if (factor <= extent && factor / (ticks.at(-1) as number) >= leastStep) ticks.push(factor);
  const place = { x: "factor", y: "strip" };
  const colour = (gain: Gain) => gain.look.colour;
  return canvas(
    {
      width,
      height: 50 + STRIP * strips.length,
      marginTop: 8,
      marginLeft,
      x: {
        type: "log",
        domain: [1 / extent, extent],
        label: "← slower · faster →",
        ...CENTRED_TITLE,
        ticks: distinct(ticks.flatMap((tick) => [1 / tick, tick])),
        tickFormat: (tick: number) => `${Number(Math.max(tick, 1 / tick).toFixed(2))}×`,
        grid: true,
      },
      y: { label: null, domain: strips, grid: true },
      color: { type: "identity" },
      marks: [
        clippedAxis(marginLeft),
        Plot.ruleX([1]),
        Plot.dot(all, {
          ...place,
          r: 3.5,
          symbol: (gain: Gain) => gain.look.shape,
          stroke: colour,
          strokeWidth: 1,
          fill: colour,
          fillOpacity: (gain: Gain) => (gain.settled ? 1 : 0),
          ariaLabel: "tip",
        }),
        tips(all, place),
      ],
    },
    legend,
  );
}
