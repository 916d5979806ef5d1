import { linkTo } from "../address";
import type { Change, Outlier, Outliers } from "../api/shapes";
import { count, groupBy, number, pairs, percentChange, quantity } from "../format";
import { pinArguments } from "../slices/slice";
import { cardLink } from "../ui/cards";
import { type Content, h } from "../ui/dom";
import { aside, badge, card } from "../ui/notices";
import { pagedTable } from "../ui/table";

export function historyLink({ benchmark, metric, params, model }: Outlier | Change): Content {
  return h(
    "a",
    { href: linkTo("history", { benchmark, metric, model, ...pinArguments(params) }) },
    [`${benchmark} ${metric}`, pairs(params)].filter(Boolean).join(", "),
  );
}

function size({ ratio }: Outlier): number {
  return ratio && ratio > 0 ? Math.abs(Math.log(ratio)) : Number.MAX_VALUE;
}

/** A loss before a gain, a figure that matters before one that informs, and then the largest. */
function weightiestFirst(a: Outlier, b: Outlier): number {
  return (
    Number(a.verdict === "better") - Number(b.verdict === "better") ||
    Number(b.matters) - Number(a.matters) ||
    size(b) - size(a)
  );
}

/** A row for each device, with the series that says the most against it. */
export function outlierCard({ rows, devices, too_few_peers }: Outliers): Content {
  const found = [...groupBy([...rows].sort(weightiestFirst), ({ device }) => device).values()];
  const unjudged = too_few_peers.map(({ model, series, devices, needed }) =>
    aside(
      `${model} has too few peers in ${number(series)} of its series: ${count(devices, "device")}, where it takes ${needed}.`,
    ),
  );
  if (!found.length)
    return card(
      "Outliers",
      aside(
        devices
          ? `None among ${count(devices, "device")}, by their latest runs.`
          : "No model has enough measured devices.",
      ),
      unjudged,
    );
  return card(
    `Outliers: ${number(found.length)} of ${count(devices, "device")}, by their latest runs`,
    pagedTable(
      "Outliers",
      [
        {
          title: "Card",
          cell: ([row]) => cardLink(row),
        },
        { title: "Model", cell: ([row]) => row.model },
        {
          title: "Stands out in",
          cell: ([row, ...more]) => [
            historyLink(row),
            more.length > 0 && ` and ${more.length} more`,
          ],
        },
        { title: "Value", numeric: true, cell: ([row]) => quantity(row.value, row.unit) },
        { title: "Its peers", numeric: true, cell: ([row]) => quantity(row.peer_value, row.unit) },
        {
          title: "Difference",
          numeric: true,
          cell: ([row]) => [badge(row.verdict), " ", percentChange(row.ratio)],
        },
        { title: "Likely cause", cell: (own) => own.find(({ cause }) => cause)?.cause },
      ],
      found,
      5,
    ),
    unjudged,
  );
}
