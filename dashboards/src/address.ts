// All that a view shows is in its address, as #/PAGE?ARGUMENTS, so that any view can be shared.
type Argument = string | number | boolean;
export type Arguments = Record<string, Argument | Argument[] | null | undefined>;

interface Address {
  page: string;
  query: URLSearchParams;
}

export function searchOf(args: Arguments, base?: URLSearchParams): string {
  const query = new URLSearchParams(base);
  for (const [name, values] of Object.entries(args)) {
    query.delete(name);
    for (const value of [values ?? []].flat()) query.append(name, String(value));
  }
  // To the coordinator, as to a reader, %20 is plainer than '+'.
  return query.toString().replaceAll("+", "%20");
}

export function currentAddress(): Address {
  const [, page, search] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page: page ?? "", query: new URLSearchParams(search) };
}

export function linkTo(page: string, args: Arguments = {}, base?: URLSearchParams): string {
  const search = searchOf(args, base);
  return `#/${page}${search && "?"}${search}`;
}

/** This view, with some arguments changed; null takes one away. */
export function linkHere(changes: Arguments): string {
  const { page, query } = currentAddress();
  return linkTo(page, changes, query);
}

export function change(changes: Arguments): void {
  location.hash = linkHere(changes);
}

/** Keeps the address true without drawing the page again. */
export function remember(changes: Arguments): void {
  history.replaceState(null, "", linkHere(changes));
}

/** The argument if it is one of the choices, and otherwise the first choice. */
export function oneOf<Choice extends string>(
  query: URLSearchParams,
  name: string,
  choices: readonly Choice[],
): Choice {
  return choices.find((choice) => choice === query.get(name)) ?? (choices[0] as Choice);
}
