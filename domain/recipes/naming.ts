import { refuse } from '../errors.ts';
import type { Asset } from '../projects/asset.ts';
import { quoted } from '../words.ts';
import { slotKey } from './recipe.ts';

const PLACEHOLDER = /\{([^{}/]+)\}/g;
const SHAPE = '{shape}';
/** A name may have 255 bytes. This leaves room for the pattern's own text, a shape and a number. */
const CELL_BYTES_IN_A_NAME = 160;

/** Such as `ads/{id}-{shape}.mp4`, split where the rows begin to have a say. */
export interface OutPattern {
  /** A folder, or an s3:// URL. No file is ever written outside it. */
  root: string;
  names: string;
}

export const isBucketUrl = (out: string): boolean => /^s3:\/\//i.test(out);

/** Whether `--out` names files by their row, and is not just one file's path. */
export const isPattern = (out: string): boolean =>
  isBucketUrl(out) || out.endsWith('/') || out.search(PLACEHOLDER) >= 0;

/** Where a name is, as a path or an s3:// URL. */
export const addressIn = (root: string, name: string): string =>
  `${(isBucketUrl(root) ? root.replace(/\?.*/s, '') : root).replace(/\/$/, '')}/${name}`;

export const formatOf = (names: string): string => /\.(\w+)$/.exec(names)?.[1]?.toLowerCase() ?? '';

/** A folder alone stands for `{id}.mp4` in it. */
export function parsePattern(out: string): OutPattern {
  const [, path = out, query = ''] = (isBucketUrl(out) && /^([^?]*)(.*)$/s.exec(out)) || [];
  const isFolder = path.endsWith('/') || /^s3:\/\/[^/]*$/i.test(path);
  const hasColumn = path.search(PLACEHOLDER) >= 0;
  if (!hasColumn && !isFolder && formatOf(path))
    refuse(`${quoted(path)} would be one file for every row. Name a column in it, as in ads/{id}.mp4.`);
  const whole = isFolder || !hasColumn ? `${path.replace(/\/$/, '')}/{id}.mp4` : path;
  const split = whole.lastIndexOf('/', whole.search(PLACEHOLDER)) + 1;
  const names = whole.slice(split).replace(PLACEHOLDER, (_, column) => `{${slotKey(column)}}`);
  if (/[{}\\]|\p{Cc}/u.test(names.replace(PLACEHOLDER, '')) || names.split('/').some((part) => /^\.{0,2}$/.test(part)))
    refuse(`${quoted(out)} is not a pattern of names, such as ads/{id}-{shape}.mp4.`);
  return { root: whole.slice(0, split) + query, names };
}

/** The columns that names are made of. */
export const columnsIn = (names: string): string[] =>
  [...new Set([...names.matchAll(PLACEHOLDER)].map(([, column = '']) => column))].filter(
    (column) => `{${column}}` !== SHAPE,
  );

/** A cell as part of one name on any system: it cannot leave its folder, hide its file or pass for an option. */
function asNamePart(text: string, mostBytes: number): string {
  const plain = text
    .normalize()
    .replace(/[\p{Cc}\p{Cf}\p{Cs}/\\:*?"<>|{}]+/gu, '-')
    .replace(/^[\s.-]+/, '');
  const { read } = new TextEncoder().encodeInto(plain, new Uint8Array(mostBytes));
  return plain
    .slice(0, read)
    .replace(/[\s.-]+$/, '')
    .replace(/^(con|prn|aux|nul|com\d|lpt\d)$/i, '$1_');
}

/** Names that differ only in case, or in how an accent is written, are one file on many disks. */
export const foldName = (name: string): string => name.normalize('NFKC').toUpperCase().toLowerCase();

const withSuffix = (name: string, suffix: string | number) => name.replace(/\.\w+$/, (ending) => `-${suffix}${ending}`);

interface NamedRow {
  key: string;
  label: string;
  cells: Record<string, string | number>;
}

/**
 * A name for each row, with `{shape}` still in it. A name that another row has gets a number. `given` holds, by key, the
 * names that rows were given before: no other row gets one of those, so a row that has left the table keeps its file.
 */
export function nameRows(names: string, rows: NamedRow[], given = new Map<string, string>()): string[] {
  const mostBytes = Math.floor(CELL_BYTES_IN_A_NAME / (names.match(PLACEHOLDER)?.length ?? 1));
  const taken = new Set([...given.values()].map(foldName));
  const lastNumbers = new Map<string, number>();
  const seen = new Set<string>();
  return rows.map(({ key, label, cells }) => {
    const wanted = names.replace(PLACEHOLDER, (placeholder, column: string) => {
      if (placeholder === SHAPE) return SHAPE;
      const cell = Object.hasOwn(cells, column) ? String(cells[column]) : '';
      return asNamePart(cell, mostBytes) || asNamePart(label.replaceAll(' ', '-'), mostBytes) || 'row';
    });
    const own = seen.has(key) ? undefined : given.get(key);
    seen.add(key);
    if (own && [own, own.replace(/-\d+(\.\w+)$/, '$1')].map(foldName).includes(foldName(wanted))) return own;

    let name = wanted;
    let number = lastNumbers.get(foldName(wanted)) ?? 1;
    while (taken.has(foldName(name))) name = withSuffix(wanted, ++number);
    lastNumbers.set(foldName(wanted), number);
    taken.add(foldName(name));
    return name;
  });
}

const greatestDivisor = (a: number, b: number): number => (b ? greatestDivisor(b, a % b) : a);

function shapeOf(picture?: { width: number; height: number }): string {
  if (!picture) return 'none';
  const unit = greatestDivisor(picture.width, picture.height);
  return `${picture.width / unit}:${picture.height / unit}`;
}

/** One of a row's files. A film's other files have a `suffix`, such as -9x16-fr.srt, and follow its master. */
export interface RowFile {
  shape: string;
  suffix?: string;
}

export const rowFile = ({ shape, suffix }: Partial<RowFile>, { picture }: Pick<Asset, 'picture'>): RowFile => ({
  shape: shape || shapeOf(picture),
  suffix,
});

/**
 * The names of one row's files. Shapes go where `{shape}` is, as 9x16, or else at the end. Several files of one shape
 * are numbered with `_`, which no row's own number has.
 */
export function fileNames(name: string, files: RowFile[]): string[] {
  const shapes = files.flatMap(({ shape, suffix }) => (suffix ? [] : shape));
  const shaped = name.includes(SHAPE) || new Set(shapes).size === 1 ? name : withSuffix(name, SHAPE);
  let index = -1;
  return files.map(({ suffix }) => {
    if (!suffix) index++;
    const shape = shapes[index] as string;
    const count = (among: string[]) => among.filter((each) => each === shape).length;
    const own = count(shapes) === 1 ? shaped : shaped.replace(/\.\w+$/, `_${count(shapes.slice(0, index + 1))}$&`);
    const [moved = '', other] = (name.includes(SHAPE) && suffix?.match(/^-(\d+x\d+)/)) || [];
    const named = own.replaceAll(SHAPE, other ?? shape.replace(':', 'x'));
    return suffix ? named.replace(/\.\w+$/, suffix.slice(moved.length)) : named;
  });
}
