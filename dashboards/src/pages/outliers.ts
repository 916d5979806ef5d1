import { linkTo } from "../address";
import type { Outlier, Outliers } from "../api/shapes";
import { count, groupBy, pairs, percentChange, quantity } from "../format";
import { type Content, h } from "../ui/dom";
import { aside, badge, card } from "../ui/notices";
import { pagedTable } from "../ui/table";

function historyLink({ benchmark, metric, params, model }: Outlier): Content {
  const held = Object.fromEntries(
    Object.entries(params).map(([name, value]) => [`at.${name}`, value]),
  );
  return h(
    "a",
    { href: linkTo("history", { benchmark, metric, model, ...held }) },
    `${benchmark} ${metric}, ${pairs(params)}`,
  );
}

/** A row for each device, with the series in which it stands out most. */
export function outlierCard({ rows, devices, too_few_peers }: Outliers): Content {
  const found = [...groupBy(rows, ({ device }) => device).values()];
  const unjudged = too_few_peers.map(({ model, devices, needed }) =>
    aside(`${model} is not judged: that takes ${needed} measured devices, and it has ${devices}.`),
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
    `Outliers: ${found.length} of ${count(devices, "device")}, by their latest runs`,
    pagedTable(
      "Outliers",
      [
        {
          title: "Host",
          cell: ([row]) =>
            h("a", { href: linkTo("fleet", { find: row.device }) }, row.host ?? row.device),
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
        { title: "What else differs", cell: ([row]) => row.cause },
      ],
      found,
      5,
    ),
    unjudged,
  );
}
