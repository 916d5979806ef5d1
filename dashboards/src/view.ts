import { get } from "./api/client";
import type { Caller, Role } from "./api/shapes";
import { moment } from "./format";
import { box, type Content, fill } from "./ui/dom";
import { aside, card, problem, warning } from "./ui/notices";

const ROLES: Role[] = ["viewer", "submitter", "admin"];
/** A page rests this many times as long as a request took, so that it cannot load the farm. */
const REST_FACTOR = 10;
const LATE_MS = 4000;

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

/** Runs `step` now, and again for as long as the view is in sight. */
async function repeat(view: View, seconds: number, step: () => Promise<void>): Promise<void> {
  let tookBefore = 0;
  const again = () => {
    if (view.left.aborted) return;
    if (document.hidden) document.addEventListener("visibilitychange", again, { once: true });
    else run().catch(view.fail);
  };
  const run = async () => {
    const start = performance.now();
    await step();
    const took = performance.now() - start;
    // One stall is no reason to slow down.
    const rest = REST_FACTOR * Math.min(took, tookBefore);
    tookBefore = took;
    setTimeout(again, Math.max(seconds * 1000, rest));
  };
  await run();
}

function ifChanged<Reply>(onChange: (reply: Reply) => void): (reply: Reply) => void {
  let known = "";
  return (reply) => {
    const text = JSON.stringify(reply);
    if (text !== known) onChange(reply);
    known = text;
  };
}

/** While a refresh is overdue, the page must not pass for a live one. */
async function warnIfLate<Reply>(refresh: Promise<Reply>, lastHeard: string): Promise<Reply> {
  const notice = warning(`Waiting for the coordinator. This is the farm at ${moment(lastHeard)}.`);
  notice.classList.add("late");
  const timer = setTimeout(() => document.body.append(notice), LATE_MS);
  try {
    return await refresh;
  } finally {
    clearTimeout(timer);
    notice.remove();
  }
}

/** Tells of the route's reply now, and of each change for as long as the view is in sight. */
export function follow<Reply>(
  view: View,
  seconds: number,
  request: Parameters<typeof get>,
  onChange: (reply: Reply) => void,
): Promise<void> {
  const tell = ifChanged(onChange);
  let lastHeard = "";
  return repeat(view, seconds, async () => {
    const reply = get<Reply>(...request);
    tell(await (lastHeard ? warnIfLate(reply, lastHeard) : reply));
    lastHeard = new Date().toISOString();
  });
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

/** The same for a verdict on the whole farm. The page does not wait for it, and goes on without
 * it if it fails. */
export function liveLater<Reply>(
  view: View,
  title: string,
  seconds: number,
  request: Parameters<typeof get>,
  draw: (reply: Reply) => Content,
): HTMLElement {
  const part = box("later stack", card(title, aside("Looking…")));
  part.ariaBusy = "true";
  const show = ifChanged((outcome: { reply: Reply } | { error: string }) => {
    fill(part, "reply" in outcome ? draw(outcome.reply) : card(title, problem(outcome.error)));
    part.removeAttribute("aria-busy");
  });
  const ask = () =>
    get<Reply>(...request).then(
      (reply) => ({ reply }),
      (error: Error) => ({ error: error.message }),
    );
  repeat(view, seconds, async () => show(await ask())).catch(view.fail);
  return part;
}
