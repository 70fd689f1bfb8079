import { z } from 'zod';
import { refuse } from '../errors.ts';
import { secondsOf } from '../films/board.ts';
import { FILM_RATE, type FilmBrief, type FilmFacts, modelsIn, TIERS, type Tier } from '../films/brief.ts';
import { briefFor, modelsFor } from '../films/briefing.ts';
import { sketchFilm } from '../films/offline-director.ts';
import { filmOrder, name, text } from '../films/order.ts';
import { PRODUCE_PHRASES, REMAKE_PHRASES, UPGRADE_PHRASES } from '../films/phrases.ts';
import type { PlannedPiece } from '../films/pieces.ts';
import { costOfPieces, costRange } from '../films/pricing.ts';
import { splitByReuse } from '../films/reuse.ts';
import { describeSound, withSoundModels } from '../films/sound-models.ts';
import { requireSayable } from '../films/sound-pieces.ts';
import { isSpoken } from '../films/speech.ts';
import { listInWords } from '../purchases/choice.ts';
import { type Cost, costsMoney, isDraft, type Model } from '../purchases/models.ts';
import { toTicks } from '../time.ts';
import { count, quoted } from '../words.ts';
import { defineTool, type Effect, type Tool, type ToolContext } from './tool.ts';

const TIER_LABELS: Record<Tier, string> = { draft: 'draft film', stills: 'film of stills', video: 'video film' };

/** Each model once, with its fallbacks. */
function namesOf(models: Model[], { fallbacks }: FilmBrief): string {
  const lists = models.map(({ id }) => listInWords([id, ...(fallbacks?.[id] ?? []).map((each) => each.id)]));
  return [...new Set(lists)].join(fallbacks ? '; ' : ', ');
}

const modelsOfPieces = (pieces: PlannedPiece[]) => pieces.map(({ model }) => model);

function filmEffect(
  { catalogue }: ToolContext,
  brief: FilmBrief,
  cost: Cost,
  title: string,
  seconds: number,
  change: string,
): Effect {
  const { width, height } = brief;
  const picture = { width, height, fps: FILM_RATE };
  return {
    kind: 'film',
    change,
    brief: { ...brief, budget: cost.high },
    cost,
    paid: modelsIn(brief).some((model) => costsMoney(catalogue, model)),
    name: title,
    output: { kind: 'video', duration: toTicks(seconds), picture, sound: { channels: 2, sampleRate: 48_000 } },
  };
}

const produce = defineTool({
  name: 'film.produce',
  description:
    'Make a whole film of several shots (a trailer, ad, explainer, story or screenplay) as a new project and a rendered file, with narration, music, titles, captions and the brand.',
  input: filmOrder,
  risk: 'spends',
  phrases: PRODUCE_PHRASES,
  examples: ['make a 20-second trailer for our new bakery', 'make a vertical explainer about solar power in 6 shots'],
  effect(input, context) {
    const asked = briefFor(input, context);
    const { board: sketch, notes, flags } = sketchFilm(asked);
    const { title, shots } = sketch;
    const brief = withSoundModels(asked, sketch, context.catalogue, input.speech);
    requireSayable(brief, shots);
    const { min, max } = brief.shots;
    const { voice, music } = brief.models;
    const unspoken = voice && shots.some(({ lines }) => lines.some(({ text }) => !isSpoken(brief, text)));
    const parts = [
      min === max ? count(max, 'shot') : `${min} to ${max} shots`,
      `${brief.width}x${brief.height}`,
      brief.own.length > 0 && `${count(brief.own.length, 'file')} of your own`,
      voice && (unspoken ? 'captions for the lines that the draft voice cannot say' : 'narration'),
      ...describeSound(brief, sketch),
      (music || brief.ownMusic) && 'music',
      brief.brand.logo && 'the logo',
      brief.review && 'a stop to review the board',
    ];
    const models = Object.values(brief.models).flatMap((model) => (model && !isDraft(model) ? model : []));
    const length = brief.seconds ? `${brief.seconds} s ` : '';
    const change = `Make the ${length}${TIER_LABELS[brief.tier]} ${quoted(title)}: ${parts.filter(Boolean).join(', ')}`;
    const on = models.length ? `, on ${namesOf(models, brief)}` : '';
    const effect = filmEffect(
      context,
      brief,
      costRange(brief, sketch),
      title,
      brief.seconds ?? secondsOf(shots),
      change + on,
    );
    return { ...effect, ...(notes.length > 0 && { notes }), ...(flags.length > 0 && { flags }) };
  },
});

const film = name.optional().describe("A finished film's title. Default: the latest");

function finishedFilm({ workspace: { films = [] } }: ToolContext, title?: string): FilmFacts {
  const found = films.find(({ board }) => !title || board.title.toLowerCase().includes(title.toLowerCase()));
  if (found) return found;
  refuse(title ? `No recent film is called ${quoted(title)}.` : 'No film is finished yet.');
}

function newVersionEffect(
  context: ToolContext,
  source: FilmFacts,
  brief: FilmBrief,
  wanted: PlannedPiece[],
  change: string,
): Effect {
  const { title, shots } = source.board;
  const seconds = secondsOf(shots.filter((_, index) => !source.dropped.includes(index + 1)));
  return filmEffect(context, brief, costOfPieces(wanted, brief.retakes), title, seconds, change);
}

const upgrade = defineTool({
  name: 'film.upgrade',
  description: 'Make a finished film again at a higher tier, keeping its board and whatever is already good enough.',
  input: z.object({
    film,
    tier: z.enum(['stills', 'video']).optional().describe('Default: the next tier up'),
    speech: filmOrder.shape.speech,
  }),
  risk: 'spends',
  phrases: UPGRADE_PHRASES,
  examples: ['move the film up a tier', 'upgrade the film to video'],
  effect(input, context) {
    const source = finishedFilm(context, input.film);
    const [was, title] = [source.brief, quoted(source.board.title)];
    const tier = input.tier ?? TIERS[TIERS.indexOf(was.tier) + 1];
    if (!tier || TIERS.indexOf(tier) <= TIERS.indexOf(was.tier)) {
      refuse(`${title} is already at the ${was.tier} tier.`);
    }
    const models = modelsFor(context.catalogue, tier, { narration: was.narration, music: Boolean(was.models.music) });
    const higher = { ...was, tier, ...models, review: false, from: { film: source.id } };
    const brief = withSoundModels(higher, source.board, context.catalogue, input.speech);
    requireSayable(brief, source.board.shots);
    const { wanted } = splitByReuse(source, brief);
    const on = namesOf(modelsOfPieces(wanted), brief);
    const edits = source.edited ? '. The edits made to its project stay there, and will not be in the new film' : '';
    const change = `Move ${title} up to a ${TIER_LABELS[tier]} with ${['the same board', ...describeSound(brief, source.board)].join(', ')}, on ${on}${edits}`;
    return newVersionEffect(context, source, brief, wanted, change);
  },
});

const remake = defineTool({
  name: 'film.remake',
  description: 'Make one shot of a finished film again, for the price of that shot. The rest is kept, with any edits.',
  input: z.object({
    film,
    shot: z.int().refine(Boolean, 'Shots count from 1').describe('Counts from 1; -1 is the last'),
    prompt: text.max(1000).optional().describe('What it should show instead'),
    notes: text.max(500).optional().describe('What to do differently'),
  }),
  risk: 'spends',
  phrases: REMAKE_PHRASES,
  examples: ['remake shot 3', 'redo shot 2 of the film with warmer light'],
  effect({ film: title, shot: place, prompt, notes }, context) {
    const source = finishedFilm(context, title);
    const { board, brief: was } = source;
    const shot = place < 0 ? board.shots.length + 1 + place : place;
    const called = `shot ${shot} of ${quoted(board.title)}`;
    if (!board.shots[shot - 1] || source.dropped.includes(shot)) {
      refuse(`There is no ${called}; its board has ${count(board.shots.length, 'shot')}.`);
    }
    if (source.removed.includes(shot)) {
      refuse(`The picture of ${called} is no longer in its project. Restore it first.`);
    }
    const { models, fallbacks } = modelsFor(context.catalogue, was.tier, { narration: false, music: false });
    const from = { film: source.id, remake: { shot, prompt, notes } };
    const again = { ...was, models: { ...was.models, ...models }, fallbacks, review: false, from };
    const brief = withSoundModels(again, board, context.catalogue, was.speech ?? 'voiceover');
    const { wanted } = splitByReuse(source, brief);
    if (wanted.length === 0) {
      refuse(`Your own file is ${called}. To replace it, say: remake shot ${shot} to show ...`);
    }
    const change = `Remake ${called}, on ${namesOf(modelsOfPieces(wanted), brief)}`;
    return newVersionEffect(context, source, brief, wanted, change);
  },
});

export const FILM_TOOLS: Tool[] = [produce, upgrade, remake];
