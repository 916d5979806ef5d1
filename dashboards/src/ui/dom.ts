// Elements are built, never parsed, so that users' text can only ever be text.
export type Content = Node | string | null | undefined | false | Content[];

type Tags = HTMLElementTagNameMap;

function flatten(content: Content): (Node | string)[] {
  if (Array.isArray(content)) return content.flatMap(flatten);
  return content ? [content] : [];
}

export function h<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Tags[Tag]> = {},
  ...content: Content[]
): Tags[Tag] {
  const element = document.createElement(tag);
  element.append(...flatten(content));
  return Object.assign(element, properties);
}

export function box(className: string, ...content: Content[]): HTMLElement {
  return h("div", { className }, content);
}

export function svg(
  tag: string,
  attributes: Record<string, string | number>,
  ...content: Content[]
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...flatten(content));
  return element;
}

function identity(control: Element): string {
  const names = ["name", "href", "aria-label", "title"].map((name) => control.getAttribute(name));
  const choice = control.matches("[type=checkbox], [type=radio]") && control.getAttribute("value");
  return [
    control.tagName,
    ...names,
    choice,
    control.matches("button, summary") && control.textContent,
  ].join();
}

/** Replaces what is in `parent`, and gives the keyboard's focus to the same control again. */
export function fill(parent: Element, ...content: Content[]): void {
  const focused = document.activeElement;
  const wanted = focused && parent.contains(focused) && identity(focused);
  parent.replaceChildren(...flatten(content));
  if (!wanted) return;
  const controls = parent.querySelectorAll<HTMLElement>(
    "a, button, input, select, summary, textarea",
  );
  [...controls].find((control) => identity(control) === wanted)?.focus({ preventScroll: true });
}
