import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import canonicalize from 'canonicalize';
import { hashOf } from '../../domain/hash.ts';
import { runFfmpeg, safeInput } from '../ffmpeg/ffmpeg.ts';
import { soundFromStart } from '../ffmpeg/sound.ts';
import type { MediaServices } from '../media-services.ts';
import type { Job } from './provider.ts';

/** Resolves to the address of each of a job's files. Of a video that is wanted for its sound, only the sound is sent. */
export function uploadFiles(
  { programs, storage }: MediaServices,
  { model, files }: Job,
  upload: (path: string) => Promise<string>,
): Promise<string[]> {
  const uploads = files.map(({ asset, path }, index) => {
    const wanted = model.takes[index] ?? model.takes.at(-1);
    if (asset.kind === 'image' && asset.copy?.picture?.alpha) {
      return storage.withScratch(async (folder) => {
        const { asGroundedPng } = await import('../pictures/shown.ts');
        await writeFile(join(folder, 'picture.png'), await asGroundedPng(path));
        return upload(join(folder, 'picture.png'));
      });
    }
    if (wanted !== 'audio' || asset.kind !== 'video') return upload(path);
    return storage.withScratch(async (folder) => {
      const sound = join(folder, 'sound.m4a');
      // Sound that starts late is padded, so that a transcript's times are the video's.
      const aligned = [...soundFromStart(asset.sound, 48_000), '-ac', '1', '-c:a', 'aac', '-b:a', '96k'];
      await runFfmpeg(programs, [...safeInput(path), '-map_metadata', '-1', ...aligned, `file:${sound}`]);
      return upload(sound);
    });
  });
  return Promise.all(uploads);
}

/** Whether two requests are equal, where `isSameFile` judges two addresses that differ. */
export async function isSameRequest(
  one: unknown,
  other: unknown,
  isSameFile: (address: string, otherAddress: string) => Promise<boolean>,
): Promise<boolean> {
  const [a, b] = [withoutAddresses(one), withoutAddresses(other)];
  if (a.hash !== b.hash || a.addresses.length !== b.addresses.length) return false;
  for (const [index, address] of a.addresses.entries()) {
    const otherAddress = b.addresses[index] as string;
    if (address !== otherAddress && !(await isSameFile(address, otherAddress))) return false;
  }
  return true;
}

function withoutAddresses(request: unknown) {
  const addresses: string[] = [];
  const rest = JSON.parse(canonicalize(request ?? null) as string, (_key, value) => {
    if (typeof value !== 'string' || !/^https?:\/\/\S+$/.test(value)) return value;
    return `address ${addresses.push(value)}`;
  });
  return { hash: hashOf(rest), addresses };
}
