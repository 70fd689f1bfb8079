// Moves the times in a recorded home, so that it is as fresh on the day that it is loaded as when it was written.
import sqlite from 'node-sqlite3-wasm';

const DAY_SECONDS = 86_400;
/** Temporal's furthest timers are days ahead. Anything outside this span is not a time of the recording. */
const [BEFORE_SECONDS, AFTER_SECONDS] = [2 * DAY_SECONDS, 60 * DAY_SECONDS];

/** Each change keeps the length of what it changes, so it is safe inside a protobuf message. */
export function timeShift(recordedAt: Date, bySeconds: number) {
  const recorded = Math.floor(recordedAt.getTime() / 1000);
  const shift = (seconds: number) =>
    seconds > recorded - BEFORE_SECONDS && seconds < recorded + AFTER_SECONDS ? seconds + bySeconds : seconds;

  /** Times in UTC, as ISO 8601 or as SQL writes them. */
  const text = (value: string) =>
    value.replace(/(\d{4}-\d\d-\d\d)([T ])(\d\d:\d\d:\d\d)/g, (_, day, separator, time) => {
      const shifted = new Date(shift(Date.parse(`${day}T${time}Z`) / 1000) * 1000);
      return shifted.toISOString().slice(0, 19).replace('T', separator);
    });

  /** A google.protobuf.Timestamp opens with the tag 0x08 and its seconds, a varint of five bytes. */
  function timestamps(bytes: Buffer): Buffer {
    for (let tag = bytes.indexOf(8); tag >= 0 && tag + 5 < bytes.length; tag = bytes.indexOf(8, tag + 1)) {
      const varint = bytes.subarray(tag + 1, tag + 6);
      if (!varint.every((byte, index) => byte >= 128 === index < 4)) continue;
      const seconds = shift(varint.reduceRight((sum, byte) => sum * 128 + (byte % 128), 0));
      varint.set(varint.map((_, index) => (Math.floor(seconds / 128 ** index) % 128) + (index < 4 ? 128 : 0)));
    }
    return bytes;
  }

  /** In JSON, a local activity's marker counts seconds, and a schedule's firing milliseconds. */
  const counts = (value: string) => value.replace(/(?<="(?:seconds|at)":)\d{10}/g, (seconds) => `${shift(+seconds)}`);

  return {
    text,
    /** For text and blobs alike, each byte being one character. */
    bytes: (value: string) => timestamps(Buffer.from(counts(text(value)), 'latin1')).toString('latin1'),
  };
}

/** Passes every text and blob in Temporal's database through `change`, which must keep a blob's length. */
export function rewriteTemporal(file: string, change: (value: string) => string): void {
  const db = new sqlite.Database(file);
  // Without shared memory, this driver reads a write-ahead log only under an exclusive lock.
  db.exec('pragma locking_mode = exclusive; pragma journal_mode = delete; begin');
  const tables = db.all("select name from pragma_table_list where schema = 'main' and type = 'table'");
  for (const { name: table } of tables.filter(({ name }) => !name.startsWith('sqlite_'))) {
    for (const { name: column } of db.all('select name from pragma_table_info(?)', table)) {
      const cells = db.all(`
        select rowid as row, cast("${column}" as blob) as bytes, typeof("${column}") as type
        from "${table}" where typeof("${column}") in ('text', 'blob')`);
      for (const { row, bytes, type } of cells) {
        const before = Buffer.from(bytes).toString('latin1');
        const after = change(before);
        if (after === before) continue;
        const update = `update "${table}" set "${column}" = cast(? as ${type}) where rowid = ?`;
        db.run(update, [Buffer.from(after, 'latin1'), row]);
      }
    }
  }
  db.exec('commit');
  db.close();
}
