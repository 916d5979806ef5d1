// Tooltips in HTML. Plot's own are drawn in the SVG, where they cannot wrap to fit a narrow screen.
import * as Plot from "@observablehq/plot";
import { h } from "../ui/dom";

const GAP = 6;

/** Above the ring if the window has room there, and always within the holder's width. */
function show(tooltip: HTMLElement, ring: Element, holder: Element): void {
  holder.append(tooltip);
  const [at, frame] = [ring.getBoundingClientRect(), holder.getBoundingClientRect()];
  const { width, height } = tooltip.getBoundingClientRect();
  const centred = at.x + (at.width - width) / 2 - frame.x;
  const top = at.top > height + GAP ? at.top - height - GAP : at.bottom + GAP;
  tooltip.style.left = `${Math.max(0, Math.min(centred, frame.width - width))}px`;
  tooltip.style.top = `${top - frame.y}px`;
}

/** Rings the datum nearest to the pointer, and shows its `tip`. */
export function tips(
  data: { tip: string }[],
  place: Plot.DotOptions & Plot.PointerOptions,
  pointer = Plot.pointer,
): Plot.Markish {
  const tooltip = h("div", { className: "tooltip", role: "tooltip" });
  let ring: SVGElement | null | undefined;
  const update = () => {
    const holder = ring?.ownerSVGElement?.parentElement;
    if (ring && holder) show(tooltip, ring, holder);
    else tooltip.remove();
  };
  const render: Plot.RenderFunction = (index, scales, values, dimensions, context, next) => {
    const drawn = next?.(index, scales, values, dimensions, context) ?? null;
    const datum = data[index[0] ?? -1];
    if (datum) [ring, tooltip.textContent] = [drawn, datum.tip];
    // Plot puts the ring in its place after this returns.
    queueMicrotask(update);
    return drawn;
  };
  return Plot.dot(data, pointer({ ...place, r: 6, className: "pointed", render }));
}
