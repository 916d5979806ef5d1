import { type Arguments, searchOf } from "../address";

const SESSION_KEY = "gpufarm.session";
const UNREACHABLE = 0;
const TOO_MANY_REQUESTS = 429;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  get signedOut(): boolean {
    return this.status === 401;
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
};

async function call<Reply>(
  path: string,
  args: Arguments,
  init: RequestInit,
  token = session.get(),
): Promise<Reply> {
  if (!token) throw new ApiError(401, "");
  // The path is relative, so that a proxy may serve the farm under a prefix.
  const response = await fetch(`api/v1/${path}?${searchOf(args)}`, {
    ...init,
    headers: { Authorization: `Bearer ${encodeURIComponent(token)}` },
  }).catch(() => {
    throw new ApiError(UNREACHABLE, "The coordinator does not answer.");
  });
  if (response.status === TOO_MANY_REQUESTS) {
    await new Promise((resume) => setTimeout(resume, 1000));
    return call(path, args, init, token);
  }
  const reply = await response.json().catch(() => {
    throw new ApiError(
      response.ok ? UNREACHABLE : response.status,
      `The reply (status ${response.status}) is not the coordinator's.`,
    );
  });
  if (!response.ok) throw new ApiError(response.status, reply.error);
  return reply;
}

export function get<Reply>(path: string, args: Arguments = {}): Promise<Reply> {
  return call(path, args, {});
}

export function post<Reply>(path: string, args: Arguments = {}, body?: string): Promise<Reply> {
  return call(path, args, { method: "POST", body });
}

/** The browser keeps a session that ends by itself, and never the token. */
export async function signIn(token: string): Promise<void> {
  const made = await call<{ token: string }>("sessions", {}, { method: "POST" }, token);
  session.set(made.token);
}

export async function signOut(): Promise<void> {
  await post("sessions/end").finally(session.forget);
}
