import { Refusal } from '../../domain/errors.ts';
import type { Asset, NormalisedCopy } from '../../domain/projects/asset.ts';
import { formatSeconds, toTicks } from '../../domain/time.ts';
import { probe } from '../ffmpeg/probe.ts';
import { type Repaired, type RepairJob, repairRecording } from '../ffmpeg/repair.ts';
import type { MediaServices } from '../media-services.ts';

/** The copy is read as any file is, and must be the recording that the project was promised. */
async function repairAndCheck(job: RepairJob, asset: Asset, path: string): Promise<Repaired> {
  const repaired = await repairRecording(job, asset, path);
  const { duration, repairs } = await probe(job.programs, repaired.path, asset.name);
  if (repairs?.includes('clock') || Math.abs(duration - asset.duration) > toTicks(1)) {
    const lengths = `${formatSeconds(duration)} of ${formatSeconds(asset.duration)}`;
    throw new Refusal('bad_input', `${asset.name} has times that Greenlight cannot repair (it gets ${lengths}).`);
  }
  return repaired;
}

/** Makes and stores the copy of an asset that has `repairs`. The original stays as it is. */
export function normalise(
  { programs, storage }: Pick<MediaServices, 'programs' | 'storage'>,
  asset: Asset,
  options: Pick<RepairJob, 'signal' | 'onProgress'>,
): Promise<NormalisedCopy> {
  return storage.withScratch(async (folder) => {
    const job = { ...options, programs, folder };
    const repair = asset.repairs?.includes('picture')
      ? (await import('../pictures/copy.ts')).repairPicture
      : repairAndCheck;
    const { path, extension, ...differences } = await repair(job, asset, await storage.pathOf(asset.file));
    return { ...differences, file: await storage.keep(path, extension) };
  });
}
