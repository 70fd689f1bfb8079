import { clamp } from '../numbers.ts';
import { lumaOf, rgbOf } from './colour.ts';
import { DEFAULT_FAMILY, type FontStack, runsOf } from './typefaces.ts';

export interface AssEvent {
  /** In seconds. */
  start: number;
  end: number;
  /** Override tags and escaped text. */
  text: string;
  layer?: number;
  /** Drawn on a box of the shadow's colour, padded by the shadow's depth. */
  boxed?: boolean;
}

/** The matrix with which a build of ffmpeg turns subtitle colours into video. Before version 7 it is always 601. */
export type TextMatrix = 'bt709' | 'bt601';

/** Keeps a user's text from being read as tags. A word joiner after a backslash stops it starting an escape. */
const escapeAss = (text: string): string =>
  text
    .replaceAll('\\', '\\\u2060')
    .replace(/[{}]/g, '\\$&')
    .replace(/\r\n|[\r\n]/g, '\\N');

export const assNumber = (value: number): string => String(Number(value.toFixed(2)));
const hexByte = (value: number) => clamp(Math.round(value), 0, 255).toString(16).padStart(2, '0');

export const assAlpha = (opacity: number): string => `&H${hexByte(255 * (1 - opacity))}&`;

/** `#rrggbb` as a tag's colour, chosen so that it comes out right in BT.709 video. */
export function assColour(colour: string, matrix: TextMatrix = 'bt709'): string {
  let [red, green, blue] = rgbOf(colour);
  if (matrix === 'bt601') {
    const luma = lumaOf([red, green, blue]);
    const [cb, cr] = [(blue - luma) / 1.8556, (red - luma) / 1.5748];
    [red, green, blue] = [luma + 1.402 * cr, luma - 0.3441 * cb - 0.7141 * cr, luma + 1.772 * cb];
  }
  return `&H${[blue, green, red].map(hexByte).join('')}&`;
}

/** Escapes a line of user text and tags each script with its font. `size` is the em size in pixels. */
export function assLine(line: string, size: number, fonts: FontStack): string {
  return runsOf(line, fonts)
    .map(({ text, face }) => {
      const family = face.family.replace(/[\\{}\r\n]/g, '');
      return `{\\fn${family}\\b${face.bold ? 1 : 0}\\fs${assNumber(size * face.lineHeight)}}${escapeAss(text)}`;
    })
    .join('');
}

function timestamp(seconds: number): string {
  const hundredths = Math.round(seconds * 100);
  const two = (value: number) => String(Math.floor(value)).padStart(2, '0');
  return `${Math.floor(hundredths / 360_000)}:${two((hundredths / 6000) % 60)}:${two((hundredths / 100) % 60)}.${two(hundredths % 100)}`;
}

/** An ASS file in canvas pixels. By default text is white, bold, centred on `\pos` and never wrapped. */
export function assScript(canvas: { width: number; height: number }, events: AssEvent[]): string {
  // An encoding of -1 has libass lay out right-to-left text across changes of font.
  const style = (name: string, border: number) => `Style: ${name},${DEFAULT_FAMILY},48,&HFFFFFF,-1,${border},0,0,5,-1`;
  return [
    '[Script Info]',
    'ScriptType: v4.00+',
    `PlayResX: ${canvas.width}`,
    `PlayResY: ${canvas.height}`,
    'WrapStyle: 2',
    'ScaledBorderAndShadow: yes',
    'Kerning: yes',
    'YCbCr Matrix: None',
    '[V4+ Styles]',
    'Format: Name,Fontname,Fontsize,PrimaryColour,Bold,BorderStyle,Outline,Shadow,Alignment,Encoding,ScaleX,ScaleY',
    `${style('Default', 1)},100,100`,
    `${style('Boxed', 4)},100,100`,
    '[Events]',
    'Format: Layer,Start,End,Style,Text',
    ...events.map(
      ({ layer = 0, start, end, boxed, text }) =>
        `Dialogue: ${layer},${timestamp(start)},${timestamp(end)},${boxed ? 'Boxed' : 'Default'},${text}`,
    ),
    '',
  ].join('\n');
}

/** How far a Bézier's control points lie from the corner to draw a quarter circle, as a fraction of the radius. */
const ARC = 0.4477;

/** A drawing whose top left corner is its origin. */
export function roundedPath({ width: w, height: h }: { width: number; height: number }, radius: number): string {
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
