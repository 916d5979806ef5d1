import type { JobSpec } from "../api/shapes";
import { disclosure } from "../ui/controls";
import { type Content, h } from "../ui/dom";
import { aside, card, command } from "../ui/notices";

function listing(label: string, text: string): HTMLElement {
  return h("pre", { className: "listing", ariaLabel: label, tabIndex: 0 }, text);
}

export function specCard({ source, built_in, text, files, options }: JobSpec): Content {
  const { attachment = [], ...overrides } = options;
  const flags = Object.entries(overrides).flatMap(([name, values]) =>
    values.map((value) => `--${name} ${value}`),
  );
  // Each reads SHA256:SIZE:NAME.
  const attached = attachment.map((one) => one.split(":").slice(2).join(":"));
  return card(
    "Spec",
    aside(command(source), built_in && ", which is built in, as this release has it."),
    text !== null && listing("Spec", text),
    flags.length > 0 && [
      aside("These options replaced what it says:"),
      listing("Options", flags.join("\n")),
    ],
    Object.entries(files).map(([name, code]) => disclosure(name, () => listing(name, code))),
    attached.length > 0 && aside(`It also brought ${attached.join(", ")}.`),
  );
}
