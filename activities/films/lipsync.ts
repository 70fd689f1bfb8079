import { join } from 'node:path';
import { Context } from '@temporalio/activity';
import { runFfmpeg, safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import { isOnScreen } from '../../domain/films/board.ts';
import { clipSpeed, cueLines, type LineCue, lengthAlone } from '../../domain/films/layout.ts';
import { type PlannedPiece, secondsFor } from '../../domain/films/pieces.ts';
import { priceOf } from '../../domain/films/pricing.ts';
import type { PieceRef } from '../../domain/films/progress.ts';
import { derivedId } from '../../domain/hash.ts';
import type { Asset, MediaFacts } from '../../domain/projects/asset.ts';
import { SAMPLE_RATE, toSamples } from '../../domain/render/sound.ts';
import { type Ticks, toSeconds } from '../../domain/time.ts';
import { getFilm, lockFilm, saveWorkingAsset, shotsOf } from '../../store/films/films.ts';
import { markTake, replaceNeed, spareCredits } from '../../store/films/takes.ts';
import { reportProgress } from '../../store/runs/record.ts';
import type { Services } from '../services.ts';
import { footageOf } from './footage.ts';
import { takesOfPiece } from './takes.ts';

function store({ storage, programs }: Services, args: string[], extension: string): Promise<string> {
  return storage.withScratch(async (folder) => {
    const path = join(folder, `made.${extension}`);
    const signal = Context.current().cancellationSignal;
    await runFfmpeg(programs, [...args, '-map_metadata', '-1', `file:${path}`], { signal });
    return storage.put(path, extension);
  });
}

/** The lines at their places in the shot, and silence elsewhere, so that the lips move only for them. */
async function speechTrack(services: Services, cues: LineCue[], duration: Ticks) {
  const paths = await Promise.all(cues.map(({ voice }) => services.storage.pathOf(voice?.asset.file ?? '')));
  const placed = cues.map(
    ({ start }, index) => `[${index}:a:0]aresample=${SAMPLE_RATE},adelay=${toSamples(start)}S:all=1[line${index}];`,
  );
  const mix = `amix=${cues.length}:normalize=0,asetpts=N/SR/TB,apad,atrim=end_sample=${toSamples(duration)}`;
  const graph = `${placed.join('')}${cues.map((_, index) => `[line${index}]`).join('')}${mix}`;
  const file = await store(
    services,
    [...paths.flatMap((path) => safeInput(path)), '-filter_complex', graph, '-ac', '1'],
    'wav',
  );
  return { file, kind: 'audio', duration, sound: { channels: 1, sampleRate: SAMPLE_RATE } } as const;
}

async function retimed(services: Services, clip: Asset, speed: number, duration: Ticks) {
  const filters = `setpts=(PTS-STARTPTS)/${speed},fps=24,tpad=stop_mode=clone:stop=2`;
  const encode = ['-t', `${toSeconds(duration)}`, '-an', '-c:v', 'libx264', '-preset', 'veryfast', '-crf', '16'];
  const input = safeInput(await services.storage.pathOf(clip.file));
  const file = await store(services, [...input, '-map', '0:V:0', '-vf', filters, ...encode], 'mp4');
  return { file, kind: 'video', duration, picture: clip.picture } as const;
}

/**
 * Completes a lip-sync's order, now that its shot's clip and lines are made: a clip and a speech track of the shot's
 * length. If the lines came out so long that the film cannot afford it, they are laid over the clip as it is.
 */
export async function prepareLipSync(services: Services, piece: PieceRef): Promise<void> {
  const { db } = services;
  const film = await getFilm(db, piece.film);
  const [footage] = await footageOf(db, film, await shotsOf(db, film.id, piece.shot, piece.shot));
  if (!footage?.picture) return;
  const { shot, picture: clip, playsToEnd } = footage;
  const cues = cueLines(footage).filter(({ line, voice }) => voice && isOnScreen(shot, line));
  const duration = lengthAlone(footage);
  const speed = clipSpeed(clip, duration, playsToEnd);

  const asAsset = (name: string, made: MediaFacts & { file: string }): Asset => ({
    ...made,
    id: derivedId('asset', film.workspace, film.id, piece.shot, name, made.file),
    name: `${name} of shot ${piece.shot}`,
  });
  const inputs = cues.length
    ? [
        speed === 1
          ? clip
          : {
              ...asAsset('Retimed clip', await retimed(services, clip, speed, duration)),
              holdsGenerated: true as const,
            },
        asAsset('Speech', await speechTrack(services, cues, duration)),
      ]
    : [];

  await db.transaction(async (tx) => {
    await lockFilm(tx, film.id);
    const take = (await takesOfPiece(tx, piece)).at(-1);
    if (take?.state !== 'open' || !take.need?.mostSeconds) return;
    const { mostSeconds: _, ...planned } = take.need;
    const seconds = secondsFor(planned.model, toSeconds(duration));
    const order = { ...planned.order, seconds, files: inputs.map(({ id }) => id) };
    const need: PlannedPiece = { ...planned, order, uses: [] };
    const price = priceOf([need]);
    const fits =
      seconds >= toSeconds(duration) &&
      (price <= take.credits || price - take.credits <= (await spareCredits(tx, film, piece.run)));
    if (inputs.length > 0 && fits) {
      for (const asset of inputs.filter((each) => each !== clip)) await saveWorkingAsset(tx, film, asset);
      await replaceNeed(tx, film.id, need, price);
      return;
    }
    await replaceNeed(tx, film.id, need, 0);
    await markTake(tx, { ...piece, take: take.take }, 'forgone');
    const why = inputs.length ? 'its lines came out longer than was approved for it' : 'its lines were not made';
    await reportProgress(tx, piece.run, piece.step, `Going on without the lip-sync of shot ${piece.shot}: ${why}`);
  });
}
