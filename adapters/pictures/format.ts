import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { fileTypeFromFile } from 'file-type';

const PICTURES = ['png', 'apng', 'jpg', 'webp', 'gif', 'bmp', 'tif', 'avif', 'heic'];
const SVG_WITHIN_BYTES = 16_384;

/** Its first element is `svg`. A declaration, comments and a document type may come before it. */
const isSvg = (head: string) =>
  head.trimStart().startsWith('<') &&
  /<(?![?!])(?:\w+:)?(\w+)/.exec(head.replace(/<!--.*?(-->|$)/gs, ''))?.[1] === 'svg';

/** The extension that a file's content calls for, if it is a still or an animation. */
export async function pictureExtension(path: string): Promise<string | undefined> {
  const { ext = 'xml' } = (await fileTypeFromFile(path).catch(() => undefined)) ?? {};
  if (ext !== 'xml') return PICTURES.includes(ext) ? ext : undefined;
  const head = await buffer(createReadStream(path, { end: SVG_WITHIN_BYTES }));
  return isSvg(new TextDecoder(getBOMEncoding(head) ?? 'utf-8').decode(head)) ? 'svg' : undefined;
}
