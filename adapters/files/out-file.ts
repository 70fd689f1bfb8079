import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, extname, join, parse, relative, resolve, sep } from 'node:path';
import { Refusal } from '../../domain/errors.ts';
import { RENDER_FORMATS, type RenderFormat } from '../../domain/tools/tool.ts';

export const OUT_FORMATS = [...RENDER_FORMATS, 'jpeg'] as const;

export const extensionOf = (path: string): string => extname(path).slice(1).toLowerCase();
/** The format that an extension names. */
export const formatCalled = (extension: string): RenderFormat | undefined =>
  RENDER_FORMATS.find((each) => each === (extension === 'jpeg' ? 'jpg' : extension));

/** Where a path really leads, whether or not it exists yet. */
export const trueLocation = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));

export const inputRefusal = (path: string) =>
  new Refusal('bad_input', `${path} is one of the inputs, so it will not be replaced.`);

export function requireFormat(path: string, formats: readonly string[] = OUT_FORMATS): void {
  if (!formats.includes(extensionOf(path))) {
    throw new Refusal('bad_input', `${path} must end in one of: ${formats.map((each) => `.${each}`).join(' ')}`);
  }
}

/** Refuses an output path that could not be written, or is an input. Call it before anything is bought. */
export async function requireWritable(path: string, inputs: string[] = [], formats?: readonly string[]): Promise<void> {
  requireFormat(path, formats);
  await access(`${dirname(path)}/`, constants.W_OK).catch(() => {
    throw new Refusal('bad_input', `${path} cannot be written: its folder is missing or read-only.`);
  });
  if ((await stat(path).catch(() => undefined))?.isDirectory()) throw new Refusal('bad_input', `${path} is a folder.`);
  if ((await Promise.all(inputs.map(trueLocation))).includes(await trueLocation(path))) throw inputRefusal(path);
}

/**
 * One result takes the path as it is; several are numbered: short-1.mp4, short-2.mp4. One with a suffix is named after
 * the result that it belongs to: film-9x16.mp4.
 */
export function pathsFor(path: string, results: { suffix?: string }[]): string[] {
  const { dir, name, ext } = parse(resolve(path));
  const isSeveral = results.filter(({ suffix }) => !suffix).length > 1;
  let number = 0;
  return results.map(({ suffix }) => {
    if (!suffix) number++;
    return join(dir, `${name}${isSeveral ? `-${number}` : ''}${suffix ?? ext}`);
  });
}

/** Writes through a temporary file, so that a reader never sees part of the result. */
export async function replaceFile(path: string, write: (temporary: string) => Promise<unknown>): Promise<void> {
  const temporary = join(dirname(path), `.greenlight-${randomUUID()}${extname(path)}`);
  try {
    await write(temporary);
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

/** Writes files under their names in a folder, and then their manifest. A name that leads out of the folder is refused. */
export async function writeNamed<File extends { name: string }>(
  root: string,
  { files, manifest }: { files: File[]; manifest: { name: string; text: string } | null },
  write: (file: File, path: string) => Promise<unknown>,
): Promise<(File & { path: string })[]> {
  async function placeOf(name: string): Promise<string> {
    const path = resolve(root, name);
    if (relative(resolve(root), path).split(sep)[0] === '..')
      throw new Refusal('refused', `${name} is outside ${root}.`);
    await mkdir(dirname(path), { recursive: true }).catch(() => {
      throw new Refusal('bad_input', `${path} cannot be written: its folder cannot be made.`);
    });
    return path;
  }
  const written = [];
  for (const file of files) {
    const path = await placeOf(file.name);
    await write(file, path);
    written.push({ ...file, path });
  }
  if (manifest) await replaceFile(await placeOf(manifest.name), (temporary) => writeFile(temporary, manifest.text));
  return written;
}
