import type { Clause } from './clause.ts';
import type { Commentary, Reason } from './commentary.ts';
import { isVerb, oneOf } from './free-text.ts';
import type { Call, ParseContext } from './phrase.ts';

/**
 * Commentary that no phrase matches: "the client hates the music", "I talk so slowly". It is recognised by its shape, a
 * subject and a predicate. It is ignored only if none of its words could affect an edit, and only beside an instruction
 * that it explains.
 */

const MOST_WORDS = 16;

const PEOPLE = oneOf(`clients? boss manager team editor producer viewers? audience followers customers? people folks
  everyone everybody nobody no_one someone guest host speaker wife husband partner mum mom dad kids students friends?`);
const PLATFORMS = oneOf('instagram insta ig tiktok youtube linkedin facebook reels');
const PRONOUNS = oneOf('i im ive we were weve she he they theyre theyve it its thats theres there you nothing');
const PREDICATE = oneOf(`is 's are was were has have had isnt arent wasnt doesnt dont didnt cant wont can will got came
  went said told rang broke fell ran froze took kept thinks? looks? sounds? feels? seems? drags? runs? goes gets? keeps? takes? hates? loves? likes? finds?
  watch(?:es)? needs? wants? makes? comes? ends? starts? stops? adds? disappears? appears? flashes drowns? [a-z]{3,}ed`);
const IMPLIED_I = oneOf(
  'recorded filmed shot_(?:this|it) not_(?:feeling|loving|keen|a_fan) first_time new_(?:here|to) sending posting',
);
const BARE_NOUNS = oneOf('wind noise audio sound lighting colou?rs background pacing deadline');
const SHAPE = new RegExp(
  String.raw`^(?:${IMPLIED_I}|${PRONOUNS} \S|(?:\S+ ){1,6}${PREDICATE}(?: |$)|(?:way |far |a bit )?too \w+$)`,
);
const SUBJECT = new RegExp(
  String.raw`^(?:${PRONOUNS}|${PEOPLE}|${PLATFORMS}|${IMPLIED_I}|${BARE_NOUNS}|the|this|that|these|those|my|our|her|his|their|most|some|many|everything|too|way)\b`,
);

const WISH = oneOf(`wants? wanted needs? needed should shouldnt must ought would wouldnt could id wed prefers? rather
  wish hop(?:e|ing) ask(?:s|ed|ing)? requires? expects? supposed meant means? better missing lacks? forgot please
  (?:has|have|got)_to gotta`);
const LIMIT = oneOf(`if unless except only instead otherwise or but until when once after before also as_well too$ same
  other rest both either than else again already not_(?:the|that|this|it|now|yet)`);
const RETRACTION = oneOf(`actually wait mind joking kidding sure unsure maybe might back myself later undo cancel ignore
  fine ok okay stays? alone`);
const MEASURE =
  oneOf(`[0-9]\\S* two three four five six seven eight nine ten fifteen twenty thirty forty fifty sixty half
  twice double seconds? minutes? percent credits? dollars? budget limit free`);
const OUTCOME = oneOf(`muted gone deleted removed trimmed faded reversed vertical square horizontal landscape portrait
  louder quieter faster slower shorter longer brighter darker warmer cooler bigger smaller captions? subtitles? logo
  watermark transitions? black upside sideways top bottom corner (?:goes|belongs)_(?:at|in|over|under|between)`);
const AFFECTS_EDIT = new RegExp(String.raw`["$]|\b(?:${WISH}|${LIMIT}|${RETRACTION}|${MEASURE}|${OUTCOME})\b`);
/** A purpose that says how far to go: "so it fits the music". */
const SETS_AMOUNT =
  /\b(fits?|match\w*|lines?|sync\w*|starts?|ends?|lasts?|cover\w*|overlap\w*|under|over|plays?|comes?)\b/;
/** These read like wishes or limits, but only give a reason. */
const HARMLESS = new RegExp(
  String.raw`\b${oneOf(`(?:dont|doesnt|do_not|does_not|no_longer)_(?:really_)?(?:need|want) not_needed nobody_(?:needs|wants)
    the_(?:rights|licen[cs]e)_(?:to|for) first_time (?:a|much|looks?|flows?|sounds?|works?|reads?|feels?|hear_[a-z]+)_better
    actually(?=_hear|_read|_see) than_(?:i|we)_(?:thought|expected)`)}\b`,
  'g',
);
/** "YouTube prefers 60 fps" names a format, and explains only a change of format. */
const PLATFORM_RULE = new RegExp(`^${PLATFORMS} (?:only )?(?:wants|needs|likes|prefers|takes|requires|accepts) `);
const EVERYDAY_VERB = /^(can|do|dont|have|get|keep|take|make|how|what|tell|slow|clean|use|give|let|show|post|sound)$/;

/** Words of complaint, and the tools that answer them. Beside any other tool, a complaint may be a request itself. */
const TOPICS: [RegExp, RegExp][] = [
  [
    /\b(colou?rs?|dark|bright|washed|dull|flat|orange|yellow|blue|red|green|cold|lighting|\w+exposed|gloomy|dim)\b/,
    /grade|Text/,
  ],
  [
    /\b(loud\w*|quiet|nois[ey]|hiss\w*|hum\w*|buzz\w*|echo\w*|wind\w*|audio|volume|levels|hear|drown\w*|mic)\b/,
    /volume|mute|audioEffect|captions/,
  ],
  [/\b(shaky|wobbly|blurry|pixelated|grainy|soft|focus|crooked|tilted)\b/, /upscale/],
  [/\b(long|drags?|slow\w*|fast|rushed|rambl\w+|paus\w+|silences?)\b/, /speed|silences|duration|shorts|move|trim|cut/],
  [/\b(abrupt\w*|sudden\w*|jarring|harsh)\b/, /fade|transition|volume|easing/],
  [/\b(font|typo|misspel\w+|spel\w+|tiny|small|read)\b/, /Text|duration|captions|upscale|speed/],
  [/\b(send|share|submit|post|upload)\b/, /export|resize|reframe|shorts/],
];
const ENDS: [RegExp, RegExp][] = [
  [/\b(the (very )?(start|beginning|opening))\b/, /^(dropStart|dropBoth|keepEnd|in|both)$|\.(cut|delete)$/],
  [/\bthe (very )?(end|ending)\b/, /^(dropEnd|dropBoth|keepStart|out|both)$|\.(cut|delete)$/],
  [/\bthe middle\b/, /\.cut$/],
];
const DISLIKE = /\b(hates?|wrong|awful|terrible|horrible|bad|ugly|off|not|\w+nt)\b/;
const REMOVES = /\.(delete|deleteTrack|trim|cut|replace)$/;

const PART =
  /\b(start|beginning|opening|end|ending|middle|part|bit(?! (?:too|\w+$))|section|moment|point|sometimes|first|last|where)\b/;
const QUALITY = oneOf('audio sound volume levels colou?rs lighting pacing pace picture voice mic room');
/** Something other than a person or a quality of the piece, which a later "it" might mean. */
const A_THING = new RegExp(
  String.raw`\b(?:the|an?|my|our|her|his|some) (?!(?:${PEOPLE}|${QUALITY}|bit|little|lot|tad|touch|whole|video)\b)\w`,
);

/** `connective` is what stands before the clause, and `next` the words after it, with their connective. */
export function parseReason(
  clause: Clause,
  connective: string,
  next: string,
  { findItems }: ParseContext,
): Commentary | undefined {
  const mentions = clause.mentions().filter(({ target }) => target.by !== 'selection');
  const named = (at: number) => mentions.some(({ from, to }) => at >= from && at < to);
  const words = clause.body.map(({ word, quoted }, at) => (named(at) ? 'ITEM' : quoted ? '"' : word));
  const normalised = words.join(' ').replace(/ITEM( ITEM)+/g, 'ITEM');
  const plain = normalised.replace(HARMLESS, 'is');
  if (PLATFORM_RULE.test(normalised) && words.length <= 6)
    return { target: null, reason: { normalised, linked: false } };
  const instructs = plain.split(' ').some((word) => isVerb(word) && !EVERYDAY_VERB.test(word));
  if (words.length > MOST_WORDS || !(named(0) || SUBJECT.test(normalised)) || !SHAPE.test(normalised)) return undefined;
  if (instructs || AFFECTS_EDIT.test(plain) || /\b(and|plus|then|but)\b|[&+]/.test(connective)) return undefined;
  if (/\bso\b/.test(connective) && SETS_AMOUNT.test(normalised)) return undefined;
  if (/^(, )?(and|plus|then|but|also)\b/.test(next) && connective === '') return undefined;

  const about = mentions[0]?.target;
  if (mentions.some(({ target }) => findItems(target).length === 0)) return undefined;
  const pointsBack = /\b(it|them|that|those|its|there)\b/.test(next);
  const thing = A_THING.test(plain);
  if (pointsBack && (mentions.length > 1 || PART.test(normalised))) return undefined;
  if (pointsBack && !about && thing && !/\b(it|its|this)\b/.test(normalised)) return undefined;
  return {
    target: about ?? null,
    aboutPart:
      pointsBack &&
      (!about || thing || /\b(in|on|of|during|behind|from) ITEM|ITEM ('s \w+ is|has|audio|sound)/.test(plain)),
    reason: {
      about,
      normalised,
      linked: /\b(so|because|since|as|cos|coz|cuz|bc)\b/.test(connective) || /^(, )?so\b/.test(next),
    },
  };
}

/** Whether the reason is a complaint of the kind that this tool answers. */
export const isAnsweredBy = ({ normalised }: Reason, tool: string): boolean =>
  TOPICS.some(([words, tools]) => words.test(normalised) && tools.test(tool));

/** Whether the reason is a plausible one for making this call. */
export function explains(reason: Reason, { tool, input }: Call): boolean {
  // What is said around a request for new media may describe that media.
  const { how, direction, source } = input as { how?: string; direction?: string; source?: object };
  if ((source && 'step' in source) || /^(film|publish)\.|^generate\.(?!upscale|transcript)/.test(tool)) return false;
  const { normalised, about, linked } = reason;
  if (PLATFORM_RULE.test(normalised)) return /resize|reframe|frameRate/.test(tool);
  // Commentary on one end of a clip may be saying where the edit goes.
  const end = ENDS.find(([words]) => words.test(normalised));
  if (end && !about && !end[1].test(how ?? direction ?? tool)) return false;
  if (end && /^timeline\.(trim|cut)$/.test(tool)) return end[1].test(how ?? tool);
  if (REMOVES.test(tool) && (about || linked || /^(it|its|that|thats|they|theyre)\b/.test(normalised))) return true;
  const complains = !about && !linked && DISLIKE.test(normalised) && A_THING.test(normalised);
  return isAnsweredBy(reason, tool) || !(complains || TOPICS.some(([words]) => words.test(normalised)));
}
