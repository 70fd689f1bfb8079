import { group, least } from 'd3-array';
import { splitAfter } from '../../lists.ts';
import type { Word } from '../../projects/analysis.ts';
import { awaitedStep } from '../../projects/asset.ts';
import { type Cue, joinWords } from '../../projects/transcript.ts';
import { frameLength, type Range, type Ticks, toTicks } from '../../time.ts';
import { applyUnchecked, type Command } from '../../timeline/commands.ts';
import { middleOf, onTimeline, overlapping, playedAt, subtract } from '../../timeline/ranges.ts';
import {
  durationOf,
  endOf,
  type Item,
  isAudible,
  isCaption,
  isMedia,
  isSilenced,
  itemsOf,
  type MediaItem,
  rangeOf,
  type TextItem,
  type Timeline,
  type Track,
} from '../../timeline/timeline.ts';
import { stretched } from '../editing/ripple.ts';
import type { ToolContext } from '../tool.ts';
import { captionItems, captionName, MAX_PAUSE, sequence } from './captions.ts';
import { assetsOf, type SpokenRange, spokenRanges, storedWords, wordsHeardIn } from './speech.ts';
import { type CaptionWord, type SpokenCaption, spokenCaptions } from './spoken-captions.ts';

/** A clip after an edit, with the part of its asset that it plays. */
type Piece = SpokenRange & { track: number };

/** A caption's word, where it is heard after an edit. */
type MovedWord = Range & { word: CaptionWord; index: number; of: SpokenCaption; piece: Piece };

/** What a caption will say, and when. It takes its id and its look from `caption`. */
type Draft = Cue & { caption: TextItem };

interface Edit {
  before: Timeline;
  after: Timeline;
  pieces: Map<string, Piece[]>;
  transcripts: ReadonlyMap<string, readonly Word[]>;
  newId: ToolContext['newId'];
  /** Words that the edit mutes leave their captions. */
  dropsMuted: boolean;
}

const COPY_LENGTH_TOLERANCE = toTicks(0.1);

const clipsOf = (timeline: Timeline) => itemsOf(timeline).filter(isAudible);
const speedOf = (clip: MediaItem) => clip.speed ?? 1;
const playbackOf = (timeline: Timeline) =>
  itemsOf(timeline)
    .filter(isMedia)
    .map((clip) => [clip.asset, clip.start, clip.duration, clip.sourceStart, clip.speed])
    .join();

/** What is left of each clip, by its id. A clip's first piece keeps its id, and the others come after that one. */
function piecesOf(
  before: Timeline,
  after: Timeline,
  isCopy: (was: MediaItem, now: MediaItem) => boolean,
): Map<string, Piece[]> {
  const old = new Map(clipsOf(before).map((clip) => [clip.id, clip]));
  const pieces = new Map<string, Piece[]>();
  after.tracks.forEach((each, track) => {
    let latest: Piece[] = [];
    for (const { clip, ...range } of spokenRanges(each, after)) {
      const piece = { ...range, clip, track };
      const [was, last] = [old.get(clip.id), latest.at(-1)];
      if (was) {
        latest = was.asset === clip.asset || isCopy(was, clip) ? [piece] : [];
        pieces.set(clip.id, latest);
      } else if (last?.clip.asset === clip.asset && piece.start > last.start) latest.push(piece);
    }
  });
  return pieces;
}

function movedWords(of: SpokenCaption, pieces: Map<string, Piece[]>): MovedWord[] {
  return of.words.flatMap((word, index) => {
    const { clip, source } = word.heard;
    const [piece] = overlapping(pieces.get(clip.id) ?? [], { start: middleOf(source), end: middleOf(source) + 1 });
    const [heard] = piece ? onTimeline(piece.clip, [source]) : [];
    return piece && heard ? { start: heard.start, end: heard.end, word, index, of, piece } : [];
  });
}

export const captionText = (words: readonly CaptionWord[]): string =>
  splitAfter(words, (word, next) => word.line !== next.line)
    .map(joinWords)
    .join('\n');

/** Whether the edit moved a caption whole, and all its words just as far. */
function keptStep(run: MovedWord[], { caption, words }: SpokenCaption, edited?: Item): edited is TextItem {
  if (run.length < words.length || edited?.duration !== caption.duration) return false;
  return run.every(({ word: { heard }, piece }) => {
    const [was, now] = [heard.clip, piece.clip].map((clip) => playedAt(clip, heard.source.start)) as [Ticks, Ticks];
    // A piece's trim is rounded to a tick, which slow motion magnifies.
    return speedOf(piece.clip) === speedOf(heard.clip) && Math.abs(now - was - (edited.start - caption.start)) < 100;
  });
}

/** A caption for words that are still heard together. It comes and goes as far from them as it did, within their clips. */
function draftOf(run: MovedWord[], edited: ReadonlyMap<string, Item>, frame: Ticks): Draft {
  const [first, last] = [run[0] as MovedWord, run.at(-1) as MovedWord];
  const { caption, words } = first.of;
  const own = edited.get(caption.id);
  if (keptStep(run, first.of, own)) return { ...rangeOf(own), text: caption.text, caption };

  const margin = ({ word, piece }: MovedWord, length: Ticks) =>
    Math.abs(length) < frame ? 0 : Math.round(length * Math.min(1, speedOf(word.heard.clip) / speedOf(piece.clip)));
  const lead = first.index === 0 ? margin(first, first.word.heard.start - caption.start) : 0;
  const tail = last.index === words.length - 1 ? margin(last, endOf(caption) - last.word.heard.end) : 0;
  return {
    start: Math.max(first.piece.clip.start, first.start - lead),
    end: Math.min(endOf(last.piece.clip), last.end + Math.max(0, tail)),
    text: run.length === words.length ? caption.text : captionText(run.map(({ word }) => word)),
    caption,
  };
}

/** Captions for the words that lengthening a clip brought back, if its recording is captioned on this track. */
function restoredDrafts(spoken: SpokenCaption[], { before, after, pieces, transcripts, newId }: Edit): Draft[] {
  return before.tracks
    .flatMap((track) => spokenRanges(track, before))
    .flatMap(({ clip: was, ...played }) => {
      const [piece] = pieces.get(was.id) ?? [];
      if (!piece) return [];
      const gained = subtract([piece], [played]);
      const words = gained.flatMap((range) => wordsHeardIn({ ...range, clip: piece.clip }, transcripts.get(was.asset)));
      if (words.length === 0) return [];
      const siblings = spoken.filter((each) => each.words.some(({ heard }) => heard.clip.asset === was.asset));
      const nearest = least(siblings, ({ caption }) => Math.abs(caption.start - was.start));
      const fresh = nearest ? captionItems([words], after, newId, nearest.caption.style) : [];
      return fresh.map((caption) => ({ ...rangeOf(caption), text: caption.text, caption }));
    });
}

/** The captions of one track, laid out over their words. `end` is where the timeline ends without them. */
function followClips(spoken: SpokenCaption[], track: Track, edit: Edit, end: Ticks): TextItem[] {
  const edited = new Map(track.items.map((item) => [item.id, item]));
  const moved = spoken
    .flatMap((each) => movedWords(each, edit.pieces))
    .filter(({ word, piece }) => !edit.dropsMuted || !isSilenced(piece.clip) || isSilenced(word.heard.clip))
    .sort((a, b) => a.piece.track - b.piece.track || a.start - b.start);
  const restored = restoredDrafts(spoken, edit);
  const parted = (word: MovedWord, next: MovedWord) =>
    next.start - word.end > MAX_PAUSE || restored.some(({ start, end }) => end > word.end && start <= next.start);
  const comeApart = (word: MovedWord, next: MovedWord) =>
    word.of !== next.of || word.index > next.index || (word.piece !== next.piece && parted(word, next));
  const drafts = splitAfter(moved, comeApart).map((run) => draftOf(run, edited, frameLength(edit.after.fps)));
  const used = new Set<string>();
  return sequence([...drafts, ...restored], { start: 0, end }, edit.after).map((draft) => {
    const id = used.has(draft.caption.id) ? edit.newId('item') : draft.caption.id;
    used.add(id);
    return { ...withText(stretched(draft.caption, draft.end - draft.start), draft.text), id, start: draft.start };
  });
}

export const withText = (caption: TextItem, text: string): TextItem =>
  text === caption.text ? caption : { ...caption, text, name: captionName(text) };

/** A caption that was itself split shares its words out between its parts. */
function shareOut({ words }: SpokenCaption, parts: TextItem[]): TextItem[] {
  if (parts.length < 2) return parts;
  const shares = group(words, ({ heard }) => parts.findLast(({ start }) => start <= middleOf(heard)) ?? parts[0]);
  return parts.flatMap((part) => (shares.has(part) ? withText(part, captionText(shares.get(part) ?? [])) : []));
}

/** The items that an edit made of each caption, by its id: itself, and the copies that splitting it put after it. */
function partsOf(track: Track, old: ReadonlySet<string>): Map<string, TextItem[]> {
  const runs = splitAfter(track.items.filter(isCaption), (part, next) => old.has(next.id) || part.text !== next.text);
  return new Map(runs.map((parts) => [(parts[0] as TextItem).id, parts]));
}

/** Puts captions in the place of others on a track. Those that would cover a title there go on a track of their own. */
function swapCaptions({ newId }: Edit, track: Track, old: TextItem[], fresh: TextItem[]): Command[] {
  const there = new Map(old.map((caption) => [caption.id, caption]));
  const others = track.items.filter(({ id }) => !there.has(id)).map(rangeOf);
  const fits = (caption: TextItem) => overlapping(others, rangeOf(caption)).length === 0;
  const isThere = ({ id, start, duration, text }: TextItem) => {
    const caption = there.get(id);
    return caption?.start === start && caption.duration === duration && caption.text === text;
  };
  const kept = new Set(fresh.filter((caption) => fits(caption) && isThere(caption)).map(({ id }) => id));
  const ids = old.map(({ id }) => id).filter((id) => !kept.has(id));
  const items = fresh.filter((caption) => fits(caption) && !kept.has(caption.id));
  const displaced = fresh.filter((caption) => !fits(caption));
  const commands: Command[] = [];
  if (ids.length) commands.push({ type: 'removeItems', ids });
  if (items.length) commands.push({ type: 'addItems', track: track.id, items });
  if (displaced.length) {
    const id = newId('track');
    commands.push({ type: 'addTrack', track: { id, kind: 'text', name: 'Captions' } });
    commands.push({ type: 'addItems', track: id, items: displaced });
  }
  return commands;
}

/**
 * For a timeline, a function that completes an edit of it, so that its captions say the words that are still heard, when
 * they are heard. `named` are the items that the edit was aimed at: a caption among them that it deletes stays deleted.
 * A clip that is muted whole keeps its captions, for viewers to read; `dropsMuted` is for an edit that mutes a range.
 */
export function captionFollower(before: Timeline, context: ToolContext) {
  let found: { transcripts: Edit['transcripts']; spoken: Map<string, SpokenCaption[]> } | undefined;
  function findSpeech() {
    const transcripts = storedWords(
      assetsOf(clipsOf(before)).filter((asset) => !awaitedStep(asset)),
      context,
    );
    return { transcripts, spoken: spokenCaptions(before, transcripts) };
  }

  /** Other media at the same trim says the same if it keeps the clip's name, as an upscaled copy does, or is as long, as a graded one is. */
  function isCopy(was: MediaItem, now: MediaItem): boolean {
    if (was.sourceStart !== now.sourceStart) return false;
    if (was.name === now.name) return true;
    const [old, fresh] = [was, now].map(({ asset }) => context.asset({ asset }).duration) as [Ticks, Ticks];
    return Math.abs(old - fresh) < COPY_LENGTH_TOLERANCE;
  }

  return (commands: Command[], named: readonly string[] = [], dropsMuted = false): Command[] => {
    if (!itemsOf(before).some(isCaption)) return commands;
    const after = applyUnchecked(before, commands);
    const old = new Set(itemsOf(before).map(({ id }) => id));
    const parts = new Map(after.tracks.flatMap((track) => [...partsOf(track, old)]));
    const clipsChanged = dropsMuted || playbackOf(before) !== playbackOf(after);
    if (!clipsChanged && ![...parts].some(([id, { length }]) => old.has(id) && length > 1)) return commands;

    found ??= findSpeech();
    const { transcripts, spoken } = found;
    const edit = {
      before,
      after,
      transcripts,
      pieces: piecesOf(before, after, isCopy),
      newId: context.newId,
      dropsMuted,
    };
    const deleted = new Set(named.filter((id) => !parts.has(id)));
    const partsFor = ({ caption }: SpokenCaption) => parts.get(caption.id) ?? [];
    const followed = new Set<Item>([...spoken.values()].flat().flatMap(partsFor));
    const uncaptioned = after.tracks.map((track) => ({
      ...track,
      items: track.items.filter((item) => !followed.has(item)),
    }));
    const end = durationOf({ ...after, tracks: uncaptioned });

    const swaps = after.tracks.flatMap((track) => {
      const captions = (spoken.get(track.id) ?? []).filter(({ caption }) => !deleted.has(caption.id));
      if (captions.length === 0) return [];
      const fresh = clipsChanged
        ? followClips(captions, track, edit, end)
        : captions.flatMap((each) => shareOut(each, partsFor(each)));
      return swapCaptions(edit, track, captions.flatMap(partsFor), fresh);
    });
    return [...commands, ...swaps];
  };
}
