import { currentAddress } from "./address";
import { ApiError, get, session } from "./api/client";
import type { Caller } from "./api/shapes";
import { comparePage } from "./pages/compare";
import { explorePage } from "./pages/explore";
import { fleetPage } from "./pages/fleet";
import { historyPage } from "./pages/history";
import { jobPage } from "./pages/job";
import { jobsPage } from "./pages/jobs";
import { reportPage } from "./pages/report";
import { submitPage } from "./pages/submit";
import { failure, header } from "./shell";
import { type Content, fill, h } from "./ui/dom";
import { aside, emptyState } from "./ui/notices";
import type { Page } from "./view";

const RETRY_MS = 3000;

const PAGES = new Map<string, { tab: string; draw: Page }>([
  ["compare", { tab: "Compare", draw: comparePage }],
  ["report", { tab: "Report", draw: reportPage }],
  ["explore", { tab: "Explore", draw: explorePage }],
  ["history", { tab: "History", draw: historyPage }],
  ["fleet", { tab: "Fleet", draw: fleetPage }],
  ["jobs", { tab: "Jobs", draw: jobsPage }],
  ["job", { tab: "Jobs", draw: jobPage }],
  ["submit", { tab: "Jobs", draw: submitPage }],
]);

const top = h("header");
const main = h("main");
let showing = new AbortController();

/** Takes the secret out of the address, before anyone can copy that. */
function takeSessionFromLink(): void {
  const token = /^#session=(.+)$/.exec(location.hash)?.[1];
  if (!token) return;
  session.set(token);
  history.replaceState(null, "", "#/compare");
}

async function show(): Promise<void> {
  takeSessionFromLink();
  showing.abort();
  showing = new AbortController();
  const left = showing.signal;
  const { page, query } = currentAddress();
  const known = PAGES.get(page);

  const finish = (content: Content, caller?: Caller) => {
    if (left.aborted) return;
    fill(top, header(known?.tab, caller));
    fill(main, h("h1", {}, known?.tab), content);
    main.ariaBusy = "false";
  };
  const fail = (error: unknown) => {
    finish(failure(error));
    if (error instanceof ApiError && error.serverDown)
      setTimeout(() => left.aborted || show(), RETRY_MS);
  };

  document.title = known ? `${known.tab} · gpufarm` : "gpufarm";
  main.ariaBusy = "true";
  if (main.dataset.page !== page) fill(main, aside("Loading…"));
  main.dataset.page = page;
  try {
    const caller = await get<Caller>("me");
    const content = known
      ? await known.draw({ query, caller, left, fail })
      : emptyState("There is no such page", "Pick one above.");
    finish(content, caller);
  } catch (error) {
    fail(error);
  }
}

fill(top, header(undefined));
fill(document.body, top, main);
addEventListener("hashchange", show);
show();
