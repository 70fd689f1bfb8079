import { splitAfter } from '../../domain/lists.ts';
import type { Rehearsal } from '../../domain/planning/rehearsal.ts';
import { type Ticks, toSeconds, toTicks } from '../../domain/time.ts';
import { covers, middleOf, playedAt, sourceAt, sourceRange } from '../../domain/timeline/ranges.ts';
import { effectOf, endOf, isCaption, itemsOf, type MediaItem, mainItems } from '../../domain/timeline/timeline.ts';
import { withCorrections } from '../../domain/transcripts/corrections.ts';
import { termsOf } from '../../domain/transcripts/search.ts';
import { type Fact, factsOf } from './facts.ts';
import { BAKERY_WORDS } from './projects.ts';

type Word = (typeof BAKERY_WORDS)[number];

/** Runs of whole sentences go by their numbers, and any other run by its words. */
function runsOf(verb: string, has: (word: Word, index: number) => unknown, words = BAKERY_WORDS): Fact[] {
  const chosen = words.filter(has);
  return splitAfter(chosen, (word, next) => words.indexOf(next) > words.indexOf(word) + 1).map((run) => {
    const [first, last] = [run[0].sentence, run.at(-1).sentence];
    const isWhole = run.length === words.filter(({ sentence }) => sentence >= first && sentence <= last).length;
    const said = termsOf(run.map(({ text }) => text).join(' ')).join(' ');
    return { verb, subject: isWhole ? `s${first}${last > first ? `-${last}` : ''}` : said, details: { in: first } };
  });
}

/** The verbs of `factsOf` that the facts about words replace. */
const REPLACED = /^(partly-)?(clips|speed|muted|volume|graded|marker|captions|undefined)$/;

/** What a plan does to the bakery's words, read from the timeline that it leaves. */
export function contentFactsOf(rehearsal: Rehearsal): Fact[] {
  const { after, steps } = rehearsal;
  const onMain = mainItems(after) as MediaItem[];
  const clips = onMain.filter(({ kind }) => kind === 'video');
  const clipOf = (word: Word) => clips.find((clip) => covers([sourceRange(clip)], word));
  const isWhole = (word: Word, clip = clipOf(word)) =>
    word.start >= sourceRange(clip).start && word.end <= sourceRange(clip).end;
  const played = (has: (clip: MediaItem, word: Word) => unknown) => (word: Word) =>
    clipOf(word) && has(clipOf(word), word);
  /** The word that is being said at a time, or else the next. */
  const wordAt = (time: Ticks) => {
    const clip = clips.find((each) => endOf(each) > time + toTicks(0.05));
    return clip && BAKERY_WORDS.find(({ end }) => end > sourceAt(clip, Math.max(time, clip.start)));
  };
  const corrected = withCorrections(BAKERY_WORDS, 'bakery.mp4', after.corrections) as Word[];
  const captions = itemsOf(after).filter(isCaption);
  const heard = corrected.filter(played((clip) => !clip.muted));
  const isBleeped = played((clip, word) => covers(effectOf(clip, 'bleep')?.ranges ?? [], word));
  const inTerms = (texts: string[]) => termsOf(texts.join(' ')).join(' ');
  const matches =
    inTerms(captions.map(({ text }) => text)) === inTerms(heard.map((word) => (isBleeped(word) ? 'bleep' : word.text)));
  const byTime = (a: Word, b: Word) => playedAt(clipOf(a), middleOf(a)) - playedAt(clipOf(b), middleOf(b));

  const changes = [
    ...runsOf('cuts', (word) => !clipOf(word)),
    ...runsOf('clips-part-of', (word) => clipOf(word) && !isWhole(word)),
    ...runsOf('bleeps', isBleeped),
    ...runsOf(
      'silences',
      played((clip) => clip.muted || clip.volume === 0),
    ),
    ...runsOf(
      'volume',
      played((clip) => clip.volume && clip.volume !== 1),
    ),
    ...runsOf(
      'speed',
      played((clip) => (clip.speed ?? 1) !== 1),
    ),
    ...runsOf(
      'graded',
      played((clip) => effectOf(clip, 'grade')),
    ),
    ...runsOf(
      'zoomed',
      played((clip) => effectOf(clip, 'zoom')),
    ),
    ...runsOf(
      'blurred',
      played((clip) => effectOf(clip, 'blur')),
    ),
    ...runsOf('corrects', (word, index) => word.text !== BAKERY_WORDS[index].text, corrected),
    ...runsOf('moves', (word) => heard.includes(word) && heard.toSorted(byTime).indexOf(word) !== heard.indexOf(word)),
    ...onMain
      .filter(({ kind }) => kind === 'image')
      .map((still) => ({
        verb: 'freezes',
        details: { in: wordAt(still.start)?.sentence, seconds: toSeconds(still.duration) },
      })),
  ];
  const splits = changes.length > 0 ? [] : clips.slice(1);
  const others = factsOf(rehearsal).filter(({ verb }) => !REPLACED.test(`${verb}`));
  const thumbnail = steps.find(({ step }) => step.tool === 'export.thumbnail')?.effect;
  return [
    ...changes,
    ...splits.map(({ start }) => ({ verb: 'splits', details: { before: inTerms([wordAt(start)?.text ?? '']) } })),
    ...after.markers.map(({ at }) => ({ verb: 'marker', details: { in: wordAt(at)?.sentence } })),
    ...captions.slice(0, 1).map(({ style }) => ({
      verb: matches ? 'captions' : 'captions-of-other-words',
      details: { words: style.highlight ? 'lit' : 'plain' },
    })),
    ...others.map((fact) => {
      if (fact.verb === 'render' && thumbnail?.format === fact.subject)
        return {
          verb: 'thumbnail',
          details: { in: thumbnail.at === undefined ? undefined : wordAt(thumbnail.at)?.sentence },
        };
      const at = fact.details?.at;
      return at === undefined ? fact : { ...fact, details: { ...fact.details, in: wordAt(toTicks(at))?.sentence } };
    }),
  ];
}
