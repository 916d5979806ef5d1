// One figure: its samples, and where it came from.
import { linkTo } from "../address";
import { get } from "../api/client";
import type { FigureDetail } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { interval, moment, pairs, quantity } from "../format";
import { figure } from "../plots/figure";
import { samples } from "../plots/samples";
import { box, type Content, h } from "../ui/dom";
import { aside, badge, card, command } from "../ui/notices";
import { facts } from "../ui/table";

function reading(value: number | null, unit: string): Content {
  return value !== null && quantity(value, unit);
}

function readings({ start = {}, end = {} }: FigureDetail["readings"]): string {
  return pairs({ ...end, ...start }, (name, value) =>
    name in end && end[name] !== value ? `${value} → ${end[name]}` : String(value),
  );
}

export async function resultDetail(id: number, catalogue: Catalogue): Promise<Content> {
  const result = await get<FigureDetail>(`results/${id}`);
  const reach = interval(result.low, result.high);
  const plot = result.samples?.length
    ? figure(
        { title: "Samples", note: "The line is their median, and the band its 95% interval." },
        samples(result, catalogue.look("model", result.model)),
      )
    : card("Samples", aside("None were kept for this figure."));
  const sources = result.kernel?.files?.map(({ name, lines }) =>
    card(name, h("pre", {}, lines?.join("\n"))),
  );
  return box(
    "pair",
    box("stack", plot, sources),
    card(
      `Result ${id}`,
      facts([
        [
          "Value",
          [
            quantity(result.value, result.unit),
            reach && ` (${reach}) `,
            result.flags.map((flag) => badge(flag)),
          ],
        ],
        [
          "Point",
          `${result.benchmark} version ${result.version}, ${catalogue.showAll(result.benchmark, result.params)}`,
        ],
        ["Warning", result.warning],
        ["When", moment(result.time)],
        [
          "Job",
          result.job !== null &&
            h("a", { href: linkTo("job", { id: result.job }) }, String(result.job)),
        ],
        ["Host", result.host],
        ["Tags", pairs(result.tags)],
        ["Labels", pairs(result.labels)],
        ["Device", `${result.model}, ${result.device}`],
        ["Driver", result.driver],
        ["Toolkit", result.toolkit],
        ["gpufarm", result.gpufarm_version],
        ["Kernel hash", result.kernel_hash],
        ["SM clock", reading(result.sm_clock_mhz, "MHz")],
        ["Memory clock", reading(result.memory_clock_mhz, "MHz")],
        ["Temperature", reading(result.temperature_c, "°C")],
        ["Power", reading(result.power_w, "W")],
        ["Throttled by", result.throttle_reasons],
        ["Facts", pairs(result.facts ?? {})],
        ["Readings", readings(result.readings)],
        ["Excluded", result.excluded],
        [
          "To repeat it",
          result.command && [
            command(result.command),
            result.command_remark && aside(result.command_remark),
          ],
        ],
      ]),
    ),
  );
}
