import { carryEdits } from '../../domain/films/carry-edits.ts';
import { cutDown } from '../../domain/films/cut-down.ts';
import { type Cut, cutsOf, sizeOf } from '../../domain/films/deliverables.ts';
import { briefIn } from '../../domain/films/footage.ts';
import { followingFaces, withClipsWhole, withoutClipsWhole } from '../../domain/films/reframing.ts';
import { assetIdsOf, itemsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { type Film, findFilm, shotsOf } from '../../store/films/films.ts';
import { filmFacts } from '../../store/films/finished.ts';
import { findAssets } from '../../store/projects/assets.ts';
import { projectAt } from '../../store/projects/projects.ts';
import { MAX_SHAPES_ALONGSIDE } from '../render/render.ts';
import type { Services } from '../services.ts';
import { footageOf, layOut } from './footage.ts';
import { reframe } from './reframe.ts';

/** A cut as its takes give it, with no edits. `scales` are of the clips that are still to be made whole. */
async function assembled(services: Services, film: Film, cut: Cut, without: number[] = []) {
  const { db } = services;
  const made = (await shotsOf(db, film.id)).filter(({ state }) => state === 'made');
  const rows = made.filter(({ number }) => !without.includes(number));
  const whole = await footageOf(db, film, rows.length ? rows : made, cut.language);
  const chosen = cut.seconds ? cutDown(whole, cut.seconds) : whole;
  const size = sizeOf(film.brief, cut);
  const { footage, faces, scales } =
    size.width === film.brief.width && size.height === film.brief.height
      ? { footage: chosen, faces: new Map(), scales: new Map() }
      : await reframe(services, film, chosen, size);
  const brief = { ...briefIn(film.brief, cut.language), ...size };
  return { timeline: followingFaces(await layOut(db, { ...film, brief }, footage), faces), scales };
}

/** One of a film's videos. A new version starts from its film's project as it is now, so that a person's edits carry over. */
export async function timelineOf(services: Services, film: Film, cut: Cut): Promise<Timeline> {
  const { db } = services;
  const source = film.brief.from && (await findFilm(db, film.brief.from.film));
  const { edited = false, removed = [] } = source ? await filmFacts(db, source.id) : {};
  const without = cut.seconds ? removed.map(({ shot }) => shot) : [];
  const { timeline: after, scales } = await assembled(services, film, cut, without);
  if (!source?.project || !edited || cut.seconds) return withClipsWhole(after, scales);

  const carried = carryEdits({
    before: (await assembled(services, source, cutsOf(source.brief)[0])).timeline,
    edited: withoutClipsWhole((await projectAt(db, source.project)).timeline),
    after,
    assets: await findAssets(db, film.workspace, assetIdsOf(after)),
    translated: Boolean(cut.language),
  });
  return withClipsWhole({ ...carried, ...(cut.shape && sizeOf(film.brief, cut)) }, scales);
}

/** A cut's timeline, and those of the later cuts that differ from it only in shape, if there are clips to decode once. */
export async function timelinesAlongside(services: Services, film: Film, cut: Cut, later: Cut[]) {
  const timelines: [Timeline, ...Timeline[]] = [await timelineOf(services, film, cut)];
  if (!itemsOf(timelines[0]).some(({ kind }) => kind === 'video')) return timelines;
  const alike = later.filter(({ language, seconds }) => language === cut.language && seconds === cut.seconds);
  for (const each of alike.slice(0, MAX_SHAPES_ALONGSIDE)) timelines.push(await timelineOf(services, film, each));
  return timelines;
}
