// A spec that is being typed. Each tab has its own, and a new tab starts with the latest: a link
// that signs in again opens one.
const KEY = "gpufarm.draft";

interface Draft {
  /** The benchmark whose template it started from. */
  from: string;
  text: string;
}

/** Unless the address asks for something else. */
export function draftFor(query: URLSearchParams): Draft | null {
  const stored = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  const draft: Draft | null = JSON.parse(stored ?? "null");
  const from = query.get("from") ?? draft?.from;
  return !query.has("spec") && from === draft?.from ? draft : null;
}

export function keepDraft(draft: Draft): void {
  for (const store of [sessionStorage, localStorage]) store.setItem(KEY, JSON.stringify(draft));
}

export function dropDraft(): void {
  for (const store of [sessionStorage, localStorage]) store.removeItem(KEY);
}
