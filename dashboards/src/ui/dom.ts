// Elements are built, never parsed, so that users' text can only ever be text.
import { notePlace } from "./place";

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

/** Replaces what is in `parent`, and keeps the reader's place in it. */
export function fill(parent: Element, ...content: Content[]): void {
  const findPlace = parent.isConnected && parent.childElementCount > 0 && notePlace(parent);
  parent.replaceChildren(...flatten(content));
  if (findPlace) findPlace();
}
