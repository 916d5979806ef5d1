import type { Comparison } from "../api/shapes";
import { count, sentence } from "../format";
import { aside } from "./notices";

/** How many figures did not count, and why. */
export function leftOutNotes({ left_out }: Pick<Comparison, "left_out">): HTMLElement[] {
  return left_out.map(({ cause, reason, figures }) => {
    const why = cause === "excluded" ? `excluded (${reason})` : reason;
    return aside(sentence(`${count(figures, "figure")} left out: ${why}`));
  });
}
