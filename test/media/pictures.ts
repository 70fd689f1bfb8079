import { writeFile } from 'node:fs/promises';
import sharp from 'sharp';

export const GREEN = [40, 180, 60];

/** 64 by 32, in a colour, with a blue square at its top left. */
export const marked = (colour = GREEN) =>
  sharp(
    Buffer.from(
      Array.from({ length: 64 * 32 }, (_, at) => (at % 64 < 16 && at < 64 * 16 ? [0, 0, 255] : colour)).flat(),
    ),
    { raw: { width: 64, height: 32, channels: 3 } },
  );

/** The same picture as an iPhone saves one: in HEVC, on its side and in Display P3. sharp has no encoder for it. */
export const HEIC = Buffer.from(
  'AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAA6JtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAAA5waXRtAAAAAAACAAAAEGlkYXQAAAAAACAAQAAAADhpbG9jAQAAAERAAAIAAQAAAAAAAAPGAAEAAAAAAAAAZgACAAEAAAAAAAAAAQAAAAAAAAAIAAAAOGlpbmYAAAAAAAIAAAAVaW5mZQIAAAEAAQAAaHZjMQAAAAAVaW5mZQIAAAAAAgAAZ3JpZAAAAALNaXBycAAAAqhpcGNvAAAAc2h2Y0MBA3AAAAAAAAAAAAAe8AD8/fj4AAAPAyAAAQAYQAEMAf//A3AAAAMAkAAAAwAAAwAeugJAIQABACdCAQEDcAAAAwCQAAADAAADAB6gIIEFlurkprmwIAAAAwAgAAADACEiAAEABkQBwXPAiQAAABRpc3BlAAAAAAAAAEAAAABAAAAAFGlzcGUAAAAAAAAAIAAAAEAAAAAQcGl4aQAAAAADCAgIAAAB7GNvbHJwcm9mAAAB4GxjbXMEIAAAbW50clJHQiBYWVogB+IAAwAUAAkADgAdYWNzcE1TRlQAAAAAc2F3c2N0cmwAAAAAAAAAAAAAAAAAAPbWAAEAAAAA0y1oYW5kguKocouKP/clPrmS7iTWrgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAKZGVzYwAAAPwAAAAkY3BydAAAASAAAAAid3RwdAAAAUQAAAAUY2hhZAAAAVgAAAAsclhZWgAAAYQAAAAUZ1hZWgAAAZgAAAAUYlhZWgAAAawAAAAUclRSQwAAAcAAAAAgZ1RSQwAAAcAAAAAgYlRSQwAAAcAAAAAgbWx1YwAAAAAAAAABAAAADGVuVVMAAAAIAAAAHABzAFAAMwBDbWx1YwAAAAAAAAABAAAADGVuVVMAAAAGAAAAHABDAEMAMAAAWFlaIAAAAAAAAPbWAAEAAAAA0y1zZjMyAAAAAAABDEIAAAXe///zJQAAB5MAAP2Q///7of///k4AAAOaAADAFFhZWiAAAAAAAACD3wAAPb8AAAAAWFlaIAAAAAAAAEq/AACxNwAACrVYWVogAAAAAAAAKDgAABEKAADIeHBhcmEAAAAAAAMAAAACZmkAAPKnAAANWQAAE9AAAApbAAAACWlyb3QDAAAAHWlwbWEAAAAAAAAAAgABA4ECBQACBAOEBYYAAAAaaXJlZgAAAAAAAAAOZGltZwACAAEAAQAAAG5tZGF0AAAAYigBrwY4iS55b9YE///5tf//+muTM47iEVjSyaC3/ghZ77+8VW39AjKU0YrcYebfKeU0wRVs6LfqC0XH5cAGoEunrBa7xuWLgFng8BvCakN3Q9LEhUXJhlBPT6ixnNe/Tx+A',
  'base64',
);

export const svg = (attributes, body) => `<svg xmlns="http://www.w3.org/2000/svg" ${attributes}>${body}</svg>`;

/** A square that is red on its left half and clear on its right, then clear on its left and green on its right. */
export async function writeSticker(path, options) {
  const frame = (isFirst) =>
    Array.from({ length: 32 * 32 }, (_, at) =>
      at % 32 < 16 !== isFirst ? [0, 0, 0, 0] : isFirst ? [255, 0, 0, 255] : [0, 255, 0, 255],
    );
  const raw = { width: 32, height: 64, channels: 4, pageHeight: 32 } as const;
  const frames = sharp(Buffer.from([...frame(true), ...frame(false)].flat()), { raw });
  await writeFile(
    path,
    await (path.endsWith('.gif') ? frames.gif(options) : frames.webp({ ...options, lossless: true })).toBuffer(),
  );
  return path;
}
