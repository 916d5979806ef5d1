// The filters of Explore and History. The coordinator says which there are, and the address keeps
// each under the name that the API takes.
import { change } from "../address";
import type { Filter } from "../api/shapes";
import type { Catalogue } from "../catalogue";
import { distinct } from "../format";
import { button, field, options, toolbar } from "../ui/controls";
import { box, h } from "../ui/dom";

/** A plot shows one of each, so these have menus of their own. */
const PLOTTED = ["benchmark", "metric"];
/** The others are a button away. */
const ALWAYS_SHOWN = ["model", "host", "device", "since"];

export type Filters = Record<string, string[]>;

function offered(catalogue: Catalogue): Filter[] {
  return catalogue.filters.filter(({ name }) => !PLOTTED.includes(name));
}

export function filtersOf(query: URLSearchParams, catalogue: Catalogue): Filters {
  const given = offered(catalogue).map(({ name }) => [name, query.getAll(name).filter(Boolean)]);
  return Object.fromEntries(given.filter(([, values]) => values?.length));
}

/** Only models and architectures are few enough for a menu. */
function inputOf({ name, form, help }: Filter, value: string, catalogue: Catalogue) {
  const placeholder = /such as .+|(?<=: ).+/.exec(help)?.[0] ?? form;
  if (name !== "model" && name !== "arch")
    return h("input", { type: "search", placeholder, value });
  const known = distinct([...catalogue.allGroups(name), value].filter(Boolean));
  return h("select", {}, options([{ value: "", label: "All" }, ...known], value));
}

/** For the value at that place among the filter's. Emptied, it takes the value away. */
function fieldOf(filter: Filter, values: string[], place: number, catalogue: Catalogue) {
  const { name, help } = filter;
  const input = Object.assign(inputOf(filter, values[place] ?? "", catalogue), {
    name,
    title: help,
  });
  input.onchange = () => {
    const changed = values.toSpliced(place, 1, input.value.trim());
    change({ [name]: changed.filter(Boolean), result: null });
  };
  return field(name, input);
}

export function filterBar(filters: Filters, catalogue: Catalogue): HTMLElement {
  const fields = toolbar();
  const adders = box("adders");
  for (const filter of offered(catalogue)) {
    const values = filters[filter.name] ?? [];
    const shown = Math.max(values.length, Number(ALWAYS_SHOWN.includes(filter.name)));
    for (let i = 0; i < shown; i++) fields.append(fieldOf(filter, values, i, catalogue));
    if (shown > values.length || (shown > 0 && !filter.repeats)) continue;
    const adder = button(`+ ${filter.name}`, () => {
      const added = fieldOf(filter, values, values.length, catalogue);
      fields.append(added);
      added.querySelector<HTMLElement>("[name]")?.focus();
      adder.remove();
    });
    adders.append(Object.assign(adder, { className: "adder", title: filter.help }));
  }
  return h("section", { className: "filters", ariaLabel: "Filters" }, fields, adders);
}
