import { open } from 'node:fs/promises';

/** Recorders that cannot seek back write one of these in place of a length. */
const UNKNOWN_LENGTH = 0x7fff0000;
const OGG_PAGE_BYTES = 65_307;

/** A transport stream is a run of equal packets. Camcorders put a 4-byte time before each. */
const TS_LAYOUTS = [
  { bytes: 188, syncAt: 0 },
  { bytes: 192, syncAt: 4 },
  { bytes: 204, syncAt: 0 },
];
const ADTS_FRAME_BYTES = 8192;

/** Whether bare AAC ends with a tag, or with a frame whose header gives just the length that is left. */
function endsWithWholeFrame(tail: Buffer): boolean {
  const isLastFrame = (at: number) =>
    at + 7 <= tail.length &&
    (tail.readUInt16BE(at) & 0xfff6) === 0xfff0 &&
    at + ((tail.readUInt32BE(at + 2) >> 5) & 0x1fff) === tail.length;
  return /^TAG|APETAGEX/.test(tail.subarray(-128).toString('latin1')) || tail.some((_, at) => isLastFrame(at));
}

/** Whether a file is shorter than its own structure says, for the formats in which ffprobe lets that pass. */
export async function endsEarly(path: string, size: number, extension: string): Promise<boolean> {
  const file = await open(path);
  const read = async (position: number, length = 16) =>
    (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
  const last = (length: number) => read(Math.max(0, size - length), Math.min(size, length));
  try {
    if (extension === 'aac') return !endsWithWholeFrame(await last(ADTS_FRAME_BYTES));
    // The last block's end, then the trailer. Some writers pad the file after it.
    if (extension === 'gif') return !(await last(256)).includes('\0;');
    const head = await read(0, 1024);
    const packets = TS_LAYOUTS.find(({ bytes, syncAt }) =>
      [0, 1, 2, 3].every((n) => head[syncAt + n * bytes] === 0x47),
    );
    if (packets) return size % packets.bytes !== 0;
    const [magic, box] = [head.toString('latin1', 0, 4), head.toString('latin1', 4, 8)];
    if (magic === 'RIFF' || magic === 'FORM') {
      // The length should leave out this 8-byte header; some writers count it.
      const length = magic === 'RIFF' ? head.readUInt32LE(4) : head.readUInt32BE(4);
      return length < UNKNOWN_LENGTH && length > size;
    }
    if (magic === 'OggS') {
      // A page is a 27-byte header, a table of segment lengths, and those segments.
      const tail = await last(OGG_PAGE_BYTES);
      const page = tail.subarray(tail.lastIndexOf('OggS\0'));
      const table = page.subarray(27, 27 + (page[26] ?? 0));
      return table.reduce((sum, length) => sum + length, 27 + (page[26] ?? 0)) > page.length;
    }
    if (['\0\x01\0\0', 'OTTO'].includes(magic)) {
      // A font lists its tables, each with a tag, a checksum, an offset and a length.
      const tables = await read(12, head.readUInt16BE(4) * 16);
      const endOf = (table: number) => tables.readUInt32BE(table * 16 + 8) + tables.readUInt32BE(table * 16 + 12);
      return Array.from({ length: tables.length / 16 }, (_, table) => endOf(table)).some((end) => end > size);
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
