import { currentAddress } from "./address";
import { ApiError, abandonReads, get, session, signInByLink } from "./api/client";
import type { Caller } from "./api/shapes";
import { cardPage } from "./pages/card";
import { comparePage } from "./pages/compare";
import { explorePage } from "./pages/explore";
import { fleetPage } from "./pages/fleet";
import { historyPage } from "./pages/history";
import { jobPage } from "./pages/job";
import { jobsPage } from "./pages/jobs";
import { firstPage, overviewPage } from "./pages/overview";
import { reportPage } from "./pages/report";
import { submitPage } from "./pages/submit";
import { failure, header } from "./shell";
import { closeDialogs } from "./ui/actions";
import { type Content, fill, h } from "./ui/dom";
import { aside, emptyState, warning } from "./ui/notices";
import type { Page } from "./view";

const RETRY_MS = 3000;

const PAGES = new Map<string, { tab: string; draw: Page }>([
  ["overview", { tab: "Overview", draw: overviewPage }],
  ["compare", { tab: "Compare", draw: comparePage }],
  ["report", { tab: "Report", draw: reportPage }],
  ["explore", { tab: "Explore", draw: explorePage }],
  ["history", { tab: "History", draw: historyPage }],
  ["fleet", { tab: "Fleet", draw: fleetPage }],
  ["card", { tab: "Fleet", draw: cardPage }],
  ["jobs", { tab: "Jobs", draw: jobsPage }],
  ["job", { tab: "Jobs", draw: jobPage }],
  ["submit", { tab: "Jobs", draw: submitPage }],
]);

const top = h("header");
const main = h("main");
let showing = new AbortController();
let linkedSession: string | undefined;
let caller: Caller | undefined;

/** Takes the secret out of the address, before anyone can copy that. */
function takeSessionFromLink(): void {
  const linked = /^#session=(.+)$/.exec(location.hash)?.[1];
  if (!linked) return;
  linkedSession = linked;
  history.replaceState(null, "", "#/");
}

/** A dead link is only worth a remark to someone who is signed in. One that could not be tried
 * is kept for the next showing. */
async function tryLinkedSession(): Promise<Content> {
  if (!linkedSession) return null;
  try {
    await signInByLink(linkedSession);
    linkedSession = undefined;
    return null;
  } catch (error) {
    if (!(error instanceof ApiError) || error.serverDown) throw error;
    linkedSession = undefined;
    if (!session.get()) throw error;
    return warning("That link no longer signs anyone in. You are still signed in as before.");
  }
}

/** Another page, job or card begins at its top. Other arguments leave the reader in place. */
function clearForAnotherSubject(): void {
  const { page, query } = currentAddress();
  const subject = `${page} ${query.get("id")}`;
  if (main.dataset.subject !== subject) {
    fill(main, aside("Loading…"));
    scrollTo(0, 0);
  }
  main.dataset.subject = subject;
}

function present(content: Content): void {
  const tab = PAGES.get(currentAddress().page)?.tab;
  document.title = tab ? `${tab} · gpufarm` : "gpufarm";
  fill(top, header(tab, caller));
  fill(main, h("h1", {}, tab), content);
  main.ariaBusy = "false";
}

/** Ends the view that is showing: its requests, and whatever it would draw later. */
function leave(): AbortSignal {
  showing.abort();
  abandonReads();
  showing = new AbortController();
  return showing.signal;
}

function showFailure(error: unknown): void {
  const left = leave();
  if (error instanceof ApiError && error.signedOut) {
    caller = undefined;
    closeDialogs();
  }
  present(failure(error));
  if (error instanceof ApiError && error.serverDown)
    setTimeout(() => left.aborted || show(), RETRY_MS);
}

async function show(): Promise<void> {
  takeSessionFromLink();
  const left = leave();
  const fail = (error: unknown) => left.aborted || showFailure(error);
  main.ariaBusy = "true";
  clearForAnotherSubject();
  try {
    const remark = await tryLinkedSession();
    if (left.aborted) return;
    caller = await get<Caller>("me");
    if (!currentAddress().page) {
      history.replaceState(null, "", `#/${await firstPage()}`);
      clearForAnotherSubject();
    }
    const { page, query } = currentAddress();
    const draw = PAGES.get(page)?.draw;
    const content = draw
      ? await draw({ query, caller, left, fail })
      : emptyState("There is no such page", "Pick one above.");
    if (!left.aborted) present([remark, content]);
  } catch (error) {
    fail(error);
  }
}

session.onRefused = showFailure;
fill(top, header(undefined));
fill(document.body, top, main);
addEventListener("hashchange", ({ oldURL, newURL }) => {
  if (oldURL !== newURL) closeDialogs();
  show();
});
addEventListener("pagehide", closeDialogs);
show();
