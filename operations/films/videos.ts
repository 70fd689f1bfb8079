import { z } from 'zod';
import { idOf } from '../../domain/films/cut-ids.ts';
import { cutsOf, ratioOf } from '../../domain/films/deliverables.ts';
import { languageName } from '../../domain/films/languages.ts';
import type { Film } from '../../store/films/films.ts';
import { findAssets } from '../../store/projects/assets.ts';
import type { Caller } from '../operation.ts';

export const videoView = z.object({
  shape: z.string(),
  /** Null for the film's own. */
  language: z.object({ code: z.string(), name: z.string(), voiced: z.boolean() }).nullable(),
  /** The length that it is cut down to. */
  cutdown: z.number().nullable(),
  asset: z.string(),
  poster: z.string().nullable(),
  captions: z.string().nullable(),
});

/** The videos of a finished film that are still in the library, the master first. */
export async function videosOf({ db, workspace }: Caller, film: Film): Promise<z.infer<typeof videoView>[]> {
  if (!film.project) return [];
  const cuts = cutsOf(film.brief);
  const idsOf = (label: string) =>
    ([undefined, 'poster', 'captions'] as const).map((file) => idOf('asset', film, label, file));
  const stored = await findAssets(
    db,
    workspace,
    cuts.flatMap(({ label }) => idsOf(label)),
  );
  return cuts.flatMap(({ label, shape = ratioOf(film.brief), language, seconds: cutdown = null }) => {
    const [asset, poster = null, captions = null] = idsOf(label).map((id) => stored.get(id)?.id);
    const named = language && {
      code: language.code,
      name: languageName(language.code) ?? language.code,
      voiced: language.voiced,
    };
    return asset ? { shape, language: named ?? null, cutdown, asset, poster, captions } : [];
  });
}
