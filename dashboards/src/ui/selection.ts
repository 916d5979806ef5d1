// The text that the reader has selected, carried over to a new drawing of the page.
// A place in the page is counted in characters, since its nodes will be other ones.

function offsetOf(node: Node, offset: number): number {
  const before = new Range();
  before.setStart(document.body, 0);
  before.setEnd(node, offset);
  return before.toString().length;
}

/** The node that holds that character, and its offset there. */
function locate(character: number): [Node, number] {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  let offset = character;
  while (texts.nextNode() && offset >= (texts.currentNode as Text).length)
    offset -= (texts.currentNode as Text).length;
  return [texts.currentNode, offset];
}

function occurrences(text: string): number[] {
  const page = document.body.textContent ?? "";
  const found: number[] = [];
  for (let at = page.indexOf(text); at >= 0; at = page.indexOf(text, at + 1)) found.push(at);
  return found;
}

/** Gives the function that selects the same words again, if the page still has them. */
export function noteSelection(parent: Element): () => void {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
  const text = range?.intersectsNode(parent) && range.toString();
  if (!selection || !range || !text) return () => {};

  const rank = occurrences(text).indexOf(offsetOf(range.startContainer, range.startOffset));
  return () => {
    const start = occurrences(text)[rank];
    if (start === undefined) return;
    const [lastNode, lastOffset] = locate(start + text.length - 1);
    selection.setBaseAndExtent(...locate(start), lastNode, lastOffset + 1);
  };
}
