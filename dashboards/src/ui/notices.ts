import { ApiError } from "../api/client";
import { sentence } from "../format";
import { box, type Content, h } from "./dom";

export function command(text: string): HTMLElement {
  return h("code", {}, text);
}

/** The coordinator sets names and commands in backticks. */
export function withCode(text: string): Content {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? command(part) : part));
}

export function aside(...content: Content[]): HTMLElement {
  return h("p", { className: "aside" }, content);
}

export function card(title: Content, ...content: Content[]): HTMLElement {
  return h("section", { className: "card" }, h("h2", {}, title), content);
}

export function badge(state: string, label = state): HTMLElement {
  return h("span", { className: `badge ${state}` }, label);
}

export function emptyState(title: string, ...advice: Content[]): HTMLElement {
  return box("empty", h("strong", {}, title), h("p", {}, advice));
}

export function nothingMeasured(): HTMLElement {
  return emptyState(
    "No GPU has been measured yet",
    h("a", { href: "#/submit" }, "Submit a job"),
    ", or load the H100 and H200 examples: ",
    command("gpufarm import --recorded examples/recorded/*.jsonl"),
  );
}

export function problem(error: unknown): HTMLElement {
  const message = error instanceof Error ? error.message : String(error);
  return h("p", { className: "problem", role: "alert" }, sentence(message));
}

export function warning(...content: Content[]): HTMLElement {
  return h("p", { className: "warning", role: "status" }, content);
}

/** A refused request costs one part of a page, and leaves the controls that can mend it. */
export async function orProblem(part: Promise<Content>): Promise<Content> {
  try {
    return await part;
  } catch (error) {
    if (error instanceof ApiError && !error.signedOut && !error.serverDown) return problem(error);
    throw error;
  }
}
