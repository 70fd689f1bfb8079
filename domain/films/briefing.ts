import { Refusal, refuse } from '../errors.ts';
import { requireWithin } from '../limits.ts';
import type { Asset } from '../projects/asset.ts';
import { howToConnect } from '../purchases/catalogue.ts';
import { chooseModels, findModel, keepsSound, requireAvailable } from '../purchases/choice.ts';
import { type Catalogue, isDraft, type Model } from '../purchases/models.ts';
import type { Skill } from '../purchases/order.ts';
import { sizeFor } from '../tools/inputs.ts';
import type { ToolContext } from '../tools/tool.ts';
import { count, quoted } from '../words.ts';
import { MAX_SHOT_SECONDS, MAX_SHOTS, secondsOf } from './board.ts';
import type { FilmBrief, Tier } from './brief.ts';
import { isTranslation } from './deliverables.ts';
import { keptIn } from './kept.ts';
import type { FilmOrder } from './order.ts';
import { ANY_PICTURE } from './pieces.ts';
import { DEFAULT_SHOT_SECONDS } from './pricing.ts';
import { longestShotSeconds, readScript } from './script.ts';

/** A draft film uses only drafts, and a paid one none. */
export function modelsFor(
  catalogue: Catalogue,
  tier: Tier,
  wants: { narration: boolean; music: boolean },
): Pick<FilmBrief, 'models' | 'fallbacks'> {
  const models = catalogue.models.filter((model) => isDraft(model) === (tier === 'draft'));
  const fallbacks: Record<string, Model[]> = {};
  function choose(skill: Skill, files: Asset[] = []): Model {
    if (models.every((model) => model.skill !== skill || catalogue.unconnected?.[model.provider])) {
      const problem = `A film at the ${tier} tier needs a paid ${skill} model.`;
      throw new Refusal('configuration', `${problem} ${howToConnect(catalogue, skill)}.`);
    }
    const [first, ...others] = chooseModels({ ...catalogue, models }, skill, files);
    const able = others.filter((model) => keepsSound(first, model));
    requireAvailable(catalogue, [first, ...able]);
    // One model may make pictures both with references and without, and have other fallbacks for each.
    const ids = [...(fallbacks[first.id] ?? []), ...able].map(({ id }) => id);
    const listed = catalogue.fallbacks?.[first.id]?.filter((id) => ids.includes(id)) ?? [];
    if (able.length)
      fallbacks[first.id] = [...new Set([...listed, ...ids])].flatMap((id) => findModel(catalogue, id) ?? []);
    return first;
  }
  const chosen: FilmBrief['models'] = { image: choose('image'), edit: choose('image', [ANY_PICTURE]) };
  if (tier === 'video') chosen.video = choose('video', [ANY_PICTURE]);
  if (wants.narration) chosen.voice = choose('voice');
  if (wants.music) chosen.music = choose('music');
  return { models: chosen, fallbacks: Object.keys(fallbacks).length ? fallbacks : undefined };
}

/** A film uses paid models when the workspace's default model is a paid one, as any other generation does. */
function defaultTier({ models }: Catalogue): Tier {
  const paid = (skill: Skill) => models.find((model) => model.skill === skill && !isDraft(model));
  const leads = (skill: Skill) => paid(skill) && paid(skill) === models.find((model) => model.skill === skill);
  return leads('video') ? 'video' : leads('image') ? 'stills' : 'draft';
}

const exactly = (number: number) => ({ min: number, usual: number, max: number });

function shotRange({ shots, seconds }: FilmOrder, own: number): FilmBrief['shots'] {
  if (shots) return exactly(shots);
  const fewest = seconds ? Math.ceil(seconds / 8) : 1;
  const max = Math.max(seconds ? Math.ceil(seconds / 4) : 8, own && own + (seconds && seconds < 2 * own + 4 ? 0 : 2));
  const usual = Math.max(seconds ? Math.round(seconds / DEFAULT_SHOT_SECONDS) : 4, own && own + 2, fewest);
  return { min: Math.max(fewest, own), usual: Math.min(usual, max), max };
}

function requireFeasible({ shots, seconds, own }: FilmBrief): void {
  requireWithin(shots.max, MAX_SHOTS, 'Shots in a film');
  const many = count(shots.max, 'shot');
  if (own.length > shots.max) refuse(`${many} cannot show all ${own.length} of your files. Ask for more shots.`);
  if (!seconds) return;
  if (seconds < shots.min / 2) refuse(`${many} do not fit in ${seconds} s: a shot lasts at least half a second.`);
  if (seconds > shots.max * MAX_SHOT_SECONDS)
    refuse(`${many} cannot fill ${seconds} s: a shot lasts at most ${MAX_SHOT_SECONDS} s.`);
}

/** A script sets the film's shots and length. A count or a length that was asked for has to fit it. */
function sizedByScript(brief: FilmBrief, asked?: number): FilmBrief {
  const fewest = brief.seconds ? Math.ceil(brief.seconds / Math.min(12, longestShotSeconds(brief))) : 1;
  const range = asked ? exactly(asked) : { min: Math.min(fewest, MAX_SHOTS), usual: fewest, max: MAX_SHOTS };
  const { shots } = readScript(brief.script ?? '', { ...brief, shots: range }).board;
  const needed = secondsOf(shots);
  const sized = { ...brief, shots: exactly(shots.length), seconds: needed };
  if (brief.seconds && needed > brief.seconds && shots.some(({ lines }) => lines.length > 0)) {
    const problem = `The script takes about ${needed} s to say, and the film is to last ${brief.seconds} s.`;
    refuse(`${problem} Shorten the script, or ask for a longer film.`);
  }
  requireFeasible({ ...sized, seconds: brief.seconds, own: [] });
  return sized;
}

/** The script that is given as text, or else as a file. */
function scriptOf({ script, deliver }: FilmOrder, files: Asset[], context: ToolContext): string | undefined {
  const scriptsIn = (some: Asset[]) => some.filter((each) => each.kind === 'script' && !isTranslation(deliver, each));
  const [file, another] = scriptsIn(files).length ? scriptsIn(files) : scriptsIn(context.refs);
  if (!file) return script;
  if (script || another)
    refuse(
      `A film has one script, and this has ${quoted(file.name)} and ${another ? quoted(another.name) : 'one in the request'}. Send just one.`,
    );
  return context.analyses('script', [file.id]).get(file.id)?.text;
}

/** Turns what was asked for into a brief, with its files, models and brand bound. */
export function briefFor(order: FilmOrder, context: ToolContext): FilmBrief {
  const { about = '', genre, title, mood, voice, musicStyle, narration, captions, review, stops, retakes } = order;
  const files = order.assets?.map((asset) => context.asset({ asset })) ?? context.refs;
  const script = scriptOf(order, files, context);
  // A file called logo is a logo, not a shot.
  const logo = files.find(({ kind, name }) => kind === 'image' && /(^|[^a-z])logo(?![a-z])/i.test(name));
  const font = files.find(({ kind }) => kind === 'font');
  const { brand: workspaceBrand } = context.workspace.settings;
  const brand = { ...workspaceBrand, logo: logo?.id ?? workspaceBrand.logo, font: font?.id ?? workspaceBrand.font };
  const { cast, places } = keptIn(`${about}\n${script ?? ''}`, context.workspace.cast ?? [], order.characters);
  const portraits = (cast ?? []).flatMap(({ photo }) => (photo ? context.asset({ asset: photo }) : []));
  if (portraits.some(({ kind }) => kind !== 'image')) refuse("A character's photo must be a still picture.");
  const notShots = [brand.logo, ...portraits.map(({ id }) => id)];
  const own = files.flatMap(({ id, kind, name }) =>
    (kind === 'image' || kind === 'video') && !notShots.includes(id) ? { id, kind, name } : [],
  );
  if (!about && !script && !title && !workspaceBrand.name && own.length === 0)
    refuse('Say what the film is about, as in: make a trailer for our new bakery.');

  const ownMusic = order.music ? files.find(({ kind }) => kind === 'audio')?.id : undefined;
  const tier = order.tier ?? defaultTier(context.catalogue);
  const shapes = order.deliver?.shapes ?? [];
  const brief: FilmBrief = {
    ...{ about, genre, title, mood, script, voice, musicStyle, narration, captions, review, stops, retakes },
    ...{ tier, own, cast, places, ownMusic, brand },
    ...sizeFor(shapes.includes(order.aspect) ? order.aspect : (shapes[0] ?? order.aspect), order.resolution),
    seconds: order.seconds && Math.round(order.seconds * 2) / 2,
    shots: shotRange(order, own.length),
    ...modelsFor(context.catalogue, tier, { narration, music: order.music && !ownMusic }),
    budget: 0,
  };
  if (script) return sizedByScript(brief, order.shots);
  requireFeasible(brief);
  return brief;
}
