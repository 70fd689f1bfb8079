import type { TextItem, TextStyle } from '../timeline/timeline.ts';
import { assAlpha, assColour, assLine, assNumber, type TextMatrix } from './ass.ts';
import type { Size } from './input.ts';
import { layoutText } from './text-layout.ts';
import type { FontWeights } from './typefaces.ts';

type Design = NonNullable<TextStyle['design']>;
type Panel = NonNullable<Design['panel']>;

export interface TextTransform {
  opacity: number;
  scale: number;
  x: number;
  y: number;
}

/** In pixels. `x` and `y` are its centre. */
interface Box extends Size {
  x: number;
  y: number;
}

/** What text needs to know of the canvas. `margins` are the fractions of its height to keep clear. */
export interface TextCanvas extends Size {
  margins: { top: number; bottom: number };
  matrix: TextMatrix;
  fonts: FontWeights;
  /** A right-to-left mark to start each line with, or empty. */
  direction: string;
}

const SIDES = { left: -1, centre: 0, right: 1 };
const SIDE_MARGIN = 0.06;
const EDGE_WIDTH = 0.009;
/** How far a Bézier's control points lie from the corner to draw a quarter circle, as a fraction of the radius. */
const ARC = 0.4477;

function withPadding({ width, height }: Size, panel: Panel | undefined, unit: number): Size {
  if (!panel) return { width, height };
  const padding = panel.padding * unit;
  const across = Math.max(width, height) + 2 * padding;
  if (panel.shape === 'circle') return { width: across, height: across };
  return { width: width + padding * (panel.shape === 'pill' ? 5 : 3.4), height: height + 2 * padding };
}

/** Each line of the item's text takes a row of the design. Lines past the last row share it. */
function layOut({ text, style }: TextItem, design: Design, canvas: TextCanvas) {
  const unit = Math.min(canvas.width, canvas.height) * (style.size ?? 1);
  const maxWidth =
    canvas.width * (1 - 2 * SIDE_MARGIN) - withPadding({ width: 0, height: 0 }, design.panel, unit).width;
  const texts = text.trim().split('\n');
  const used = design.rows.slice(0, texts.length);
  let height = 0;
  const rows = used.map((row, index) => {
    const fonts = row.bold ? canvas.fonts.bold : canvas.fonts.regular;
    const layout = layoutText(texts.slice(index, index === used.length - 1 ? undefined : index + 1).join('\n'), {
      width: Math.max(canvas.width / 4, maxWidth - withPadding({ width: 0, height: 0 }, row.panel, unit).width),
      height: Math.min(canvas.height * 0.5, row.size * unit * 3.2),
      size: row.size * unit,
      fonts,
    });
    const outer = withPadding({ width: layout.width, height: layout.lines.length * layout.pitch }, row.panel, unit);
    height += (index ? row.gap * unit : 0) + outer.height;
    return { row, fonts, layout, outer, middle: height - outer.height / 2 };
  });
  const inner = { width: Math.max(...rows.map(({ outer }) => outer.width)), height };
  const outer = withPadding(inner, design.panel, unit);
  const centreYs = {
    top: canvas.height * (canvas.margins.top + 0.02) + outer.height / 2,
    centre: canvas.height / 2,
    bottom: canvas.height * (0.98 - canvas.margins.bottom) - outer.height / 2,
  };
  const x = canvas.width / 2 + SIDES[design.align] * (canvas.width * (0.5 - SIDE_MARGIN) - outer.width / 2);
  return { unit, rows, inner, whole: { ...outer, x, y: centreYs[style.position] } };
}

/** A drawing whose top left corner is its origin. */
export function roundedPath({ width: w, height: h }: Size, radius: number): string {
  const r = Math.min(radius, w / 2, h / 2);
  const k = r * ARC;
  const points = (...values: number[]) => values.map(assNumber).join(' ');
  return [
    `m ${points(r, 0)} l ${points(w - r, 0)} b ${points(w - k, 0, w, k, w, r)}`,
    `l ${points(w, h - r)} b ${points(w, h - k, w - k, h, w - r, h)}`,
    `l ${points(r, h)} b ${points(k, h, 0, h - k, 0, h - r)}`,
    `l ${points(0, r)} b ${points(0, k, k, 0, r, 0)}`,
  ].join(' ');
}

/** `draw` gives an overlay's ASS events, bottom first. `coverage` is the fraction of the canvas that it hides. */
export function drawnOverlay(item: TextItem, given: Design, canvas: TextCanvas) {
  // Right-to-left text mirrors a left-aligned design.
  const design = canvas.direction && given.align === 'left' ? { ...given, align: 'right' as const } : given;
  const { unit, rows, inner, whole } = layOut(item, design, canvas);
  const { backdrop, align } = design;
  const { colour: ownColour, background: ownBackground } = item.style;
  const tint = (colour: string) => assColour(colour, canvas.matrix);

  function draw(transform: TextTransform): string[] {
    const { opacity, scale } = transform;
    const at = (x: number, y: number) =>
      `\\pos(${assNumber(whole.x + transform.x * canvas.width + x * scale)},${assNumber(whole.y + transform.y * canvas.height + y * scale)})`;
    const paint = (colour: string, strength: number) => `\\1c${tint(colour)}\\alpha${assAlpha(opacity * strength)}`;
    const shape = (box: Box, radius: number, tags: string) =>
      `{\\an7${at(box.x - box.width / 2, box.y - box.height / 2)}${tags}\\p1}${roundedPath({ width: box.width * scale, height: box.height * scale }, radius * scale)}`;

    function panelEvents(panel: Panel | undefined, box: Box, colour = panel?.colour ?? '', spare = 0): string[] {
      if (!panel) return [];
      // A pill of several lines keeps the corners of one, or its ends would crowd the text.
      const radius = { box: panel.radius * unit, pill: (box.height - spare) / 2, circle: box.height }[panel.shape];
      const edge = EDGE_WIDTH * unit;
      const shadow = `${paint('#000000', 0.3 * panel.opacity)}\\blur${assNumber(unit * 0.012)}`;
      const ring =
        panel.edge &&
        panel.shape !== 'box' &&
        `\\bord${assNumber(edge * scale)}\\3c${tint(panel.edge)}\\3a${assAlpha(opacity)}`;
      const inset = panel.padding * unit;
      const bar = {
        ...box,
        x: box.x + (SIDES[align] || -1) * (box.width / 2 - inset * 0.7),
        width: edge,
        height: box.height - 2 * inset,
      };
      return [
        shape({ ...box, y: box.y + unit * 0.006 }, radius, shadow),
        shape(box, radius, paint(colour, panel.opacity) + (ring || '')),
        ...(panel.edge && panel.shape === 'box' ? [shape(bar, edge, paint(panel.edge, 1))] : []),
      ];
    }

    const rowEvents = rows.flatMap(({ row, fonts, layout, outer, middle }, index) => {
      const box = { ...outer, x: (SIDES[align] * (inner.width - outer.width)) / 2, y: middle - inner.height / 2 };
      const side = row.panel ? 0 : SIDES[align];
      // Text that has nothing behind it needs a shadow to be read over any picture.
      const bare = !row.panel && !design.panel && !backdrop;
      const shadow = bare ? `\\bord${assNumber(layout.size * 0.05)}\\3c&H0&\\3a${assAlpha(opacity * 0.6)}\\blur1` : '';
      const look = `\\an${5 + side}\\fscx${assNumber(scale * 100)}\\fscy${assNumber(scale * 100)}${paint((index === 0 && ownColour) || row.colour, 1)}${shadow}`;
      const lines = layout.lines.map((line, place) => {
        const down = box.y + (place - (layout.lines.length - 1) / 2) * layout.pitch;
        const words = assLine(line && canvas.direction + line, layout.size, fonts);
        return `{${at(box.x + (side * box.width) / 2, down)}${look}}${words}`;
      });
      return [
        ...panelEvents(row.panel, box, index === 0 ? ownBackground : undefined, (lines.length - 1) * layout.pitch),
        ...lines,
      ];
    });
    return [
      ...backdropEvents(opacity),
      ...panelEvents(design.panel, { ...whole, x: 0, y: 0 }, ownBackground),
      ...rowEvents,
    ];
  }

  /** The backdrop fades with the item, but does not move with it. */
  function backdropEvents(opacity: number): string[] {
    if (!backdrop) return [];
    const { width, height } = canvas;
    const fill = (colour: string, strength: number, tags: string, path: string) =>
      `{\\an7${tags}\\1c${tint(colour)}\\alpha${assAlpha(opacity * strength)}\\p1}${path}`;
    const disc = (across: number, x: number, y: number, strength: number) =>
      fill(
        backdrop.glow ?? '',
        strength,
        `\\pos(${assNumber(x - across / 2)},${assNumber(y - across / 2)})`,
        roundedPath({ width: across, height: across }, across),
      );
    const shortSide = Math.min(width, height);
    const rings = [0.5, 0.85, 1.2].flatMap((size) => [
      disc(size * shortSide, width, 0, 0.07),
      disc(0.7 * size * shortSide, 0, height, 0.05),
    ]);
    return [
      fill(backdrop.colour, backdrop.opacity, '\\pos(0,0)', roundedPath(canvas, 0)),
      ...(backdrop.glow ? rings : []),
    ];
  }

  return { draw, coverage: backdrop ? 1 : (whole.width * whole.height) / (canvas.width * canvas.height) };
}
