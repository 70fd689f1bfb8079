import { Context } from '@temporalio/activity';
import { findFaces } from '../../adapters/ffmpeg/faces.ts';
import type { DraftContext } from '../../adapters/providers/draft/context.ts';
import { drawCard, framePhoto } from '../../adapters/providers/draft/pictures.ts';
import { ownPictureOf } from '../../domain/films/board.ts';
import type { Footage } from '../../domain/films/layout.ts';
import { redrawnId, scaleToKeepWhole } from '../../domain/films/reframing.ts';
import type { Analyses, FaceSample } from '../../domain/projects/analysis.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import type { Size } from '../../domain/render/input.ts';
import { type Film, saveWorkingAsset } from '../../store/films/films.ts';
import { takesOf } from '../../store/films/takes.ts';
import { findAnalyses, findAssets, getAsset, saveAnalysis } from '../../store/projects/assets.ts';
import { progressReporter } from '../retry-policy.ts';
import type { Services } from '../services.ts';

async function fileOf({ db, storage }: Services, workspace: string, id: string) {
  const asset = await getAsset(db, workspace, id);
  return { asset, path: await storage.pathOf(asset.file) };
}

/** A still drawn again on another canvas, once for each size. */
async function redrawn(
  { db, storage, programs }: Services,
  film: Film,
  { name, origin, id: source }: Asset,
  picture: Size,
  draw: (context: DraftContext) => Promise<string>,
): Promise<Asset> {
  const id = redrawnId(source, picture);
  const known = (await findAssets(db, film.workspace, [id])).get(id);
  if (known) return known;
  const signal = Context.current().cancellationSignal;
  const file = await storage.withScratch(async (folder) =>
    storage.put(await draw({ programs, folder, signal }), 'png'),
  );
  const asset: Asset = {
    id,
    file,
    name,
    kind: 'image',
    duration: 0,
    picture,
    origin: origin && { ...origin, credits: 0 },
  };
  await db.transaction((tx) => saveWorkingAsset(tx, film, asset));
  return asset;
}

async function facesIn(services: Services, asset: Asset): Promise<FaceSample[]> {
  const request = { asset: asset.id, kind: 'faces' as const };
  const [stored] = await findAnalyses(services.db, [request]);
  if (stored) return (stored.body as Analyses['faces']).samples;
  const samples = await findFaces(services, asset, Context.current().cancellationSignal);
  await saveAnalysis(services.db, request, { samples });
  return samples;
}

/**
 * Readies a film's pictures for another canvas, and buys nothing. The person's photos and a draft's cards are drawn
 * again. Their clips, and clips of their photos, are kept whole at a scale. The rest are cropped about their faces.
 */
export async function reframe(services: Services, film: Film, footage: Footage[], size: Size) {
  const { db } = services;
  const { workspace } = film;
  const faces = new Map<string, { picture: Size; samples: FaceSample[] }>();
  const scales = new Map<string, number>();
  const shots: Footage[] = [];
  for (const each of footage) {
    progressReporter()(0);
    const { number, shot, picture: asset } = each;
    const ownId = ownPictureOf(shot);
    const own = ownId && (await fileOf(services, workspace, ownId));
    const order = (await takesOf(db, film.id, number, number)).find((take) => take.asset === asset?.id)?.need?.order;
    let picture = asset;
    if (asset?.kind === 'image' && own) {
      picture = await redrawn(services, film, asset, size, (context) => framePhoto(context, own, size));
    } else if (asset?.kind === 'image' && order?.hints) {
      const photos = await Promise.all(order.files.map((id) => fileOf(services, workspace, id)));
      picture = await redrawn(services, film, asset, size, (context) =>
        drawCard({ ...services, ...context }, { ...order, ...size }, photos),
      );
    } else if (asset?.picture && own) {
      const scale = scaleToKeepWhole(asset.picture, own.asset.kind === 'image' ? own.asset.picture : undefined, size);
      if (scale) scales.set(asset.id, scale);
    } else if (asset?.picture) {
      faces.set(asset.id, { picture: asset.picture, samples: await facesIn(services, asset) });
    }
    shots.push({ ...each, picture });
  }
  return { footage: shots, faces, scales };
}
