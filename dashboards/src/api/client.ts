import { type Arguments, searchOf } from "../address";
import { watchedFetch } from "./transport";

const SESSION_KEY = "gpufarm.session";
const UNREACHABLE = 0;
const UNAUTHORIZED = 401;
const TOO_MANY_REQUESTS = 429;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  get signedOut(): boolean {
    return this.status === UNAUTHORIZED;
  }

  /** The coordinator, its database, or the way to it through a proxy. */
  get serverDown(): boolean {
    return [UNREACHABLE, 502, 503, 504].includes(this.status);
  }
}

export const session = {
  get: (): string | null => localStorage.getItem(SESSION_KEY),
  set: (token: string): void => localStorage.setItem(SESSION_KEY, token),
  forget: (): void => localStorage.removeItem(SESSION_KEY),
  /** Hears of every request that finds the session over, whoever catches its error. */
  onRefused: (_: ApiError): void => {},
};

let reads = new AbortController();

/** So that the next page need not wait for what the last one asked. */
export function abandonReads(): void {
  reads.abort();
  reads = new AbortController();
}

function parse(status: number, text: string) {
  try {
    return JSON.parse(text);
  } catch {
    throw new ApiError(
      status < 400 ? UNREACHABLE : status,
      `The reply (status ${status}) is not the coordinator's.`,
    );
  }
}

async function callAs<Reply>(
  token: string | null,
  path: string,
  args: Arguments,
  init: RequestInit,
): Promise<Reply> {
  if (!token) throw new ApiError(UNAUTHORIZED, "");
  // The path is relative, so that a proxy may serve the farm under a prefix.
  const { status, text } = await watchedFetch(`api/v1/${path}?${searchOf(args)}`, {
    ...init,
    headers: { Authorization: `Bearer ${encodeURIComponent(token)}` },
  }).catch(() => {
    throw new ApiError(UNREACHABLE, "The coordinator does not answer.");
  });
  if (status === TOO_MANY_REQUESTS) {
    await new Promise((resume) => setTimeout(resume, 1000));
    return callAs(token, path, args, init);
  }
  const reply = parse(status, text);
  if (status >= 400) throw new ApiError(status, reply.error);
  return reply;
}

async function call<Reply>(path: string, args: Arguments, init: RequestInit): Promise<Reply> {
  const token = session.get();
  try {
    return await callAs(token, path, args, init);
  } catch (error) {
    if (error instanceof ApiError && error.signedOut && token === session.get())
      session.onRefused(error);
    throw error;
  }
}

export function get<Reply>(path: string, args: Arguments = {}): Promise<Reply> {
  return call(path, args, { signal: reads.signal });
}

export function post<Reply>(path: string, args: Arguments = {}, body?: string): Promise<Reply> {
  return call(path, args, { method: "POST", body });
}

/** The browser keeps a session that ends by itself, and never the token. */
export async function signIn(token: string): Promise<void> {
  const made = await callAs<{ token: string }>(token, "sessions", {}, { method: "POST" });
  session.set(made.token);
}

/** A link's session takes the place of the present one only if it is good. */
export async function signInByLink(linked: string): Promise<void> {
  await callAs(linked, "me", {}, {});
  session.set(linked);
}

export async function signOut(): Promise<void> {
  await post("sessions/end").finally(session.forget);
}
