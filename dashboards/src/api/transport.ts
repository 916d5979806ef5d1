// A verdict on a large farm may take minutes, so no request has a deadline. While one waits,
// /healthz tells a coordinator that is at work from one that hangs.
const PROBE_EVERY_MS = 2000;
const PROBE_LIMIT_MS = 8000;
/** A browser opens six connections to a server, and the probe must find one of them free. */
const MOST_AT_ONCE = 4;

let running = 0;
const waiting: (() => void)[] = [];
let probe: Promise<boolean> | undefined;

async function takeTurn(): Promise<void> {
  if (running < MOST_AT_ONCE) running++;
  else await new Promise<void>((begin) => waiting.push(begin));
}

function passTurn(): void {
  const next = waiting.shift();
  if (next) next();
  else running--;
}

function isAlive(): Promise<boolean> {
  probe ??= fetch("healthz", { cache: "no-store", signal: AbortSignal.timeout(PROBE_LIMIT_MS) })
    .then(
      ({ status }) => status < 500,
      () => false,
    )
    .finally(() => {
      probe = undefined;
    });
  return probe;
}

export async function watchedFetch(
  url: string,
  init: RequestInit,
): Promise<{ status: number; text: string }> {
  const hung = new AbortController();
  const signal = AbortSignal.any([hung.signal, ...(init.signal ? [init.signal] : [])]);
  const watch = setInterval(async () => (await isAlive()) || hung.abort(), PROBE_EVERY_MS);
  await takeTurn();
  try {
    const response = await fetch(url, { ...init, signal });
    return { status: response.status, text: await response.text() };
  } finally {
    clearInterval(watch);
    passTurn();
  }
}
