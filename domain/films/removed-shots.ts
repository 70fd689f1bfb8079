import { group } from 'd3-array';
import type { FilmFacts } from './brief.ts';
import { cutsOf, sizeOf } from './deliverables.ts';
import type { Piece } from './progress.ts';
import { redrawnId } from './reframing.ts';

export interface EditedFilm {
  /** The assets that are on its project's timeline now. */
  placed: string[];
  kept: (Piece & { asset: string })[];
}

const PICTURES: Piece['part'][] = ['still', 'clip', 'lipsync'];

/** Shots are known by their assets, as `carryEdits` knows them, since an edit can change an item's id and name. */
export function removedShots(
  { brief, board, dropped }: Pick<FilmFacts, 'brief' | 'board' | 'dropped'>,
  { placed, kept }: EditedFilm,
): FilmFacts['removed'] {
  const assets = new Set(placed);
  const canvas = sizeOf(brief, cutsOf(brief)[0]);
  const isPlaced = (asset: string) => assets.has(asset) || assets.has(redrawnId(asset, canvas));
  const placedTakes = group(
    kept.filter(({ asset }) => isPlaced(asset)),
    ({ shot }) => shot,
  );
  return board.shots.flatMap(({ asset: own }, index) => {
    const shot = index + 1;
    const takes = placedTakes.get(shot) ?? [];
    const isShown = (own && isPlaced(own)) || takes.some(({ part }) => PICTURES.includes(part));
    return isShown || dropped.includes(shot) ? [] : { shot, stillHeard: takes.length > 0 };
  });
}
