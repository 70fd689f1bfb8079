import { open } from 'node:fs/promises';

/** Recorders that cannot seek back write one of these in place of a length. */
const UNKNOWN_LENGTH = 0x7fff0000;

/** Whether a file is shorter than its own headers say, for the formats in which ffprobe lets that pass. */
export async function endsEarly(path: string, size: number): Promise<boolean> {
  const file = await open(path);
  const read = async (position: number, length = 16) =>
    (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
  try {
    const head = await read(0);
    const [magic, box] = [head.toString('latin1', 0, 4), head.toString('latin1', 4, 8)];
    if (magic === 'RIFF' || magic === 'FORM') {
      // The length should leave out this 8-byte header; some writers count it.
      const length = magic === 'RIFF' ? head.readUInt32LE(4) : head.readUInt32BE(4);
      return length < UNKNOWN_LENGTH && length > size;
    }
    if (box !== 'ftyp') return false;
    for (let position = 0; position + 8 <= size; ) {
      const header = await read(position);
      const length = header.readUInt32BE(0) === 1 ? Number(header.readBigUInt64BE(8)) : header.readUInt32BE(0);
      if (length < 8) return false;
      position += length;
      // Phones append trailers that are no boxes at all, so only the boxes that matter count.
      if (position > size) return ['mdat', 'moov', 'moof'].includes(header.toString('latin1', 4, 8));
    }
    return false;
  } finally {
    await file.close();
  }
}
