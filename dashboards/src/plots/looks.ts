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

// Models begin with Okabe and Ito's colours, and all else with Paul Tol's, so that neither is taken
// for the other. Each later colour is the one farthest from those before it, under every kind of
// colour blindness, of those that show on both white and black.
const MODEL_COLOURS =
  "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #665566 #bbbbaa #5522ff #994433 #8877ff #88bb77";
const OTHER_COLOURS =
  "#aa4499 #44aa99 #999933 #226644 #ff88ff #6611ff #ccbb88 #dd2266 #aa66ff #667700 #99cc00 #ff6699";
const GOLDEN_ANGLE = 137.508;

function polygon(...corners: [number, number][]): SymbolType {
  return {
    draw(path, size) {
      const scale = 0.7 * Math.sqrt(size);
      for (const [i, [x, y]] of corners.entries())
        path[i ? "lineTo" : "moveTo"](x * scale, y * scale);
      path.closePath();
    },
  };
}

const SHAPES = [
  symbolCircle,
  symbolSquare,
  symbolTriangle,
  symbolDiamond,
  symbolCross,
  symbolStar,
  symbolWye,
  polygon([-1, -0.7], [1, -0.7], [0, 1.1]),
  polygon([-1, -1], [1, -1], [-1, 1], [1, 1]),
  polygon([-0.7, -1], [-0.7, 1], [1.1, 0]),
  polygon([-1, -1], [-1, 1], [1, -1], [1, 1]),
  polygon([0.7, -1], [0.7, 1], [-1.1, 0]),
];

/** When the colours run out, the rest are spread round the colour wheel, and none comes twice. */
function nth(colours: string, firstHue: number, index: number): Look {
  const place = Math.max(index, 0);
  const hue = ((firstHue + place * GOLDEN_ANGLE) % 360).toFixed(1);
  return {
    colour: colours.split(" ")[place] ?? `hsl(${hue}, 60%, ${place % 2 ? 42 : 58}%)`,
    shape: SHAPES[place % SHAPES.length] as SymbolType,
  };
}

export const modelLook = (index: number): Look => nth(MODEL_COLOURS, 0, index);
export const otherLook = (index: number): Look => nth(OTHER_COLOURS, 60, index);
