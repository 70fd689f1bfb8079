import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { crc32, deflateSync } from 'node:zlib';
import sharp, { type Sharp } from 'sharp';

/** The signature and the IHDR chunk. */
const PNG_HEADER_BYTES = 33;
/** Display P3's number among the colour primaries of ITU-T H.273. */
const P3_PRIMARIES = 12;
const HEIF_HEADER_BYTES = 65_536;

/** Whether a HEIC or AVIF file names Display P3 by number, which sharp overlooks. */
export async function isDisplayP3(path: string): Promise<boolean> {
  const head = await buffer(createReadStream(path, { end: HEIF_HEADER_BYTES }));
  const box = head.indexOf('colrnclx');
  return box >= 0 && head[box + 9] === P3_PRIMARIES;
}

export async function p3Profile(): Promise<Buffer> {
  const dot = sharp({ create: { width: 1, height: 1, channels: 3, background: 'black' } });
  return (await sharp(await dot.withIccProfile('p3').png().toBuffer()).metadata()).icc as Buffer;
}

/** Says which profile some pixels are in. sharp takes that only from a file, so they pass through a PNG that has it. */
export async function withProfile(picture: Sharp, profile: Buffer): Promise<Sharp> {
  const png = await picture.png({ compressionLevel: 0 }).toBuffer();
  const body = Buffer.concat([Buffer.from('iCCPicc\0\0'), deflateSync(profile)]);
  const chunk = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
  chunk.writeUInt32BE(body.length - 4);
  chunk.writeUInt32BE(crc32(body), chunk.length - 4);
  const parts = [png.subarray(0, PNG_HEADER_BYTES), chunk, png.subarray(PNG_HEADER_BYTES)];
  return sharp(Buffer.concat(parts), { limitInputPixels: false });
}
