// What a dry run says.
import type { Plan } from "../api/shapes";
import { count, distinct, firstFew, number } from "../format";
import { type Content, h } from "../ui/dom";
import { aside, warning } from "../ui/notices";
import { table } from "../ui/table";

const NAMED_DEVICES = 3;

function devicesOf({ devices }: Plan["experiments"][0]): string {
  const names = distinct(devices.map(({ host, model }) => `${host} (${model})`));
  return firstFew(names, NAMED_DEVICES);
}

export function planOf({ experiments, skipped, notes }: Plan): Content {
  const tasks = experiments.reduce((sum, experiment) => sum + experiment.tasks, 0);
  const obstacles = distinct(
    experiments.flatMap(({ devices }) => devices.flatMap(({ obstacle }) => obstacle ?? [])),
  );
  return [
    h("p", {}, `It would make ${count(tasks, "task")}. Nothing has been submitted.`),
    table(
      "Plan",
      [
        { title: "Benchmark", cell: ({ benchmark }) => benchmark },
        { title: "Points", numeric: true, cell: ({ points }) => number(points) },
        { title: "Tasks", numeric: true, cell: ({ tasks }) => number(tasks) },
        { title: "Devices", cell: devicesOf },
      ],
      experiments,
    ),
    obstacles.slice(0, 5).map((text) => warning(text)),
    skipped.length > 0 && aside(`No device matches, so these are skipped: ${skipped.join(", ")}.`),
    notes.length > 0 && aside(`${notes.join(". ")}.`),
  ];
}
