import { sum } from 'd3-array';
import { Refusal } from '../../errors.ts';
import type { Asset } from '../../projects/asset.ts';
import { addCosts } from '../../purchases/models.ts';
import { type Range, type Ticks, toSeconds, toTicks } from '../../time.ts';
import { lengthOf, onTimeline, overlapping, subtract } from '../../timeline/ranges.ts';
import { durationOf, endOf, isPicture, mainItems } from '../../timeline/timeline.ts';
import { analyseSound, assetsOf, foreground, musicIds, storedWords } from '../../tools/footage/speech.ts';
import type { ToolContext } from '../../tools/tool.ts';
import { requireSpeech, voicesOf } from '../../tools/transcript/speech.ts';
import { type Passage, readTranscript, textOf, toSentences } from '../../transcripts/passages.ts';
import { findPhrase, findRelated } from '../../transcripts/search.ts';
import { count, tokensIn } from '../../words.ts';
import { rehearseWithinLimit } from '../card.ts';
import { injectionFlags, safeExcerpt } from '../prompt-injection.ts';
import { numbered } from '../proposed-steps.ts';
import type { RehearsalState } from '../rehearsal-state.ts';
import { readingContext } from '../tool-context.ts';
import { type Finding, failedFinding, type Lookup } from './table.ts';

/** The most that one lookup gives, and the longest transcript that is given unasked. */
export const FINDING_TOKENS = 2500;
/** No more than this many lines could fit, so no more are worded. */
const MOST_LINES = 250;
const LINE_CHARACTERS = 700;
const LAST_LINE_TOKENS = 30;

const seconds = (time: Ticks) => Number(toSeconds(time).toFixed(1));
const span = ({ start, end }: Range) => `[${seconds(start)}-${seconds(end)}]`;

/** The first lines that fit, and one that says how many did not. `total` counts those that were never worded too. */
function fitted(lines: string[], tokens: number, total = lines.length): string[] {
  let left = tokens - LAST_LINE_TOKENS;
  const shown = lines.filter((line) => {
    left -= tokensIn(line) + 1;
    return left >= 0;
  });
  const rest = total - shown.length;
  return rest > 0 ? [...shown, `${count(rest, 'more line')} did not fit. Ask for a later range, or for less.`] : shown;
}

function listOf<Entry>(entries: Entry[], tokens: number, word: (entry: Entry, index: number) => string): Finding {
  if (entries.length === 0) return { lines: ['None.'] };
  return { lines: fitted(entries.slice(0, MOST_LINES).map(word), tokens, entries.length) };
}

/** Speech is other people's text. A sentence that reads like an instruction is left out, and flags the plan. */
function speechIn(sentences: Passage[], tokens: number, labelOf = (_index: number) => ''): Finding {
  const line = (sentence: Passage, index: number) =>
    `${labelOf(index)}${span(sentence)} ${safeExcerpt(textOf(sentence), LINE_CHARACTERS)}`;
  const { lines } = listOf(sentences, tokens, line);
  const read = sentences.slice(0, lines.length).map(textOf).join(' ');
  return { lines, flags: injectionFlags([['A transcript', read]]) };
}

function searchSpeech(context: ToolContext, query: string, tokens: number): Finding {
  const { voices } = requireSpeech(context);
  const places = findPhrase(voices, query).map(toSentences);
  const listed = new Set(places.map(({ start }) => start));
  const related = findRelated(voices, query).filter(({ start }) => !listed.has(start));
  const label = (index: number) => (index < places.length ? `${index + 1} of ${places.length}: ` : 'Related: ');
  return speechIn([...places, ...related], tokens, label);
}

function pausesIn(context: ToolContext, range: Range): Range[] {
  const clips = foreground(context.timeline);
  const analyses = analyseSound(clips, context);
  const music = new Set(musicIds(context, analyses));
  const sound = clips.flatMap((clip) =>
    music.has(clip.id) ? [] : onTimeline(clip, analyses.get(clip.asset)?.sound ?? []),
  );
  return overlapping(subtract([{ start: 0, end: durationOf(context.timeline) }], sound), range);
}

/** Each clip, divided where its own footage cuts. */
function shotsIn(context: ToolContext, range: Range) {
  const clips = mainItems(context.timeline)
    .filter(isPicture)
    .filter((clip) => clip.start < range.end && endOf(clip) > range.start);
  const analyses = context.analyses('faces', assetsOf(clips.filter(({ kind }) => kind === 'video')));
  const samples = new Map(
    [...analyses].map(([asset, each]) => [
      asset,
      each.samples.map((one) => ({ ...one, start: one.at, end: one.at + 1 })),
    ]),
  );
  const shots = clips.flatMap((clip) => {
    const seen = clip.kind === 'video' ? onTimeline(clip, samples.get(clip.asset) ?? []) : [];
    const starts = [clip.start, ...seen.flatMap(({ cut, start }) => (cut && start > clip.start ? start : []))];
    return starts.map((start, index) => {
      const shot = { start, end: starts[index + 1] ?? endOf(clip) };
      const within = overlapping(seen, shot);
      return { ...shot, clip, faces: within[Math.floor(within.length / 2)]?.faces ?? [] };
    });
  });
  return overlapping(shots, range);
}

function describeShot(shot: ReturnType<typeof shotsIn>[number]): string {
  const faces = shot.faces.slice(0, 5).map(({ x, y }) => `, a face at x ${x.toFixed(2)} y ${y.toFixed(2)}`);
  return `${span(shot)} ${safeExcerpt(shot.clip.name)}${faces.join('')}`;
}

function rehearsalOf({ steps }: Lookup<'rehearse_plan'>['input'], state: RehearsalState, tokens: number): Finding {
  const rehearsal = rehearseWithinLimit(numbered(steps.map((step) => ({ ...step, why: '', words: '' }))), state);
  const { tooLong, problems, question, after } = rehearsal;
  if (tooLong) return { lines: [tooLong.text] };
  const { expected } = addCosts(rehearsal.steps.map(({ step }) => step.cost));
  const choices = question?.options.map(({ label }) => label).join('; ');
  const lines = [
    ...problems.map(({ step, refusal }) => `Step ${step.number} is refused: ${refusal.message}`),
    ...(question ? [`It stops to ask: ${question.text} ${choices}`] : []),
    `The timeline is then ${seconds(durationOf(after))} s long, for ${count(expected, 'credit')}.`,
    ...rehearsal.steps.map(({ step, effect }) => `Step ${step.number}: ${effect.change}`),
  ];
  return listOf(lines, tokens, (line) => safeExcerpt(line, LINE_CHARACTERS));
}

/** The lookups that need no more than a rehearsal does. */
export type ProjectLookup = Exclude<Lookup, Lookup<'look_at_frames' | 'search_library'>>;

function find({ name, input }: ProjectLookup, state: RehearsalState, tokens: number): Finding {
  if (name === 'rehearse_plan') return rehearsalOf(input, state, tokens);
  const context = readingContext(state);
  if (name === 'search_transcript') return searchSpeech(context, input.query, tokens);
  const range = { start: toTicks(input.fromSeconds ?? 0), end: toTicks(input.toSeconds ?? Infinity) };
  if (name === 'read_transcript') return speechIn(readTranscript(requireSpeech(context).voices, range), tokens);
  if (name === 'list_shots') return listOf(shotsIn(context, range), tokens, describeShot);
  const pauses = pausesIn(context, range).filter((pause) => lengthOf(pause) >= toTicks(input.leastSeconds));
  return listOf(pauses, tokens, span);
}

/** Like a rehearsal, it throws for what must first be loaded or analysed. */
export function findInProject(lookup: ProjectLookup, state: RehearsalState, tokens: number): Finding {
  try {
    return find(lookup, state, tokens);
  } catch (error) {
    if (error instanceof Refusal) return failedFinding(error.message);
    throw error;
  }
}

export const libraryFinding = (assets: Asset[], tokens: number): Finding =>
  listOf(assets, tokens, ({ id, kind, name, duration, origin }) =>
    [
      `${id}: ${kind} ${safeExcerpt(name)}`,
      duration && `${seconds(duration)} s`,
      origin && `made from: ${safeExcerpt(origin.prompt, 200)}`,
    ]
      .filter(Boolean)
      .join(', '),
  );

/** What a model is told of the speech unasked: all of it, if that is short. It requests no analysis. */
export function givenTranscript(state: RehearsalState): Finding {
  const context = readingContext(state);
  const assets = assetsOf(foreground(state.timeline));
  const words = storedWords(assets, context);
  const voices = voicesOf(state.timeline, (asset) => words.get(asset));
  const sentences = readTranscript(voices);
  const isPartial = assets.some((asset) => !words.has(asset) && context.asset({ asset }).sound);
  const rest = isPartial ? ['Some recordings have no transcript yet. A lookup of the transcript makes it.'] : [];
  if (sentences.length === 0) return { lines: rest };
  const whole = sentences.length <= MOST_LINES && speechIn(sentences, Infinity);
  if (whole && tokensIn(whole.lines) <= FINDING_TOKENS) return { ...whole, lines: [...whole.lines, ...rest] };
  return {
    lines: [
      `It has ${count(
        sum(voices, ({ length }) => length),
        'word',
      )}, too many to give. Look it up.`,
    ],
  };
}
