// A request that makes a job goes under an idempotency key. The key is stored until a reply comes,
// so the same request makes no second job: not after a reload, nor from another tab.
import { type Arguments, linkTo } from "../address";
import { ApiError, post } from "../api/client";
import type { Plan } from "../api/shapes";

/** `crypto.randomUUID` is only there under HTTPS and on localhost. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** Gives the address of the job's page. */
export async function postJob(path: string, args: Arguments = {}, spec?: string): Promise<string> {
  const slot = `gpufarm.unanswered ${JSON.stringify([path, args, spec])}`;
  const earlierKey = localStorage.getItem(slot);
  const key = earlierKey ?? newKey();
  localStorage.setItem(slot, key);
  try {
    const { id, replayed } = await post<Plan>(path, { ...args, idempotency_key: key }, spec);
    localStorage.removeItem(slot);
    return linkTo("job", { id, replayed: replayed || null });
  } catch (error) {
    if (error instanceof ApiError && error.serverDown)
      throw new ApiError(
        error.status,
        "No reply came, so the job may or may not have been submitted. Try again: that makes no second job.",
      );
    if (!earlierKey) localStorage.removeItem(slot);
    throw error;
  }
}
