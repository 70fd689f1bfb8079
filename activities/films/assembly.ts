import { Refusal } from '../../domain/errors.ts';
import { idOf } from '../../domain/films/cut-ids.ts';
import { type Cut, cutsOf } from '../../domain/films/deliverables.ts';
import type { FilmRef } from '../../domain/films/progress.ts';
import type { MaySpread, Parts } from '../../domain/parts.ts';
import type { StepResult } from '../../domain/planning/step.ts';
import type { Asset } from '../../domain/projects/asset.ts';
import { formatSeconds } from '../../domain/time.ts';
import { commandsFor } from '../../domain/timeline/commands.ts';
import { isCaption, itemsOf, type Timeline } from '../../domain/timeline/timeline.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Db } from '../../store/db.ts';
import { type Film, getFilm, markFinished, shotsOf } from '../../store/films/films.ts';
import { findAssets, noteExport, saveAsset } from '../../store/projects/assets.ts';
import { createProject } from '../../store/projects/projects.ts';
import { reportProgress } from '../../store/runs/record.ts';
import { finishSteps } from '../../store/runs/runs.ts';
import type { Services } from '../services.ts';
import { timelineOf, timelinesAlongside } from './cuts.ts';
import { partsOfFilm, renderFilm } from './render.ts';

const nameOf = ({ head }: Film, { label }: Cut) => (label ? `${head.title}, ${label}` : head.title);

/** The middle of the first title, or of the first on-screen text. Otherwise the renderer picks a sharp frame. */
function posterTime({ tracks }: Timeline) {
  const [title] = ['titles', 'text'].flatMap((track) => tracks.find(({ id }) => id === track)?.items ?? []);
  return title && title.start + Math.floor(title.duration / 2);
}

/** A cut's video, and then its poster frame and its captions if they are wanted. */
async function renderFiles(
  services: Services,
  ref: FilmRef,
  film: Film,
  cut: Cut,
  [timeline, ...nextShapes]: [Timeline, ...Timeline[]],
) {
  const { brief } = film;
  const { poster, sidecar } = brief.deliver ?? {};
  const name = nameOf(film, cut);
  const files = [
    await renderFilm(services, ref, film, { id: idOf('asset', film, cut.label), name, timeline, nextShapes }),
  ];
  if (poster && !cut.seconds) {
    const frame = { id: idOf('asset', film, cut.label, 'poster'), name: `${name} poster`, at: posterTime(timeline) };
    files.push(await renderFilm(services, ref, film, { ...frame, timeline, format: 'jpg' }));
  }
  // A film with no captions in its picture still has them beside it.
  const captioned =
    sidecar && !brief.captions
      ? await timelineOf(services, { ...film, brief: { ...brief, captions: true } }, cut)
      : timeline;
  if (sidecar && itemsOf(captioned).some(isCaption)) {
    const id = idOf('asset', film, cut.label, 'captions');
    files.push(await renderFilm(services, ref, film, { id, name, timeline: captioned, format: sidecar }));
  }
  return { timeline, files };
}

async function saveCut(tx: Db, { run }: FilmRef, film: Film, cut: Cut, made: { timeline: Timeline; files: Asset[] }) {
  const [name, id] = [nameOf(film, cut), idOf('project', film, cut.label)];
  const save = { commands: commandsFor(made.timeline), author: 'agent', summary: `Assemble ${quoted(name)}`, run };
  const project = await createProject(tx, film.workspace, { ...save, id, name });
  for (const file of made.files) {
    await saveAsset(tx, film.workspace, file);
    if (cut.label) await noteExport(tx, film.workspace, project.id, file.id);
  }
  return project;
}

async function requireShots(db: Db, film: Film): Promise<number> {
  const { length } = (await shotsOf(db, film.id)).filter(({ state }) => state === 'made');
  if (length === 0) throw new Refusal('refused', 'Every shot was dropped, so there is no film to assemble.');
  return length;
}

/** Makes the project and the files of one shape, language and length other than the master's. */
export async function assembleCut(
  services: Services,
  ref: FilmRef & MaySpread & { cut: number },
): Promise<Parts | undefined> {
  const { db } = services;
  const film = await getFilm(db, ref.film);
  const cuts = cutsOf(film.brief);
  const cut = cuts[ref.cut] as Cut;
  if ((await findAssets(db, film.workspace, [idOf('asset', film, cut.label)])).size > 0) return;
  await requireShots(db, film);
  if (!ref.spread?.key)
    await reportProgress(
      db,
      ref.run,
      ref.step,
      `Assembling ${cut.label} (${ref.cut} of ${count(cuts.length, 'video')})`,
    );
  const timelines = await timelinesAlongside(services, film, cut, cuts.slice(ref.cut + 1));
  const parts = await partsOfFilm(services, ref, timelines);
  if (parts) return parts;
  const made = await renderFiles(services, ref, film, cut, timelines);
  await db.transaction((tx) => saveCut(tx, ref, film, cut, made));
}

/** Every file that a film has delivered, the master first. */
async function deliveredBy(db: Db, film: Film): Promise<Pick<StepResult, 'files' | 'extras'>> {
  const all = cutsOf(film.brief).flatMap(({ label }) => {
    const suffix = label && `-${label}`;
    return [
      { asset: idOf('asset', film, label), suffix, project: idOf('project', film, label) },
      { asset: idOf('asset', film, label, 'poster'), suffix: `${suffix}-poster.jpg` },
      { asset: idOf('asset', film, label, 'captions'), suffix: `${suffix}.${film.brief.deliver?.sidecar}` },
    ];
  });
  const stored = await findAssets(
    db,
    film.workspace,
    all.map(({ asset }) => asset),
  );
  const made = all.filter(({ asset }) => stored.has(asset));
  return made.length > 1 ? { files: made.map(({ asset }) => asset), extras: made.slice(1) } : {};
}

/** Makes the film's own project, renders it, and finishes the step. */
export async function assembleFilm(services: Services, ref: FilmRef & MaySpread): Promise<Parts | undefined> {
  const { db } = services;
  const { run, step } = ref;
  const film = await getFilm(db, ref.film);
  if (film.project) return;
  const shots = await requireShots(db, film);
  if (!ref.spread?.key) await reportProgress(db, run, step, `Assembling ${count(shots, 'shot')}`);
  const [master] = cutsOf(film.brief);
  const timeline = await timelineOf(services, film, master);
  const parts = await partsOfFilm(services, ref, [timeline]);
  if (parts) return parts;
  const made = await renderFiles(services, ref, film, master, [timeline]);
  const { id: asset, duration } = made.files[0] as Asset;

  await db.transaction(async (tx) => {
    const project = await saveCut(tx, ref, film, master, made);
    await markFinished(tx, film.id, project.id);
    await reportProgress(tx, run, step, `${quoted(project.name)} is finished, and lasts ${formatSeconds(duration)}`);
    const result = { asset, projects: [project.id], ...(await deliveredBy(tx, film)) };
    await finishSteps(tx, { id: run, chain: film.chain }, [{ number: step, status: 'done', result }]);
  });
}
