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
// colour blindness, of those that show on white and have a contrast of 3:1 in the dark theme.
const MODEL_COLOURS =
  "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #9933ff #99bb66 #9977ff #aa5533 #ddaaaa #ee3366";
const OTHER_COLOURS =
  "#aa4499 #44aa99 #999933 #9922ff #aabbee #cc77ff #886644 #ffaa22 #ccaa77 #7755dd #ff4488 #557766";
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
    colour: colours.split(" ")[place] ?? `hsl(${hue}, ${place % 2 ? 25 : 45}%, 58%)`,
    shape: SHAPES[place % SHAPES.length] as SymbolType,
  };
}

export const modelLook = (index: number): Look => nth(MODEL_COLOURS, 0, index);
export const otherLook = (index: number): Look => nth(OTHER_COLOURS, 60, index);
