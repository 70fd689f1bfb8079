import { Context } from '@temporalio/activity';
import { framePhoto } from '../../adapters/providers/draft/pictures.ts';
import { keyframeSize } from '../../domain/films/pieces.ts';
import type { PieceRef } from '../../domain/films/progress.ts';
import { derivedId } from '../../domain/hash.ts';
import { getFilm, shotsOf } from '../../store/films/films.ts';
import { markTake, saveVerdict } from '../../store/films/takes.ts';
import { getAsset, saveAsset } from '../../store/projects/assets.ts';
import type { Services } from '../services.ts';

/** Fits a person's own photo to the canvas, as its shot's keyframe. It costs nothing. */
export async function fitPhotoToCanvas({ db, storage, programs }: Services, piece: PieceRef): Promise<void> {
  const [{ workspace, brief }, [row]] = await Promise.all([
    getFilm(db, piece.film),
    shotsOf(db, piece.film, piece.shot, piece.shot),
  ]);
  const asset = await getAsset(db, workspace, row?.shot.asset ?? '');
  const [photo, size] = [{ asset, path: await storage.pathOf(asset.file) }, keyframeSize(brief)];
  const signal = Context.current().cancellationSignal;
  const file = await storage.withScratch(async (folder) =>
    storage.put(await framePhoto({ programs, folder, signal }, photo, size), 'png'),
  );
  const id = derivedId('asset', workspace, piece.film, piece.shot);
  await db.transaction(async (tx) => {
    await saveAsset(tx, workspace, { id, file, name: `Shot ${piece.shot}`, kind: 'image', duration: 0, picture: size });
    await saveVerdict(tx, { ...piece, take: 1 }, id, { problems: [] });
    await markTake(tx, { ...piece, take: 1 }, 'kept');
  });
}
