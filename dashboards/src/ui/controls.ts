import { type Arguments, change } from "../address";
import { box, type Content, fill, h } from "./dom";

interface Choice {
  value: string;
  label?: string;
  mark?: Content;
}

type Choices = readonly (string | Choice)[];

function spelledOut(choices: Choices): Choice[] {
  return choices.map((choice) => (typeof choice === "string" ? { value: choice } : choice));
}

export function field(label: string, control: HTMLElement): HTMLElement {
  return h("label", { className: "field" }, h("span", {}, label), control);
}

export function button(label: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return h("button", { type: "button", onclick, className }, label);
}

export function toolbar(...content: Content[]): HTMLElement {
  return box("toolbar", content);
}

export function options(choices: Choices, chosen?: string): HTMLOptionElement[] {
  return spelledOut(choices).map(({ value, label }) =>
    h("option", { value, selected: value === chosen }, label ?? value),
  );
}

/** What it hides is drawn when it is first opened. */
export function disclosure(summary: Content, draw: () => Content, open = false): HTMLElement {
  const element = h("details", { open }, h("summary", {}, summary));
  const complete = () => element.childElementCount > 1 || element.append(box("stack", draw()));
  element.ontoggle = complete;
  if (open) complete();
  return element;
}

/** Draws one of the items, with a menu of them all if there are several. */
export function oneAtATime<Item>(
  label: string,
  items: Item[],
  nameOf: (item: Item) => string,
  draw: (item: Item, menu: Content) => Content,
): HTMLElement {
  const holder = box("stack");
  const choices = items.map((item, i) => ({ value: String(i), label: nameOf(item) }));
  const show = (chosen: string) => {
    const select = h("select", { name: label.toLowerCase() }, options(choices, chosen));
    select.onchange = () => show(select.value);
    const place = `${label} ${Number(chosen) + 1} of ${items.length}`;
    const menu = items.length > 1 && h("label", { className: "menu" }, place, select);
    fill(holder, draw(items[Number(chosen)] as Item, menu));
  };
  show("0");
  return holder;
}

// Each control below sets the argument `name` of the address, and with it those in `also`.

export function dropdown(
  label: string,
  name: string,
  choices: Choices,
  chosen: string,
  also: Arguments = {},
): HTMLElement {
  const select = h("select", { name }, options(choices, chosen));
  select.onchange = () => change({ ...also, [name]: select.value });
  return field(label, select);
}

export function textField(
  label: string,
  name: string,
  query: URLSearchParams,
  placeholder: string,
  also: Arguments = {},
): HTMLElement {
  const input = h("input", { name, placeholder, type: "search", value: query.get(name) ?? "" });
  input.onchange = () => change({ ...also, [name]: input.value.trim() || null });
  return field(label, input);
}

function chips(
  type: string,
  label: string,
  name: string,
  choices: Choices,
  chosen: string[],
  also: Arguments,
): HTMLElement {
  const group = h(
    "fieldset",
    { className: `chips ${type}` },
    h("legend", {}, label),
    spelledOut(choices).map(({ value, label, mark }) =>
      h(
        "label",
        {},
        h("input", { type, name, value, checked: chosen.includes(value) }),
        mark,
        label ?? value,
      ),
    ),
  );
  group.onchange = () => {
    const values = [...group.querySelectorAll<HTMLInputElement>(":checked")].map(
      (input) => input.value,
    );
    // An empty value means "none", where no argument at all means the default.
    change({ ...also, [name]: values.length ? values : "" });
  };
  return group;
}

export function switcher(
  label: string,
  name: string,
  choices: Choices,
  chosen: string,
  also: Arguments = {},
): HTMLElement {
  return chips("radio", label, name, choices, [chosen], also);
}

export function toggles(
  label: string,
  name: string,
  choices: Choices,
  chosen: string[],
  also: Arguments = {},
): HTMLElement {
  return chips("checkbox", label, name, choices, chosen, also);
}
