// The one way from an asset in the library to a file that ffmpeg can be trusted with.
import { type Asset, asPlayed } from '../../domain/projects/asset.ts';
import { currentAsset, noteRepair, saveCopy } from '../../store/projects/descriptions.ts';
import { SoundChanged } from '../ffmpeg/ffmpeg.ts';
import { normalise } from './normalise.ts';
import { type Library, reread } from './reread.ts';

export interface PrepareOptions {
  signal?: AbortSignal;
  /** How far along the copy of an asset is, from 0 to 1. */
  onRepair?: (asset: Asset, fraction: number) => void;
}

/** By asset. Jobs in one process take turns, so that only the first makes the copy. */
const turns = new Map<string, Promise<unknown>>();

function inTurn<T>(id: string, work: () => Promise<T>): Promise<T> {
  const turn = (turns.get(id) ?? Promise.resolve()).then(work, work);
  turns.set(id, turn);
  return turn.finally(() => turns.get(id) === turn && turns.delete(id));
}

const lacksCopy = ({ repairs, copy }: Asset) => repairs !== undefined && !copy;

/** An asset as it is played: described as import does today, and with its normalised copy if it needs one. */
export async function prepare(library: Library, given: Asset, options: PrepareOptions = {}): Promise<Asset> {
  if (!given.unread && !lacksCopy(given)) return asPlayed(given);
  return inTurn(given.id, async () => {
    const asset = await reread(library, await currentAsset(library.db, given.id));
    if (!lacksCopy(asset)) return asPlayed(asset);
    const onProgress = (fraction: number) => options.onRepair?.(asset, fraction);
    onProgress(0);
    const copy = await normalise(library, asset, { signal: options.signal, onProgress });
    onProgress(1);
    return asPlayed(await saveCopy(library.db, asset, copy));
  });
}

/**
 * Does some work on prepared assets. Only decoding all of a recording's sound shows that its format changes midway,
 * so import does not look: the work that first meets a change has the recording repaired, and starts again.
 */
export async function withPrepared<T>(
  library: Library,
  assets: Iterable<Asset>,
  options: PrepareOptions,
  work: (prepared: Map<string, Asset>) => Promise<T>,
): Promise<T> {
  const prepared = new Map<string, Asset>();
  for (const asset of assets) prepared.set(asset.id, await prepare(library, asset, options));
  for (;;) {
    try {
      return await work(prepared);
    } catch (error) {
      const isChanging = ({ file, repairs }: Asset) =>
        error instanceof SoundChanged && error.isIn(file) && !repairs?.includes('sound');
      const changing = [...prepared.values()].find(isChanging);
      if (!changing) throw error;
      prepared.set(changing.id, await prepare(library, await noteRepair(library.db, changing.id, 'sound'), options));
    }
  }
}

/** The same, for work on one asset. */
export const withOnePrepared = <T>(
  library: Library,
  asset: Asset,
  options: PrepareOptions,
  work: (prepared: Asset) => Promise<T>,
): Promise<T> => withPrepared(library, [asset], options, (prepared) => work(prepared.get(asset.id) as Asset));
