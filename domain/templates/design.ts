import { sum } from 'd3-array';
import { clamp } from '../numbers.ts';
import type { Size } from '../render/input.ts';
import { layoutText } from '../render/text-layout.ts';
import type { FontStack } from '../render/typefaces.ts';
import type { TextStyle } from '../timeline/timeline.ts';
import { TEMPLATE_LIMITS } from './limits.ts';

export type Design = NonNullable<TextStyle['design']>;
type Panel = NonNullable<Design['panel']>;

interface DesignedText {
  text: string;
  style: TextStyle;
  design: Design;
  /** To measure its lines in. */
  fonts: FontStack;
  /** Where it is in each frame. `x` and `y` are fractions of the canvas. */
  poses: { opacity: number; scale: number; x: number; y: number }[];
}

/** In CSS pixels. `margins` are the fractions of its height to keep clear. */
type Canvas = Size & { margins: { top: number; bottom: number } };

const FLEX = { left: 'start', top: 'start', centre: 'center', right: 'end', bottom: 'end' };
const FAMILIES = { grotesque: 'Bricolage Grotesque', condensed: 'Anton', serif: 'DM Serif Display' };
const SIDE_MARGIN = 0.06;
const EDGE_WIDTH = 0.009;
const LINE_HEIGHT = 1.25;
/** The room for a row's text, in ems. Longer text shrinks. */
const ROW_HEIGHT = 3.2;
/** A panel's padding at each side, as a multiple of that above and below. */
const SIDE_PADDING = { box: 1.7, pill: 2.5, circle: 1 };
const SHADOW = '0 0 .03em #000, 0 .02em .08em #000c, 0 .04em .25em #000a';
/** For text that was given a background, in a design that has no place for one. */
const PLAIN_PANEL: Omit<Panel, 'colour'> = { shape: 'box', opacity: 1, padding: 0.03, radius: 0.016 };

const px = (length: number) => `${Number(length.toFixed(2))}px`;
const withOpacity = (colour: string, opacity: number) =>
  `${colour}${Math.round(opacity * 255)
    .toString(16)
    .padStart(2, '0')}`;

function panelCss(selector: string, panel: Panel, { unit, em, align }: { unit: number; em: number; align: string }) {
  const { shape, colour, opacity, edge } = panel;
  const [padding, edgeWidth] = [panel.padding * unit, EDGE_WIDTH * unit];
  const oneLine = em * LINE_HEIGHT + 2 * padding;
  const outline = {
    box: `border-radius: ${px(panel.radius * unit)}`,
    // A pill of several lines keeps the corners of one, or its ends would crowd the text.
    pill: `border-radius: ${px(oneLine / 2)}`,
    circle: `border-radius: 50%; min-width: ${px(oneLine)}; aspect-ratio: 1; align-items: center`,
  }[shape];
  const ring = edge && shape !== 'box' ? `0 0 0 ${px(edgeWidth)} ${edge}, ` : '';
  const shadow = `0 ${px(unit * 0.006)} ${px(unit * 0.02)} ${withOpacity('#000000', 0.3 * opacity)}`;
  const bar = `${selector}::before { content: ""; position: absolute; top: ${px(padding)}; bottom: ${px(padding)};
    ${align === 'right' ? 'right' : 'left'}: ${px(padding * 0.7 - edgeWidth / 2)}; width: ${px(edgeWidth)};
    border-radius: ${px(edgeWidth)}; background: ${edge} }`;
  return `${selector} { padding: ${px(padding)} ${px(padding * SIDE_PADDING[shape])}; ${outline};
    background: ${withOpacity(colour, opacity)}; box-shadow: ${ring}${shadow} }
    ${edge && shape === 'box' ? bar : ''}`;
}

/** A colour over the whole picture, with rings of its glow in two corners. */
function backdropOf({ colour, opacity, glow }: NonNullable<Design['backdrop']>): string {
  const disc = (across: number, corner: string, strength: number) =>
    `<div style="position: absolute; ${corner}; width: ${across}vmin; height: ${across}vmin; margin: ${-across / 2}vmin;
      border-radius: 50%; background: ${withOpacity(glow ?? colour, strength)}"></div>`;
  const rings = [50, 85, 120].map(
    (across) => disc(across, 'top: 0; right: 0', 0.07) + disc(0.7 * across, 'bottom: 0; left: 0', 0.05),
  );
  return `<aside style="position: absolute; inset: 0; background: ${withOpacity(colour, opacity)}">${glow ? rings.join('') : ''}</aside>`;
}

/** Gives an element its declarations in each frame. */
function posedCss(tag: string, frames: string[]): string {
  if (new Set(frames).size === 1) return `${tag} { ${frames[0]} }`;
  const steps = [...frames, frames.at(-1)].map(
    (frame, index) => `${((100 * index) / frames.length).toFixed(4)}% { ${frame} }`,
  );
  return `${tag} { animation: ${tag} var(--duration) linear both } @keyframes ${tag} { ${steps.join(' ')} }`;
}

/** A design as a template. Each line of the text fills a row's slot, and lines past the last row share it. */
export function designTemplate(
  { text, style, design, fonts, poses }: DesignedText,
  { width, height, margins }: Canvas,
) {
  const unit = Math.min(width, height) * (style.size ?? 1);
  const lines = text.trim().split('\n');
  const rows = design.rows.slice(0, lines.length);
  const { align, backdrop } = design;
  const { background } = style;
  const recoloured = (panel?: Panel) => panel && { ...panel, colour: background ?? panel.colour };
  const plain = background && !rows[0]?.panel ? { ...PLAIN_PANEL, colour: background } : undefined;
  const panel = recoloured(design.panel) ?? plain;

  // CSS cannot narrow a panel to the lines that it has wrapped, and breaks Chinese inside words. So they are broken here.
  const sides = (each?: Panel) => (each ? 2 * each.padding * unit * SIDE_PADDING[each.shape] : 0);
  const laidOut = rows.map((row, index) => ({
    row,
    ...layoutText(lines.slice(index, index === rows.length - 1 ? undefined : index + 1).join('\n'), {
      width: Math.max(width / 4, width * (1 - 2 * SIDE_MARGIN) - sides(panel) - sides(row.panel)),
      height: Math.min(height / 2, row.size * unit * ROW_HEIGHT),
      size: row.size * unit,
      fonts,
    }),
  }));

  const rowsCss = laidOut.map(({ row, size: em, pitch }, index) => {
    const [selector, isFirst] = [`#row${index}`, index === 0];
    const rowPanel = isFirst ? recoloured(row.panel) : row.panel;
    // Text that has nothing behind it needs a shadow to be read over any picture.
    const bare = !rowPanel && !panel && !backdrop;
    return `${selector} { margin-top: ${px(isFirst ? 0 : row.gap * unit)} }
      ${selector} p { font-size: ${px(em)}; line-height: ${(pitch / em).toFixed(2)};
        color: ${(isFirst && style.colour) || row.colour}; font-weight: ${row.bold ? 700 : 400};
        font-family: var(--brand-font, ${row.typeface ? `"${FAMILIES[row.typeface]}"` : 'sans-serif'});
        ${rowPanel ? 'text-align: center;' : ''}
        ${bare ? `text-shadow: ${SHADOW}` : ''} }
      ${row.typeface ? `${selector} p:not([data-script]) { line-height: 1.08 }` : ''}
      ${rowPanel ? panelCss(selector, rowPanel, { unit, em, align }) : ''}`;
  });
  // Errs on the large side, so that no zoom passes the engine's limit on a box.
  const extent = sum(
    laidOut,
    ({ row, lines, pitch, width }) => lines.length * pitch + width + row.gap * unit + sides(row.panel),
  );
  const maxScale = TEMPLATE_LIMITS.boxPixels / (1.2 * (extent + sides(panel)));
  const fades = poses.map(({ opacity }) => `opacity: ${opacity.toFixed(3)}`);
  const moves = poses.map(
    ({ x, y, scale }, index) =>
      `${fades[index]}; transform: translate(${px(x * width)}, ${px(y * height)}) scale(${clamp(scale, 0, maxScale).toFixed(4)})`,
  );
  const html = `<style>
    * { box-sizing: border-box; margin: 0 }
    body { position: relative; display: flex; flex-direction: column; overflow: hidden; font-synthesis: none;
      justify-content: ${FLEX[style.position]}; align-items: ${FLEX[align]};
      padding: ${px(height * (margins.top + 0.02))} ${px(width * SIDE_MARGIN)} ${px(height * (margins.bottom + 0.02))};
      ${style.position === 'centre' ? 'padding-block: 0' : ''} }
    main, section { position: relative; display: flex; flex: none; flex-direction: column; justify-content: center;
      max-width: 100%; align-items: ${FLEX[align]} }
    p { max-width: 100%; text-align: ${align === 'centre' ? 'center' : align}; white-space: nowrap }
    ${panel ? panelCss('main', panel, { unit, em: (rows[0]?.size ?? 0) * unit, align }) : ''}
    ${rowsCss.join('\n')}
    ${posedCss('main', moves)}
    ${backdrop ? posedCss('aside', fades) : ''}
  </style>
  ${backdrop ? backdropOf(backdrop) : ''}
  <main>${rows.map((_, index) => `<section id="row${index}" data-if="row${index}"><p>{{row${index}}}</p></section>`).join('')}</main>`;
  return { html, values: Object.fromEntries(laidOut.map((each, index) => [`row${index}`, each.lines.join('\n')])) };
}
