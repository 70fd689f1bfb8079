import { assemble, type Footage } from '../../domain/films/assembly.ts';
import { pieceKey } from '../../domain/films/pieces.ts';
import type { Piece } from '../../domain/films/progress.ts';
import type { Transcript } from '../../domain/projects/analysis.ts';
import type { Timeline } from '../../domain/timeline/timeline.ts';
import type { Db } from '../../store/db.ts';
import type { Film, ShotRow } from '../../store/films/films.ts';
import { takesOf } from '../../store/films/takes.ts';
import { findAnalyses, findAssets } from '../../store/projects/assets.ts';

/** Finds the kept take of each piece in a range of shots, and the assets named in `others`. */
async function keptTakesIn(
  db: Db,
  { id, workspace }: Film,
  from: number,
  to: number,
  others: (string | undefined)[] = [],
) {
  const kept = (await takesOf(db, id, from, to)).filter(({ state }) => state === 'kept');
  const ids = new Map(kept.map((take) => [pieceKey(take), take.asset ?? '']));
  const assets = await findAssets(db, workspace, [...ids.values(), ...others.flatMap((other) => other ?? [])]);
  return { assets, of: (piece: Piece) => assets.get(ids.get(pieceKey(piece)) ?? '') };
}

export async function footageOf(db: Db, film: Film, rows: ShotRow[]): Promise<Footage[]> {
  const own = rows.map(({ shot }) => shot.asset);
  const kept = await keptTakesIn(db, film, rows[0]?.number ?? 0, rows.at(-1)?.number ?? 0, own);
  const footage = rows.map(({ number, shot }) => {
    const part = (name: Piece['part']) => kept.of({ shot: number, part: name });
    const picture = part('clip') ?? part('still') ?? kept.assets.get(shot.asset ?? '');
    return { number, shot, picture, voice: part('voice') };
  });
  const voices = footage.flatMap(({ voice }) => (voice ? { asset: voice.id, kind: 'transcript' as const } : []));
  const words = new Map((await findAnalyses(db, voices)).map(({ asset, body }) => [asset, (body as Transcript).words]));
  return footage.map((each) => ({ ...each, words: words.get(each.voice?.id ?? '') }));
}

export async function layOut(db: Db, film: Film, footage: Footage[]): Promise<Timeline> {
  const { brand, ownMusic } = film.brief;
  const shared = await keptTakesIn(db, film, 0, 0, [brand.logo, ownMusic]);
  const music = shared.assets.get(ownMusic ?? '') ?? shared.of({ shot: 0, part: 'music' });
  return assemble(film.brief, footage, { music, logo: shared.assets.get(brand.logo ?? '') });
}
