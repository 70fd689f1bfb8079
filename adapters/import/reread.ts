import { access } from 'node:fs/promises';
import { Refusal } from '../../domain/errors.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import type { Db } from '../../store/db.ts';
import { keepFacts, saveFacts } from '../../store/projects/descriptions.ts';
import { probe } from '../ffmpeg/probe.ts';
import type { MediaServices } from '../media-services.ts';

export type Library = Pick<MediaServices, 'programs' | 'storage'> & { db: Db };

/** The asset as import describes it today. One that an earlier release described is read again, once. */
export async function reread({ db, programs, storage }: Library, asset: Asset): Promise<Asset> {
  if (!asset.unread) return asset;
  const path = await storage.pathOf(asset.file);
  // A file that is away for now must be read once it is back.
  await access(path);
  const probed = await probe(programs, path, asset.name).catch((error) => {
    // A file that was accepted once stays usable as it was.
    if (error instanceof Refusal && error.code !== 'configuration') return undefined;
    throw error;
  });
  if (!probed) return keepFacts(db, asset.id);
  const { extension: _stored, ...facts } = probed;
  return saveFacts(db, asset.id, facts);
}
