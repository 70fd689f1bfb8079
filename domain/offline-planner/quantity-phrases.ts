import { FILM_ID } from '../films/brief.ts';
import { framesPerSecond, secondsOnClock, toSeconds } from '../time.ts';
import { type Phrase, phrase, type Slots } from './phrase.ts';

const ONES = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const ORDINALS = `first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
  fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth`.split(/\s+/);

const COLOURS = {
  white: '#ffffff',
  black: '#000000',
  grey: '#808080',
  gray: '#808080',
  red: '#e53935',
  orange: '#fb8c00',
  yellow: '#fdd835',
  gold: '#ffc107',
  green: '#43a047',
  teal: '#00897b',
  blue: '#1e88e5',
  navy: '#1a237e',
  purple: '#8e24aa',
  pink: '#ec407a',
};

const ASPECTS = {
  '9:16': `vertical|verticle|vertically|portrait|tall|upright|9:16|9 (x|by) 16|
      [for] (tiktok|tik tok|[instagram] (reels|stories)|youtube shorts)`,
  '16:9': 'horizontal|horizontally|landscape|wide|widescreen|wide screen|16:9|16 (x|by) 9',
  '1:1': 'square|1:1|1 (x|by) 1',
  '4:5': '4:5|4 (x|by) 5',
  '4:3': '4:3|4 (x|by) 3',
  '3:4': '3:4|3 (x|by) 4',
  '21:9': '21:9|21 (x|by) 9|ultrawide|ultra wide',
};

const SECOND = '(s|sec|secs|second|seconds)';
const MINUTE = '(m|min|mins|minute|minutes)';
const UNIT = `(${SECOND} #unit=1|${MINUTE} #unit=60|(h|hr|hour|hours) #unit=3600|(ms|millisecond|milliseconds)
  #unit=0.001)`;

const listed = <Value>(entries: [string, Value][]) => entries.map(([words, value]) => phrase(words, () => value));

/** Slots that are one token of a certain shape. */
export const TOKEN_SLOTS: Record<string, (word: string) => unknown> = {
  filmId: (word) => (FILM_ID.test(word) ? word : undefined),
  number: (word) => (/^(\d+|\d*\.\d+)$/.test(word) ? Number(word) : undefined),
  ordinal: (word) => (/^[1-9]\d*(st|nd|rd|th)$/.test(word) ? Number.parseInt(word, 10) : undefined),
  seconds: (word) => (/^\d+(:[0-5]\d){1,2}(\.\d+)?$/.test(word) ? secondsOnClock(word) : undefined),
  colour: (word) => (/^#[0-9a-f]{6}$/.test(word) ? word : undefined),
};

export const QUANTITY_PHRASES: { [Kind in keyof Slots]?: Phrase<Slots[Kind]>[] } = {
  number: [
    ...listed(ONES.map((word, value) => [word, value])),
    ...TENS.flatMap((tens, index) =>
      listed(ONES.slice(0, 10).map((ones, value) => [value ? `${tens} ${ones}` : tens, 20 + index * 10 + value])),
    ),
    ...listed([
      ['(a|one) hundred', 100],
      ['(a|one) hundred [and] fifty', 150],
      ['two hundred', 200],
      ['a dozen', 12],
      ['one and a half|one point five', 1.5],
      ['one and a quarter', 1.25],
      ['two and a half', 2.5],
      ['one point two five', 1.25],
    ]),
  ],
  count: [
    phrase('{n:number}', ({ n = 0 }) => (Number.isInteger(n) && n > 0 ? n : undefined)),
    phrase('[a] (couple|pair) [of]', () => 2),
  ],
  ordinal: listed(ORDINALS.map((word, index) => [word, index + 1])),
  seconds: [
    phrase(
      `[about|around|roughly|like|exactly] {n:number} [and a half #half=yes] ${UNIT} [or so]`,
      ({ n = 0, half, unit }) => (n + (half ? 0.5 : 0)) * Number(unit),
    ),
    phrase(
      `[about|around] (a|an|one) ${UNIT} [and a half #half=yes]`,
      ({ half, unit }) => (half ? 1.5 : 1) * Number(unit),
    ),
    phrase(
      `([a] half [a|an|of a] #n=0.5|[a] quarter [of a] #n=0.25|[a] couple [of] #n=2) ${UNIT}`,
      ({ n, unit }) => Number(n) * Number(unit),
    ),
    phrase(`{m:number} ${MINUTE} [and] {s:number} [${SECOND}]`, ({ m = 0, s = 0 }) => m * 60 + s),
    phrase(`a minute [and] {s:number} [${SECOND}]`, ({ s = 0 }) => 60 + s),
    phrase('{n:count} (frame|frames)', ({ n = 0 }, { timeline }) => n / framesPerSecond(timeline.fps)),
  ],
  span: [
    phrase('{length:seconds}', ({ length }) => length),
    phrase('second|sec', () => 1),
    phrase('minute [and a half #half=yes]', ({ half }) => (half ? 90 : 60)),
    phrase('half [a] second', () => 0.5),
  ],
  time: [
    phrase('[the] [exactly|around|about] {at:seconds} [mark|point]', ({ at }) => at),
    phrase('{at:seconds} in #penalty=0.1', ({ at }) => at),
    phrase('the (start|beginning|end #end=yes) of {of:item} #penalty=0.5', ({ of, end }, { findItems }) => {
      const [item, other] = of && of.by !== 'only' ? findItems(of) : [];
      return item && !other ? toSeconds(item.start + (end ? item.duration : 0)) : undefined;
    }),
    phrase('second {at:number}', ({ at }) => at),
    phrase(
      `[the|my] [current] (playhead|play head|cursor|position|time) [position]|[right] here|this (point|spot)|
        where (i am|the playhead is)`,
      (_, { focus }) => (focus.playhead === undefined ? undefined : toSeconds(focus.playhead)),
    ),
  ],
  percent: [
    phrase(
      `[about|around] (a third #share=0.33|a quarter #share=0.25|a fifth #share=0.2|a tenth #share=0.1|
        three quarters #share=0.75)`,
      ({ share }) => Number(share),
    ),
    phrase('[about|around|roughly|like] {n:number} (%|percent|per cent)', ({ n = 0 }) => n / 100),
  ],
  aspect: listed(Object.entries(ASPECTS).map(([ratio, words]) => [words, ratio])),
  colour: listed(Object.entries(COLOURS)),
};
