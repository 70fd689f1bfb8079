import { z } from 'zod';
import { refuse } from '../errors.ts';
import { secondsOf } from '../films/board.ts';
import { FILM_RATE, type FilmBrief, type FilmFacts, modelsIn, TIERS, type Tier } from '../films/brief.ts';
import { briefFor, modelsFor } from '../films/briefing.ts';
import { cutsOf, deliveryOrder, describeCuts, describeDelivery, sizeOf, withDelivery } from '../films/deliverables.ts';
import { sketchFilm } from '../films/offline-director.ts';
import { filmOrder, name, text } from '../films/order.ts';
import { PRODUCE_PHRASES } from '../films/phrases.ts';
import type { PlannedPiece } from '../films/pieces.ts';
import { costOfPieces, costRange } from '../films/pricing.ts';
import { PICTURE_PARTS, takeToChoose } from '../films/retakes.ts';
import { boardForVersion, splitByReuse } from '../films/reuse.ts';
import { describeSound, withSoundModels } from '../films/sound-models.ts';
import { requireSayable } from '../films/sound-pieces.ts';
import { isSpoken } from '../films/speech.ts';
import { describeStops } from '../films/stages.ts';
import { DELIVER_PHRASES, REMAKE_PHRASES, TAKE_PHRASES, UPGRADE_PHRASES } from '../films/version-phrases.ts';
import { findModel, listInWords, requireAvailable } from '../purchases/choice.ts';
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
): Effect & { kind: 'film' } {
  const picture = { ...sizeOf(brief, cutsOf(brief)[0]), fps: FILM_RATE };
  return {
    kind: 'film',
    change: brief.deliver ? `${change}. It delivers ${describeCuts(brief)}` : change,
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
    const { board: sketch, notes: read, flags } = sketchFilm(asked);
    const { title, shots } = sketch;
    const sounded = withSoundModels(asked, sketch, context.catalogue, input.speech);
    const brief = input.deliver ? withDelivery(sounded, input.deliver, sketch, context) : sounded;
    const notes = [...read, ...describeDelivery(brief, sketch)];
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
      describeStops(brief),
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

const film = name.optional().describe("A finished film's id. Default: the project's own, or else the latest");
const shotNumber = z.int().refine(Boolean, 'Shots count from 1').describe('Its number on the board; -1 is the last');

/** An approval covers one film, whichever are finished after it. */
const bindFilm = <Input extends { film?: string }>(input: Input, context: ToolContext): Input => ({
  ...input,
  film: context.film(input.film).id,
});

const called = ({ id, board }: FilmFacts) => `${quoted(board.title)} (${id})`;

/** The number of a shot that is still in the film. */
function shotIn(source: FilmFacts, place: number): number {
  const { shots } = source.board;
  const shot = place < 0 ? shots.length + 1 + place : place;
  const name = `shot ${shot} of ${quoted(source.board.title)}`;
  if (!shots[shot - 1] || source.dropped.includes(shot))
    refuse(`There is no ${name}; its board has ${count(shots.length, 'shot')}.`);
  if (source.removed.some((each) => each.shot === shot))
    refuse(`The picture of ${name} is no longer in its project. Restore it first.`);
  return shot;
}

/** The brief of a new version. It does not stop where the finished film did. */
const versionOf = ({ id, brief }: FilmFacts, change?: Omit<FilmBrief['from'] & {}, 'film'>): FilmBrief => ({
  ...brief,
  review: false,
  stops: undefined,
  from: { film: id, ...change },
});

function newVersionEffect(
  context: ToolContext,
  source: FilmFacts,
  brief: FilmBrief,
  wanted: PlannedPiece[],
  change: string,
): Effect {
  const { title, shots } = source.board;
  const seconds = secondsOf(shots.filter((_, index) => !source.dropped.includes(index + 1)));
  const on = wanted.length ? `, on ${namesOf(modelsOfPieces(wanted), brief)}` : '';
  const effect = filmEffect(context, brief, costOfPieces(wanted, brief.retakes), title, seconds, change + on);
  const notes = describeDelivery(brief, boardForVersion(source, brief), source.edited);
  return { ...effect, paid: effect.paid && wanted.length > 0, ...(notes.length > 0 && { notes }) };
}

const upgrade = defineTool({
  name: 'film.upgrade',
  description: 'Make a finished film again at a higher tier, keeping its board, its edits and whatever is good enough.',
  input: z.object({
    film,
    tier: z.enum(['stills', 'video']).optional().describe('Default: the next tier up'),
    speech: filmOrder.shape.speech,
    stops: filmOrder.shape.stops,
  }),
  risk: 'spends',
  phrases: UPGRADE_PHRASES,
  examples: ['move the film up a tier', 'upgrade the film to video'],
  bind: bindFilm,
  effect(input, context) {
    const source = context.film(input.film);
    const was = source.brief;
    const tier = input.tier ?? TIERS[TIERS.indexOf(was.tier) + 1];
    if (!tier || TIERS.indexOf(tier) <= TIERS.indexOf(was.tier)) {
      refuse(`${quoted(source.board.title)} is already at the ${was.tier} tier.`);
    }
    const models = modelsFor(context.catalogue, tier, { narration: was.narration, music: Boolean(was.models.music) });
    // Nothing of a draft's pictures is kept, so they are bought in the shape that is now wanted most.
    const size = was.tier === 'draft' && sizeOf(was, cutsOf(was)[0]);
    const higher = { ...versionOf(source), ...size, tier, ...models, stops: input.stops };
    const brief = withSoundModels(higher, source.board, context.catalogue, input.speech);
    requireSayable(brief, source.board.shots);
    const { wanted } = splitByReuse(source, brief);
    const parts = [
      'the same board',
      source.edited && "its project's edits",
      ...describeSound(brief, source.board),
      describeStops(brief),
    ];
    const change = `Move ${called(source)} up to a ${TIER_LABELS[tier]} with ${parts.filter(Boolean).join(', ')}`;
    return newVersionEffect(context, source, brief, wanted, change);
  },
});

const remake = defineTool({
  name: 'film.remake',
  description: 'Make one shot of a finished film again, for the price of that shot. The rest is kept, with any edits.',
  input: z.object({
    film,
    shot: shotNumber,
    prompt: text.max(1000).optional().describe('What it should show instead'),
    notes: text.max(500).optional().describe('What to do differently'),
  }),
  risk: 'spends',
  phrases: REMAKE_PHRASES,
  examples: ['remake shot 3', 'redo shot 2 of the film with warmer light'],
  bind: bindFilm,
  effect({ film, shot: place, prompt, notes }, context) {
    const source = context.film(film);
    const { board, brief: was } = source;
    const shot = shotIn(source, place);
    const { models, fallbacks } = modelsFor(context.catalogue, was.tier, { narration: false, music: false });
    const version = versionOf(source, { remake: { shot, prompt, notes } });
    const again = { ...version, models: { ...was.models, ...models }, fallbacks };
    const brief = withSoundModels(again, board, context.catalogue, was.speech ?? 'voiceover');
    const { wanted } = splitByReuse(source, brief);
    if (wanted.length === 0)
      refuse(`Shot ${shot} is your own clip. To replace it, say: remake shot ${shot} to show ...`);
    const parts = [
      `Remake shot ${shot} of ${called(source)}`,
      prompt && `to show ${quoted(prompt, 1000)}`,
      !prompt && board.shots[shot - 1]?.asset && 'from your photo',
      notes && `with the notes ${quoted(notes, 500)}`,
    ];
    return newVersionEffect(context, source, brief, wanted, parts.filter(Boolean).join(' '));
  },
});

const take = defineTool({
  name: 'film.take',
  description: 'Put another take of a shot in a finished film, such as the one from before a remake. It buys nothing.',
  input: z.object({
    film,
    shot: shotNumber,
    take: z.int().min(1),
    part: z.enum(PICTURE_PARTS).optional().describe('Default: the one that is seen'),
  }),
  risk: 'spends',
  phrases: TAKE_PHRASES,
  examples: ['use take 1 of shot 3'],
  bind: bindFilm,
  effect(input, context) {
    const source = context.film(input.film);
    const { shot, part, take } = takeToChoose(source.takes, { ...input, shot: shotIn(source, input.shot) });
    const change = `Use take ${take} of shot ${shot} in ${called(source)}`;
    return newVersionEffect(context, source, versionOf(source, { take: { shot, part, take } }), [], change);
  },
});

const deliver = defineTool({
  name: 'film.deliver',
  description:
    'Give a finished film other shapes (such as vertical), languages, cut-downs, a poster frame or caption files. Only voiced lines are bought.',
  input: z.object({ film, ...deliveryOrder.shape }),
  risk: 'spends',
  phrases: DELIVER_PHRASES,
  examples: ['deliver the film in 16:9, 9:16 and 1:1', 'dub the film in French', 'give the film a 6-second cut-down'],
  bind: bindFilm,
  effect({ film, ...order }, context) {
    if (Object.values(order).every((each) => each === undefined))
      refuse('Say what to deliver: shapes, languages, cut-downs, a poster frame or caption files.');
    const source = context.film(film);
    const version = versionOf(source);
    // New lines are in the voices that the film has, at today's price.
    const voice = findModel(context.catalogue, version.models.voice?.id) ?? version.models.voice;
    const brief = withDelivery({ ...version, models: { ...version.models, voice } }, order, source.board, context);
    const { wanted } = splitByReuse(source, brief);
    for (const { model, fallbacks = [] } of wanted) requireAvailable(context.catalogue, [model, ...fallbacks]);
    const bought = wanted.length ? `, and buy ${count(wanted.length, 'line')}` : '';
    return newVersionEffect(
      context,
      source,
      brief,
      wanted,
      `Cut ${called(source)} again from the pictures that it has${bought}`,
    );
  },
});

export const FILM_TOOLS: Tool[] = [produce, upgrade, remake, take, deliver];
