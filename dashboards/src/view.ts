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

/** A part of a page that follows a route of the API for as long as the view is in sight. */
export async function live<Reply>(
  view: View,
  seconds: number,
  request: Parameters<typeof get>,
  draw: (reply: Reply) => Content,
): Promise<HTMLElement> {
  const part = box("stack");
  let shown = "";
  const update = async () => {
    if (view.left.aborted) return;
    if (!shown || !document.hidden) {
      const reply = await get<Reply>(...request);
      const text = JSON.stringify(reply);
      if (text !== shown) fill(part, draw(reply));
      shown = text;
    }
    setTimeout(() => update().catch(view.fail), seconds * 1000);
  };
  await update();
  return part;
}
