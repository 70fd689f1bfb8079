import { paletteFor } from '../../../domain/films/palette.ts';
import type { Order } from '../../../domain/purchases/order.ts';
import type { Size } from '../../../domain/render/input.ts';
import { runsOf } from '../../../domain/render/typefaces.ts';
import type { Graphic, SlotMedia } from '../../../domain/templates/graphic.ts';
import { builtInFonts } from '../../files/fonts.ts';
import { illustration, scenery } from './artwork.ts';
import { iconsFor } from './icons.ts';

/** Past this, a prompt is cut short on its card, so that the rest stays large enough to read. */
const MAX_CHARACTERS = 220;

const GROUND = `
  * { box-sizing: border-box; margin: 0 }
  body { position: relative; overflow: hidden; background: linear-gradient(160deg, var(--mid), var(--deep)); color: #fff;
    font-family: "Bricolage Grotesque"; font-weight: 800; font-synthesis: none }
  svg { display: block; width: 100%; height: 100%; object-fit: contain }
  .scenery, figure, main { position: absolute }
  main { display: flex; flex-direction: column; align-items: center; gap: 2vmin; text-align: center }
  main > * { flex: none; max-width: 100% }
  h1 { line-height: 1.1; letter-spacing: -.015em; text-wrap: balance }
  h1[data-script] { line-height: 1.3; letter-spacing: 0 }
  hr { width: 8vmin; height: .6vmin; border: 0; background: var(--accent) }`;

/** The margins leave room for a camera move, a logo above and captions below. */
const CARD = `
  figure { inset: 10% 15% 54%; display: flex; flex-wrap: wrap; align-content: center; justify-content: center }
  main { inset: 49% 12% 26% }
  p { color: var(--accent); font-size: 2.9vmin; letter-spacing: .1em; text-transform: uppercase }
  h1 { font-size: 7.4vmin }
  figure div { display: flex; align-items: center; justify-content: center; padding: 1vmin }
  img { width: 100%; height: 100%; object-fit: contain }
  @media (max-aspect-ratio: 7/10) {
    figure { inset: 14% 15% 56% }
    main { inset: 48% 12% 30% }
  }
  @media (min-aspect-ratio: 13/10) {
    figure { inset: 16% 11.5% 28% 55.5% }
    main { inset: 18% 48% 30% 11%; align-items: flex-start; justify-content: center; text-align: left }
    .flipped figure { left: 11.5%; right: 55.5% }
    .flipped main { left: 48%; right: 11% }
  }`;

/** Under three lines of on-screen text. */
const LOWERED = `
  figure { top: 31%; bottom: 48% }
  main { top: 54%; bottom: 22% }
  @media (max-aspect-ratio: 7/10) {
    figure { top: 28%; bottom: 52% }
    main { top: 51%; bottom: 29% }
  }
  @media (min-aspect-ratio: 13/10) {
    figure, main { top: 27%; bottom: 23% }
  }`;

/** It leaves its middle clear for a title. */
const BACKDROP =
  'figure { --side: min(27vh, 42vw); left: 0; right: 0; top: calc(36vh - var(--side)); height: var(--side) }';

const TITLE = `
  body { --beat: min(.7s, var(--duration) * .3); --glide: cubic-bezier(.16, 1, .3, 1) }
  main { inset: 20% 11% 26%; justify-content: center; gap: 4vmin;
    animation: leave calc(var(--beat) / 2) calc(var(--duration) - var(--beat) / 2) forwards }
  h1 { font-size: 12vmin; animation: rise calc(var(--beat) * 1.5) var(--glide) both }
  hr { width: 26vmin; height: .8vmin; animation: grow var(--duration) cubic-bezier(.1, .7, .5, .9) both }
  @keyframes rise { from { opacity: 0; transform: translateY(6vmin) } }
  @keyframes grow { from { transform: scaleX(0) } }
  @keyframes leave { to { opacity: 0 } }`;

export const canvasOf = ({ width = 1280, height = 720 }: Order): Size => ({ width, height });

/** A stand-in is still worth having if no font has one of its characters. */
function drawable(prompt: string): string {
  const characters = [...prompt.replace(/\s+/g, ' ').trim()];
  const text = characters.slice(0, MAX_CHARACTERS).join('') + (characters.length > MAX_CHARACTERS ? '…' : '');
  const fonts = builtInFonts('regular');
  return runsOf(text, fonts)
    .map((run) => (run.face === fonts.fallback ? '\uFFFD' : run.text))
    .join('');
}

function lookOf({ prompt, hints = {} }: Order) {
  const theme = String(hints.theme ?? prompt);
  const colours = String(hints.colours ?? '').match(/#[0-9a-f]{6}/gi) ?? [];
  const variant = Number(hints.variant ?? 0);
  return { theme, variant, palette: paletteFor(theme, colours) };
}

/** Markup over the order's own sky and scenery. */
function graphicFor(order: Order, css: string, markup: string): Graphic {
  const canvas = canvasOf(order);
  const { variant, palette } = lookOf(order);
  const colours = Object.entries(palette).map(([name, colour]) => `--${name}: ${colour}`);
  const html = `<style>${GROUND}${css}</style>
    <body class="${variant % 2 ? 'flipped' : ''}" style="${colours.join('; ')}">${scenery(canvas, palette, variant)}${markup}`;
  const values = { prompt: drawable(order.prompt), label: drawable(String(order.hints?.label ?? 'Draft')) };
  return { ...canvas, html, values, media: {}, seconds: 1, transparent: false };
}

/** A storyboard card: the prompt beside a picture of what it names, or beside the photos that came with it. */
export function cardFor(order: Order, photos: SlotMedia[]): Graphic {
  const { theme, palette } = lookOf(order);
  const named = iconsFor(order.prompt);
  const icons = named.length ? named : [...iconsFor(theme).slice(0, 1), 'film-slate'].slice(0, 1);
  if (order.hints?.layout === 'backdrop')
    return graphicFor(order, BACKDROP, `<figure>${illustration(icons.slice(0, 1), palette)}</figure>`);

  const columns = Math.ceil(Math.sqrt(photos.length));
  const cell = `width: ${Math.floor(100 / columns)}%; height: ${Math.floor(100 / Math.ceil(photos.length / columns))}%`;
  const prints = photos.map((_, index) => `<div style="${cell}"><img src="{{photo${index}}}"></div>`);
  const markup = `<figure>${prints.join('') || illustration(icons, palette)}</figure>
    <main><p data-if="label">{{label}}</p><hr><h1 data-if="prompt">{{prompt}}</h1></main>`;
  const media = Object.fromEntries(photos.map((photo, index) => [`photo${index}`, photo]));
  return { ...graphicFor(order, order.hints?.layout === 'lowered' ? CARD + LOWERED : CARD, markup), media };
}

/** A title that rises into place over a growing rule, and fades at the end. */
export const titleFor = (order: Order, seconds: number): Graphic => ({
  ...graphicFor(order, TITLE, '<main><h1 data-if="prompt">{{prompt}}</h1><hr></main>'),
  seconds,
});
