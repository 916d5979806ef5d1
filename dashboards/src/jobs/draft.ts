// A spec that is being typed. Each tab has its own, and a new tab starts with the latest: a link
// that signs in again opens one.
const KEY = "gpufarm.draft";

export interface Draft {
  /** The benchmark whose template it started from. */
  from: string;
  text: string;
  /** The address's `spec` at the time. A link to any other spec is not this draft's. */
  linked: string | null;
}

/** Unless the address asks for something else. */
export function draftFor(query: URLSearchParams): Draft | null {
  const stored = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  const draft: Draft | null = JSON.parse(stored ?? "null");
  const agrees = (name: string, value: string | null) => [null, value].includes(query.get(name));
  return draft && agrees("from", draft.from) && agrees("spec", draft.linked) ? draft : null;
}

export function keepDraft(draft: Draft): void {
  for (const store of [sessionStorage, localStorage]) store.setItem(KEY, JSON.stringify(draft));
}

export function dropDraft(): void {
  for (const store of [sessionStorage, localStorage]) store.removeItem(KEY);
}
