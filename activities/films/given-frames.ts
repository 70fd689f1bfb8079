import { Context } from '@temporalio/activity';
import { safeInput } from '../../adapters/ffmpeg/ffmpeg.ts';
import { prepare } from '../../adapters/import/prepare.ts';
import { type DraftContext, encode } from '../../adapters/providers/draft/context.ts';
import { framePhoto } from '../../adapters/providers/draft/pictures.ts';
import { keyframeSize } from '../../domain/films/pieces.ts';
import type { PieceRef } from '../../domain/films/progress.ts';
import { derivedId } from '../../domain/hash.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { type Film, getFilm, shotsOf } from '../../store/films/films.ts';
import { markTake, saveVerdict } from '../../store/films/takes.ts';
import { getAsset, saveAsset } from '../../store/projects/assets.ts';
import type { Services } from '../services.ts';
import { takesOfPiece } from './takes.ts';

// A shot's first or last frame that is not bought. Each costs nothing.

async function keepFrame(
  { db, storage, programs }: Services,
  { workspace }: Film,
  piece: PieceRef,
  facts: Pick<Asset, 'picture' | 'holdsGenerated'>,
  draw: (context: DraftContext) => Promise<string>,
): Promise<void> {
  const signal = Context.current().cancellationSignal;
  const file = await storage.withScratch(async (folder) =>
    storage.put(await draw({ programs, folder, signal }), 'png'),
  );
  const { take = 1 } = (await takesOfPiece(db, piece)).at(-1) ?? {};
  const id = derivedId('asset', workspace, piece.film, piece.shot, piece.part, take);
  const name = piece.part === 'end' ? `End of shot ${piece.shot}` : `Shot ${piece.shot}`;
  await db.transaction(async (tx) => {
    await saveAsset(tx, workspace, { ...facts, id, file, name, kind: 'image', duration: 0 });
    await saveVerdict(tx, { ...piece, take }, id, { problems: [] });
    await markTake(tx, { ...piece, take }, 'kept');
  });
}

/** Fits a person's own photo to the canvas. */
export async function fitPhotoToCanvas(services: Services, piece: PieceRef): Promise<void> {
  const { db, storage } = services;
  const [film, [row]] = await Promise.all([getFilm(db, piece.film), shotsOf(db, piece.film, piece.shot, piece.shot)]);
  const given = await getAsset(
    db,
    film.workspace,
    (piece.part === 'end' ? row?.shot.endFrame : row?.shot)?.asset ?? '',
  );
  const asset = await prepare(services, given, { signal: Context.current().cancellationSignal });
  const [photo, picture] = [{ asset, path: await storage.pathOf(asset.file) }, keyframeSize(film.brief)];
  await keepFrame(services, film, piece, { picture }, (context) => framePhoto(context, photo, picture));
}

/** Starts a shot on the last frame of the clip before it. */
export async function takeLastFrame(
  services: Services,
  { clip: id, ...piece }: PieceRef & { clip: string },
): Promise<void> {
  const film = await getFilm(services.db, piece.film);
  const clip = await getAsset(services.db, film.workspace, id);
  const { width, height } = clip.picture ?? keyframeSize(film.brief);
  // Seeking lands on a keyframe at or before the time, so there is a frame even if the sound outlasts the picture.
  const ending = ['-noaccurate_seek', '-sseof', '-0.5', ...safeInput(await services.storage.pathOf(clip.file))];
  const last = `reverse,trim=end_frame=1,setpts=0,scale=${width}:${height}:flags=accurate_rnd+full_chroma_int,format=rgb24`;
  await keepFrame(services, film, piece, { picture: { width, height }, holdsGenerated: true }, (context) =>
    encode(context, 'frame.png', [...ending, '-map', '0:V:0', '-vf', last, '-frames:v', '1', '-update', '1']),
  );
}
