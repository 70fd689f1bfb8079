import { readFile } from 'node:fs/promises';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import sharp, { type Sharp } from 'sharp';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import type { Size } from '../../domain/render/input.ts';
import { quoted } from '../../domain/words.ts';

/** Enough for a square to fill the height of an 8K canvas. */
const DRAWN_PIXELS = 4320 ** 2;
const POINTS_PER_INCH = 72;

/** From bytes, a drawing has no address of its own. librsvg then loads only what is inside it, as `data:`. */
const fromBytes = (svg: Buffer, density = POINTS_PER_INCH) =>
  sharp(svg, { density, limitInputPixels: false }).timeout({ seconds: LIMITS.svgSeconds });

const EMBEDDED_WEBP = /data:image\/(?:webp|avif);base64,([\w+/=\s]+)/g;

/** The drawing in the forms that librsvg reads: UTF-8, with no embedded WebP or AVIF, which it would leave blank. */
async function readSvg(path: string): Promise<Buffer> {
  const bytes = await readFile(path);
  const encoding = getBOMEncoding(bytes);
  const utf8 = encoding && new TextDecoder(encoding).decode(bytes).replace(/^<\?xml[^>]*>/, '');
  const parts = (utf8 ? Buffer.from(utf8) : bytes).toString('latin1').split(EMBEDDED_WEBP);
  const embedded = new Map<number, Sharp>();
  let pixels = 0;
  for (let at = 1; at < parts.length; at += 2) {
    const picture = sharp(Buffer.from(parts[at] as string, 'base64'), { limitInputPixels: DRAWN_PIXELS });
    const { width, height } = await picture.metadata();
    pixels += width * height;
    requireWithin(pixels, LIMITS.svgEmbeddedPixels, 'Pixels in its embedded pictures');
    embedded.set(at, picture.timeout({ seconds: LIMITS.svgSeconds }));
  }
  for (const [at, picture] of embedded)
    parts[at] = `data:image/png;base64,${(await picture.png().toBuffer()).toString('base64')}`;
  return Buffer.from(parts.join(''), 'latin1');
}

/** A drawing has no size in pixels, so it is given one that no canvas has to enlarge. */
async function drawnSize(svg: Buffer): Promise<Size> {
  const stated = await fromBytes(svg).metadata();
  // A small drawing's size is rounded to whole pixels, which would bend its shape.
  const finer = (POINTS_PER_INCH * 1000) / Math.max(stated.width, stated.height);
  const { width, height } = finer > POINTS_PER_INCH ? await fromBytes(svg, finer).metadata() : stated;
  const scale = Math.min(Math.sqrt(DRAWN_PIXELS / (width * height)), LIMITS.canvasPixels / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

/** It is drawn at whatever size it is resized to. */
export async function openSvg(path: string): Promise<Sharp> {
  const svg = await readSvg(path);
  return fromBytes(svg).resize({ ...(await drawnSize(svg)), fit: 'fill' });
}

const LINKED_PICTURE = /<(?:\w+:)?image\s[^<>]*?\bhref\s*=\s*["'](?!\s*data:|#)([^"']{1,80})/;
const OFFERS_ANOTHER = /<(?:\w+:)?switch[\s>]/;
/** Only with text in it: Figma writes an empty one for a blur. */
const HTML = /<foreignObject\b[^<>]*(?<!\/)>(?:\s*<(?!\/foreignObject)[^<>]*>){0,50}\s*[^<\s]/;

/** Resolves to a drawing's size. Throws why it cannot be drawn, or would come out with a part missing. */
export async function measureSvg(path: string): Promise<Size> {
  const svg = await readSvg(path);
  await fromBytes(svg).resize(64, 64, { fit: 'fill' }).raw().toBuffer();
  const source = svg.toString().replace(/<!--.*?(-->|$)/gs, '');
  const link = LINKED_PICTURE.exec(source)?.[1];
  if (link) throw new Error(`it links to ${quoted(link)}, which is never opened: embed that picture`);
  if (HTML.test(source) && !OFFERS_ANOTHER.test(source))
    throw new Error('its text is HTML, which only a browser draws: export it as PNG');
  return drawnSize(svg);
}
