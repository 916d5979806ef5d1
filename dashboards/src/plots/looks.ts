import {
  type SymbolType,
  symbolCircle,
  symbolCross,
  symbolDiamond,
  symbolSquare,
  symbolStar,
  symbolTriangle,
  symbolWye,
} from "d3-shape";

export interface Look {
  colour: string;
  shape: SymbolType;
  dashed?: boolean;
}

// Okabe and Ito's colours for models, and Paul Tol's for all else, so that neither is taken for the
// other. Both suit colour-blind readers. Left out are those that fade on white or on black.
const MODEL_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c8c8c"];
const OTHER_COLOURS = ["#aa4499", "#44aa99", "#999933", "#cc6677", "#6699cc", "#8c8c8c", "#228833"];
const SHAPES = [
  symbolCircle,
  symbolSquare,
  symbolTriangle,
  symbolDiamond,
  symbolCross,
  symbolStar,
  symbolWye,
];

/** When the colours run out they come round again with other shapes. */
function nth(colours: string[], index: number): Look {
  const place = Math.max(index, 0);
  const round = Math.floor(place / colours.length);
  return {
    colour: colours[place % colours.length] as string,
    shape: SHAPES[(place + round) % SHAPES.length] as SymbolType,
  };
}

export const modelLook = (index: number): Look => nth(MODEL_COLOURS, index);
export const otherLook = (index: number): Look => nth(OTHER_COLOURS, index);
