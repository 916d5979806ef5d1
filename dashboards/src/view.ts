import { get } from "./api/client";
import type { Caller, Role } from "./api/shapes";
import { box, type Content, fill } from "./ui/dom";

const ROLES: Role[] = ["viewer", "submitter", "admin"];

/** One showing of a page, from when its address is opened until another is. */
export interface View {
  query: URLSearchParams;
  caller: Caller;
  left: AbortSignal;
  /** Shows, in place of the page, why it cannot go on. */
  fail: (error: unknown) => void;
}

export type Page = (view: View) => Promise<Content>;

/** Only decides what is offered. The coordinator decides what is allowed. */
export function may(view: View, role: Role): boolean {
  return ROLES.indexOf(view.caller.role) >= ROLES.indexOf(role);
}

export function redraw(): void {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Tells of the route's reply now, and of each change for as long as the view is in sight. */
export async function follow<Reply>(
  view: View,
  seconds: number,
  request: Parameters<typeof get>,
  onChange: (reply: Reply) => void,
): Promise<void> {
  let known = "";
  const update = async () => {
    if (view.left.aborted) return;
    if (!known || !document.hidden) {
      const reply = await get<Reply>(...request);
      const text = JSON.stringify(reply);
      if (text !== known) onChange(reply);
      known = text;
    }
    setTimeout(() => update().catch(view.fail), seconds * 1000);
  };
  await update();
}

/** A part of a page that follows a route. */
export async function live<Reply>(
  view: View,
  seconds: number,
  request: Parameters<typeof get>,
  draw: (reply: Reply) => Content,
): Promise<HTMLElement> {
  const part = box("stack");
  await follow<Reply>(view, seconds, request, (reply) => fill(part, draw(reply)));
  return part;
}
