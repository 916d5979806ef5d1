// The reader's place in a part of the page, carried over to what replaces that part.
import { noteSelection } from "./selection";

const CONTROLS = "a, button, input, select, summary, textarea, .scroller";

function identity(element: Element): string {
  const names = ["name", "href", "aria-label", "title"].map((name) => element.getAttribute(name));
  return [
    element.tagName,
    ...names,
    element.matches("[type=checkbox], [type=radio]") && element.getAttribute("value"),
    element.matches("button, summary") && element.textContent,
    element.matches(".scroller") && element.firstElementChild?.ariaLabel,
  ].join();
}

type Restore = (successor: HTMLElement) => void;

/** `note` gives what to do to an element's successor: the same one among its likes. */
function carry(
  parent: Element,
  selector: string,
  note: (element: HTMLElement) => Restore | false,
): () => void {
  const all = () => [...parent.querySelectorAll<HTMLElement>(selector)];
  const likes = (name: string) => all().filter((other) => identity(other) === name);
  const noted = all().flatMap((element) => {
    const restore = note(element);
    if (!restore) return [];
    const name = identity(element);
    return { name, rank: likes(name).indexOf(element), restore };
  });
  return () => {
    for (const { name, rank, restore } of noted) {
      const successor = likes(name)[rank];
      if (successor) restore(successor);
    }
  };
}

function unfolded(summary: HTMLElement): Restore | false {
  return summary.matches("[open] > *") && unfold;
}

function unfold({ parentElement: details }: HTMLElement): void {
  details?.setAttribute("open", "");
  // The browser's own event comes too late for what is drawn on opening to keep the page's height.
  details?.dispatchEvent(new Event("toggle"));
}

/** What is drawn later keeps its room meanwhile, or the page would shrink and scroll up. */
function room({ offsetHeight }: HTMLElement): Restore {
  return ({ style }) => style.setProperty("--room", `${offsetHeight}px`);
}

function scrolled({ scrollLeft: left, scrollTop: top }: HTMLElement): Restore | false {
  return left + top > 0 && ((successor) => successor.scrollTo({ left, top }));
}

function focused(control: HTMLElement): Restore | false {
  return control === document.activeElement && ((next) => next.focus({ preventScroll: true }));
}

/** Notes the place now, and gives the function that finds it again. */
export function notePlace(parent: Element): () => void {
  const steps = [
    carry(parent, "summary", unfolded),
    carry(parent, ".plot, .later", room),
    carry(parent, ".scroller, pre, textarea", scrolled),
    carry(parent, CONTROLS, focused),
    noteSelection(parent),
  ];
  const [left, top] = [scrollX, scrollY];
  return () => {
    for (const step of steps) step();
    if (scrollY < top) scrollTo(left, top);
  };
}
