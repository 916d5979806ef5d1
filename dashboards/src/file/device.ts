// One card's file, for its page and for `gpufarm device --format html`.
import * as Plot from "@observablehq/plot";
import type { Alert, DeviceFile } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { canvas } from "../plots/canvas";
import { around, HALO } from "../plots/chart";
import { figure } from "../plots/figure";
import { modelLook } from "../plots/looks";
import { alertList } from "../ui/alerts";
import { box, type Content } from "../ui/dom";
import { aside, card } from "../ui/notices";
import {
  events,
  figures,
  findings,
  identity,
  type NameOf,
  places,
  readings,
} from "./device-tables";

export interface SavedDevice {
  title: string;
  file: DeviceFile & { alerts: Alert[] };
}

type Level = { name: string; value: number; anchor: "left" | "middle" | "right" };
type Past = { time: string; value: number }[];

function overTime(title: string, unit: string, past: Past, levels: Level[], note = ""): Content {
  const place = { x: ({ time }: Past[0]) => new Date(time), y: "value" };
  const { colour } = modelLook(0);
  const draw = (width: number) =>
    canvas({
      width,
      height: 220,
      x: { type: "utc", label: null, inset: 16, ticks: width / 140 },
      y: {
        domain: around([...past, ...levels].map(({ value }) => value)),
        label: unit,
        labelArrow: "none",
        inset: 14,
        ticks: 4,
        grid: true,
      },
      marks: [
        Plot.ruleY(levels, { y: "value", strokeDasharray: "4 3", strokeOpacity: 0.6 }),
        levels.map((level) =>
          Plot.text([level], {
            y: "value",
            text: "name",
            frameAnchor: level.anchor,
            dy: -8,
            ...HALO,
          }),
        ),
        Plot.line(past, { ...place, stroke: colour, curve: unit ? "linear" : "step-after" }),
        Plot.dot(past, { ...place, fill: colour, r: 2.5, ariaLabel: ({ value }) => String(value) }),
      ],
    });
  return figure({ title, note }, { draw, data: past });
}

function figurePlots({ health }: DeviceFile, catalogue: Catalogue): Content {
  const passes = (row: { status: string }) => Number(row.status === "pass");
  return (health?.figures ?? [])
    .toSorted((a, b) => passes(a) - passes(b))
    .map(({ benchmark, params, metric, unit, past = [], runs = 0, ...row }) => {
      const levels = [
        { name: "fails", value: row.fail, anchor: "left" },
        { name: "baseline", value: row.limits === "baseline" && row.expected, anchor: "middle" },
        { name: "peers", value: row.peers?.median, anchor: "right" },
      ].filter((level): level is Level => typeof level.value === "number");
      const title = `${benchmark} ${catalogue.showAll(benchmark, params)}: ${metric}`;
      const note = runs > past.length ? `Of ${runs} runs, the worst of each few is shown.` : "";
      return past.length > 0 && overTime(title, unit, past, levels, note);
    });
}

function readingPlots({ readings }: DeviceFile): Content {
  return readings.map(({ name, past }) => {
    const counts = past.filter((step): step is Past[0] => typeof step.value === "number");
    return counts.length > 1 && overTime(name, "", counts, []);
  });
}

export function deviceSections(
  file: DeviceFile,
  catalogue: Catalogue,
  alerts: Content,
  nameOf: NameOf,
): Content {
  return [
    box("pair", box("stack", findings(file), alerts), box("stack", identity(file, nameOf))),
    figures(file, catalogue),
    box("pair", figurePlots(file, catalogue), readingPlots(file)),
    events(file),
    readings(file),
    places(file, nameOf),
  ];
}

export function device({ file }: SavedDevice, catalogue: Catalogue): Content {
  const alerts = card("Alerts", file.alerts.length ? alertList(file.alerts) : aside("None."));
  return deviceSections(file, catalogue, alerts, ({ device }) => device);
}
