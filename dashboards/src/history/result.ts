// One figure: its samples, and where it came from.
import { linkHere, linkTo } from "../address";
import { get } from "../api/client";
import type { FigureDetail, Value } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { bytes, interval, moment, pairs, quantity } from "../format";
import { figure } from "../plots/figure";
import { samples } from "../plots/samples";
import { cardLink } from "../ui/cards";
import { box, type Content, h } from "../ui/dom";
import { aside, badge, card, command } from "../ui/notices";
import { facts } from "../ui/table";

function measured(value: number | null, unit: string): Content {
  return value !== null && quantity(value, unit);
}

function provenanceOf(result: FigureDetail, catalogue: Catalogue): Content {
  const { benchmark, version, params, job } = result;
  const bounds = interval(result.low, result.high);
  const point = catalogue.showAll(benchmark, params);
  return facts([
    [
      "Value",
      [
        quantity(result.value, result.unit),
        bounds ? ` (${bounds}) ` : " ",
        result.flags.map((flag) => badge(flag)),
      ],
    ],
    ["Excluded", result.excluded],
    ["Warning", result.warning],
    ["Point", `${benchmark} version ${version}${point && `, ${point}`}`],
    ["When", moment(result.time)],
    ["Job", job !== null && h("a", { href: linkTo("job", { id: job }) }, String(job))],
    ["Run", result.run],
    ["Tags", pairs(result.tags)],
    ["Host", result.host],
    ["Labels", pairs(result.labels)],
    ["Device", cardLink(result, result.device)],
    ["Model", [result.model, result.arch && ` (${result.arch})`]],
    ["Driver", result.driver],
    ["Toolkit", result.toolkit],
    ["gpufarm", result.gpufarm_version],
    ["Kernel hash", result.kernel_hash],
    ["SM clock", measured(result.sm_clock_mhz, "MHz")],
    ["Memory clock", measured(result.memory_clock_mhz, "MHz")],
    ["Temperature", measured(result.temperature_c, "°C")],
    ["Power", measured(result.power_w, "W")],
    ["Throttled by", result.throttle_reasons],
    ["Facts", pairs(result.facts ?? {})],
    [
      "To repeat it",
      (result.command || result.command_remark) && [
        result.command && command(result.command),
        result.command_remark && aside(result.command_remark),
      ],
    ],
  ]);
}

/** Under the names by which verdicts give them as causes. */
function namedValues(title: string, entries: [string, Value][]): Content {
  const show = (name: string, value: Value) =>
    typeof value === "number" && /(^|_)bytes(_|$)/.test(name) ? bytes(value) : String(value);
  const sorted = entries.toSorted(([a], [b]) => a.localeCompare(b));
  return (
    sorted.length > 0 &&
    card(title, facts(sorted.map(([name, value]) => [name, show(name, value)])))
  );
}

function readingsOf({ start = {}, end = {} }: FigureDetail["readings"]): [string, Value][] {
  return Object.entries({ ...end, ...start }).map(([name, value]) => [
    name,
    name in end && end[name] !== value ? `${value} → ${end[name]}` : value,
  ]);
}

export async function resultDetail(id: number, catalogue: Catalogue): Promise<Content> {
  const result = await get<FigureDetail>(`results/${id}`);
  const plot = result.samples?.length
    ? figure(
        { title: "Samples", note: "The line is their median, and the band its 95% interval." },
        samples(result, catalogue.look("model", result.model)),
      )
    : card("Samples", aside("None were kept for this figure."));
  const sources = result.kernel?.files?.map(({ name, lines }) =>
    card(name, h("pre", {}, lines?.join("\n"))),
  );
  const close = h("a", { href: linkHere({ result: null }) }, "Close");
  const heading = box("heading", h("h2", {}, `Result ${id}`), box("actions", close));
  return box(
    "pair",
    box(
      "stack",
      h("section", { className: "card" }, heading, provenanceOf(result, catalogue)),
      namedValues("The device's properties", Object.entries(result.properties)),
    ),
    box(
      "stack",
      plot,
      namedValues("Its readings, from the run's start to its end", readingsOf(result.readings)),
      sources,
    ),
  );
}
