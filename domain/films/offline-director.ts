import { sum } from 'd3-array';
import { whyUnspeakable } from '../purchases/draft-models.ts';
import { capitalised, truncated } from '../words.ts';
import { type Beat, mergeBeats, sentencesOf } from './beats.ts';
import { type Board, fitDurations, MAX_IN_VIEW, narrated, type Shot, secondsToSay } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { castBoard } from './casting.ts';
import { DEFAULT_SHOT_SECONDS } from './pricing.ts';
import { MOVES, readScript, type ScriptedBoard } from './script.ts';

// Writes a board with no language model. Each line is the person's own words, or a stock line that claims nothing.

const sentence = (text: string): string => capitalised(/[.!?…。！？]["”']?$/.test(text) ? text : `${text}.`);
const beat = (shown: string, narration = '', title = ''): Beat => ({ picture: capitalised(shown), narration, title });

/** Half a minute of speech. */
const MAX_LINE = 400;

const CLAUSE_BREAK =
  /\s*[;:]\s+|\s+[-–—]\s+|,?\s+(?:and )?then\s+|,?\s+(?=(?:featuring|showing|mentioning|highlighting|opening (?:on|this|next|in|at|soon|\w+day))\b)|,\s+(?:and\s+)?(?=(?:with|now|open|from|only|just|where|which|made|built|free|available|every|all|no|it|we|they|\p{L}{3,}ing)\b)/iu;
const SHOW = /^(?:and )?(?:show(?:ing)?|highlight(?:ing)?|include|including|focus on)\s+/i;
const SAY = /^(?:and )?(?:mention(?:ing)?|say(?:ing)?|tell (?:people|them|viewers))(?: that)?\s+/i;

/** Splits a description into its subject, and each further thing said about it. */
function clausesOf(about: string): string[] {
  return sentencesOf(about)
    .flatMap((each) => each.split(CLAUSE_BREAK))
    .map((each) => each.replace(/^[\s,]+|[\s,.]+$/g, ''))
    .filter(Boolean);
}

function beatFor(detail: string): Beat {
  const words = detail.replace(SHOW, '').replace(SAY, '');
  const spoken = words.replace(/^which\b/i, 'it').replace(/^["“']|["”']$/g, '');
  return beat(spoken.replace(/^(with|featuring)\s+/i, ''), sentence(spoken));
}

const STOCK_SHOTS: Record<FilmBrief['genre'], [picture: string, narration: string][]> = {
  promo: [
    ['A first look at %', 'Come and take a look. It will only take a moment.'],
    ['Close on the details of %', 'Now, a little closer. Take in the details.'],
    ['People discovering %', 'Picture it as part of your day. Who would you tell first?'],
    ['%, from a new angle', 'Here it is from another side. Curious yet?'],
  ],
  explainer: [
    ['The big picture: %', 'First, the big picture. What is it all about?'],
    ['Close on the details: %', 'Now, a closer look. Which details matter most?'],
    ['An everyday example: %', 'Think about where you might meet it.'],
    ['Step by step: %', 'Take it one step at a time.'],
    ['A common question: %', 'What would you want to know?'],
    ['What to remember: %', "So, what's worth remembering?"],
  ],
  greeting: [
    ['Warm lights and flowers: %', 'Today, we are thinking of you.'],
    ['A card and a wrapped gift: %', 'This one is just for you.'],
    ['Smiling friends and family: %', ''],
    ['Stars in an evening sky: %', ''],
  ],
  story: [
    ['Wide: %', ''],
    ['Close: %', ''],
    ['From above: %', ''],
    ['Following alongside: %', ''],
  ],
};

function bookends({ genre, title, brand }: FilmBrief, subject: string): [opening: Beat, closing: Beat] {
  const name = title ?? truncated(capitalised(subject), 70);
  const greeting = /\bnew\b/i.test(subject) ? 'Introducing' : 'Meet';
  const [hello, goodbye] = {
    promo: [`${greeting} ${subject}`, `${sentence(title ?? subject)} See for yourself.`],
    explainer: [`Let's look at ${subject}`, 'Thanks for watching.'],
    story: [subject, ''],
    greeting: [name, 'With all our best wishes.'],
  }[genre];
  const last = brand.name ?? (genre === 'story' ? 'The end' : name);
  return [
    beat(`Establishing shot: ${subject}`, sentence(hello ?? subject), name),
    beat(`Closing shot: ${subject}`, goodbye, last),
  ];
}

/** With pictures and no subject there is nothing to say about them, and the pictures are the film. */
function beatsFromPictures({ shots, own, genre }: FilmBrief): Beat[] {
  return Array.from({ length: shots.usual }, (_, index) => {
    const lines = ['Take a look.', ...STOCK_SHOTS.promo.slice(1).map(([, line]) => line)];
    const line = index === shots.usual - 1 ? 'See for yourself.' : lines[index];
    return beat(`The subject of ${own[index % own.length]?.name}`, genre === 'promo' ? line : '');
  });
}

const subjectOf = ({ about, title, brand }: FilmBrief): string | undefined =>
  clausesOf(about)[0] ?? title ?? brand.name;

function beatsFromWords(brief: FilmBrief): Beat[] {
  const subject = subjectOf(brief);
  if (!subject) return beatsFromPictures(brief);
  const details = clausesOf(brief.about).slice(1);
  // Stock lines are English, and would sound wrong around words that are not.
  const foreign = whyUnspeakable(subject) !== undefined;
  const genre = foreign ? 'story' : brief.genre;
  const [opening, closing] = bookends({ ...brief, genre }, subject);
  if (foreign) [opening.narration, closing.title] = [subject, brief.brand.name ?? opening.title];

  const { usual, max } = brief.shots;
  const total = Math.min(max, Math.max(usual, details.length + 2, brief.own.length + 2));
  if (total === 1) return mergeBeats([opening, ...details.map(beatFor)], 1);
  const ends = total === 2 && details.length ? [] : [closing];
  const room = total - 1 - ends.length;
  const told = mergeBeats(details.map(beatFor), Math.max(1, room));
  const stockShots = STOCK_SHOTS[genre];
  const filler = Array.from({ length: room - told.length }, (_, index) => {
    const [picture = '', narration = ''] = stockShots[index % stockShots.length] ?? [];
    const shown = picture.replace('%', () => subject);
    return beat(shown, index < stockShots.length ? narration : '');
  });
  return [opening, ...filler.slice(0, 1), ...told, ...filler.slice(1), ...ends];
}

/** Shortens stock lines, then drops lines, until the narration fits. A dropped line's picture stays. */
function fitNarration(all: Beat[], seconds: number): Beat[] {
  const stock = (each: Beat) => Number(!each.narration.toLowerCase().includes(each.picture.toLowerCase()));
  const beats = all.map((each) => {
    if (each.narration.length > MAX_LINE) return { ...each, narration: '' };
    const crowded = stock(each) && secondsToSay(each.narration) > seconds / all.length;
    return crowded ? { ...each, narration: sentencesOf(each.narration)[0] ?? '' } : each;
  });
  const cost = ({ narration }: Beat) => Math.max(secondsToSay(narration), Math.min(1.5, seconds / beats.length));
  let excess = sum(beats, cost) - seconds;
  const unsaid = new Set<Beat>();
  for (const each of beats.toSorted((a, b) => stock(b) - stock(a) || b.narration.length - a.narration.length)) {
    if (excess <= 0) break;
    excess -= cost(each) - cost({ ...each, narration: '' });
    unsaid.add(each);
  }
  return beats.map((each) => (unsaid.has(each) ? { ...each, narration: '' } : each));
}

/** Own pictures go under the shots that carry no title, spread evenly, and under the others only if they must. */
function ownPictures(beats: Beat[], brief: FilmBrief): Map<number, string | undefined> {
  const { own } = brief;
  if (!subjectOf(brief)) return new Map(beats.map((_, index) => [index, own[index % own.length]?.id]));
  const untitled = beats.flatMap((each, index) => (each.title ? [] : index));
  const places = untitled.length >= own.length ? untitled : beats.map((_, index) => index);
  return new Map(own.map(({ id }, index) => [places[Math.floor((index * places.length) / own.length)] ?? 0, id]));
}

const MUSIC: Record<FilmBrief['genre'], string> = {
  promo: 'Bright',
  explainer: 'Calm',
  story: 'Gentle',
  greeting: 'Warm',
};

function boardFromWords(brief: FilmBrief): Board {
  const written = beatsFromWords(brief);
  const voiced = brief.narration ? written : written.map((each) => ({ ...each, narration: '' }));
  const beats = fitNarration(voiced, brief.seconds ?? voiced.length * DEFAULT_SHOT_SECONDS);
  const { cast = [], places = [] } = brief;
  const assets = ownPictures(beats, brief);
  const shots = beats.map(
    ({ picture, narration, title }, index): Shot => ({
      scene: places[Math.floor((index * places.length) / beats.length)]?.name ?? '',
      prompt: truncated(picture, 1000),
      seconds: DEFAULT_SHOT_SECONDS,
      camera: MOVES[index % MOVES.length] ?? 'push',
      transition: index && brief.tier !== 'video' ? 'dissolve' : 'cut',
      lines: narrated(narration),
      title: truncated(title, 200),
      characters: cast.slice(0, MAX_IN_VIEW).map(({ name }) => name),
      asset: assets.get(index),
    }),
  );
  return {
    title: '',
    style: '',
    music: '',
    characters: cast,
    scenes: places,
    shots: fitDurations(shots, brief.seconds),
  };
}

/** The board, with what its card should say of how the script was read and who speaks in which voice. */
export function sketchFilm(brief: FilmBrief): ScriptedBoard {
  const { board, flags, notes } = brief.script
    ? readScript(brief.script, brief)
    : { board: boardFromWords(brief), flags: [], notes: [] };
  const title = brief.title ?? (board.title || truncated(capitalised(subjectOf(brief) ?? 'Untitled'), 70));
  const style = [brief.mood, board.style || 'cinematic, with consistent light and colour'].filter(Boolean).join(', ');
  const mood = capitalised(brief.musicStyle ?? brief.mood ?? MUSIC[brief.genre]);
  const music = (!brief.musicStyle && board.music) || `${mood} instrumental music for ${title}`;
  const cast = castBoard({ ...board, title, style: truncated(capitalised(style), 1000), music }, brief);
  return { board: cast.board, flags, notes: [...notes, ...cast.notes] };
}

export const directOffline = (brief: FilmBrief): Board => sketchFilm(brief).board;
