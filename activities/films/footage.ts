import { assemble } from '../../domain/films/assembly.ts';
import type { Language } from '../../domain/films/brief.ts';
import { footageFor, footageIn, type Media } from '../../domain/films/footage.ts';
import type { Footage } from '../../domain/films/layout.ts';
import { pieceKey } from '../../domain/films/pieces.ts';
import { kindOfPart, WHOLE_FILM } from '../../domain/films/progress.ts';
import type { Transcript } from '../../domain/projects/analysis.ts';
import type { Timeline } from '../../domain/timeline/timeline.ts';
import type { Db } from '../../store/db.ts';
import { type Film, type ShotRow, shotsOf } from '../../store/films/films.ts';
import { keptTakesOf } from '../../store/films/takes.ts';
import { findAnalyses, findAssets } from '../../store/projects/assets.ts';

/** The kept takes of a range of shots and of the whole film, and those of the person's files that are named. */
async function mediaOf(db: Db, film: Film, from: number, to: number, own: (string | undefined)[]): Promise<Media> {
  const kept = await keptTakesOf(db, film.id, from, to);
  const ids = new Map(kept.map((take) => [pieceKey(take), take.asset]));
  const voices = kept.filter(({ part }) => kindOfPart(part) === 'voice');
  const [assets, transcripts] = await Promise.all([
    findAssets(db, film.workspace, [...ids.values(), ...own.flatMap((id) => id ?? [])]),
    findAnalyses(
      db,
      voices.map(({ asset }) => ({ asset, kind: 'transcript' as const })),
    ),
  ]);
  const words = new Map(transcripts.map(({ asset, body }) => [asset, (body as Transcript).words]));
  return {
    of: (piece) => assets.get(ids.get(pieceKey(piece)) ?? ''),
    own: (id = '') => assets.get(id),
    wordsIn: ({ id }) => words.get(id),
  };
}

export async function footageOf(db: Db, film: Film, rows: ShotRow[], language?: Language): Promise<Footage[]> {
  const [from, to] = [rows[0]?.number ?? 0, rows.at(-1)?.number ?? 0];
  const own = rows.map(({ shot }) => shot.asset);
  const [media, after] = await Promise.all([mediaOf(db, film, from, to, own), shotsOf(db, film.id, to + 1, to + 1)]);
  const shots = new Map([...rows, ...after].map(({ number, shot }) => [number, shot]));
  return rows.map(({ number, shot }) => {
    const row = { number, shot, next: shots.get(number + 1) };
    return language ? footageIn(language, film, media, row) : footageFor(film, media, row);
  });
}

export async function layOut(db: Db, film: Film, footage: Footage[]): Promise<Timeline> {
  const { brand, ownMusic } = film.brief;
  const media = await mediaOf(db, film, WHOLE_FILM, WHOLE_FILM, [brand.logo, ownMusic]);
  const music = media.own(ownMusic) ?? media.of({ shot: WHOLE_FILM, part: 'music' });
  return assemble(film, footage, { music, logo: media.own(brand.logo) });
}
