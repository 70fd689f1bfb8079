/** Free text is where an instruction could be swallowed unread, so it is refused wherever it looks like one. */

/** Any one of a list of words, as part of a regular expression. An underscore stands for a space. */
export const oneOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;

const VERB =
  oneOf(`add adjust animate apply append blur boost brighten bring caption change chop clean convert copy crop
  cut darken delete denoise do dont double draw drop duck duplicate edit email erase export extend fade fix flip generate
  get give grade have insert keep leave let list loop lose lower make create mark mirror move mute narrate normalise
  normalize overlay place play post publish push put raise reduce reframe remove rename render replace resize reverse
  rotate save send set share shorten show slide slow speed split stabilise stabilize stick swap take tell transcribe
  translate trim turn undo unmute upload upscale use write zoom how what can could would should please`);
const PRODUCT = oneOf(`music soundtrack voiceovers? voice_over narration narrator captions? subtitles? titles? text logo
  watermark transitions? crossfades? fades? sound audio shots? shorts images? pictures? photos? videos? clips? trailers?
  markers? transcript versions? variants? cutdowns? teasers? translations?`);
const CONDITION = oneOf(`if unless except but then instead otherwise whichever once until afterwards actually never dont
  not only`);
const OBJECT = oneOf('it them me the this that my everything all');
const AMOUNT = oneOf('[0-9]+ a one two three four five ten fifteen twenty thirty forty sixty');
const UNIT = oneOf('s secs? seconds? minutes? mins? frames shots credits dollars fps times k p');
const EDGE = oneOf('start beginning end front playhead');
const PART = oneOf('timeline clips? video project screen frame title intro outro');
const FORMAT = oneOf(`vertical horizontal widescreen budget credits tiktok youtube instagram letters font bold italics?
  at_the_top at_the_bottom (?:in|as)_(?:a_)?(?:portrait|landscape|square|mp4|gif|png)`);
export const LANGUAGE =
  oneOf(`english french spanish german italian portuguese dutch polish swedish russian ukrainian turkish
  arabic hindi chinese mandarin japanese korean`);
const DAY = oneOf('tomorrow tonight monday tuesday wednesday thursday friday saturday sunday');
const FILE = String.raw`\.(?:mp4|mov|png|jpg|mp3|wav)\b`;

const INSTRUCTION = new RegExp(
  [
    String.raw`\b${CONDITION}\b`,
    // A second clause.
    String.raw`(?:\b(?:and|or|plus|also|so)|[,&:]) (?:also |just |\w+ly )?(?:${VERB}|\w+ ${OBJECT})\b`,
    String.raw`^${VERB} (?:it|the|a|an)\b|\b(?:it|them)\b`,
    String.raw`(?:\b(?:and|with|without|no|plus|using)|[,&]) (?:\S+ ){0,3}${PRODUCT}\b`,
    // A second of the same thing.
    String.raw`(?:\b(?:and|plus)|[,&]) (?:one|another|a second)(?: one| more)?(?: (?:for|of|about|showing)\b|$)|\btwice$`,
    // Timing, placing, format, money and the model.
    String.raw`\b${AMOUNT} ${UNIT}\b|\d:\d|\$|\b${FORMAT}\b`,
    String.raw`\b(?:at|to|near|towards?|for|before|after) the (?:very )?${EDGE}\b(?! of (?:a|an)\b)`,
    String.raw`\b(?:the|this|that|each|every|my|all) (?:\S+ )?${PART}\b|\bclip \d|\bcorner$`,
    String.raw`${FILE}.|. \S+${FILE}`,
    String.raw`\b(?:using (?:the )?|with )model\b`,
    // A language or a deadline.
    String.raw`\b(?:in ${LANGUAGE}(?: and ${LANGUAGE})?|by ${DAY})$`,
    // It trails off, or names nothing.
    String.raw`(?:^|\s)${oneOf('and or with of for in on at to the a an ,')}$|^(?:and|or|,) `,
    `^${oneOf('something anything this that these those whatever')}$`,
  ].join('|'),
);

/** `words` are lower case, with a space between tokens. */
export const isDescription = (words: string): boolean => !INSTRUCTION.test(words);

const INDIRECT = oneOf(`something anything nothing whatever what who how when where why that which the my our his her
  their its a an about some more less different this these`);
const STARTS_INDIRECTLY = new RegExp(String.raw`^${INDIRECT}\b`);

/** Words that describe what to write are not the words to write. A capital letter says that they are. */
export const isLiteral = (typed: string): boolean => !STARTS_INDIRECTLY.test(typed);

const SMALL_WORD = oneOf(`a an the some any no not more less my our your this that same other different new original
  previous last first extra own of to for from in on at by with without it its 's under over off up down back all
  seconds? minutes? louder quieter and$ ,$ ^and ^, copyrighted licensed [0-9]+`);
const NOT_A_MOOD = new RegExp(String.raw`(?:^|\s)(?:${SMALL_WORD}|${VERB}(?<!slow|clean))(?:\s|$)`);

export const isMood = (words: string): boolean => words.split(' ').length <= 6 && !NOT_A_MOOD.test(words);

const WHOLE_VERB = new RegExp(`^${VERB}$`);
export const isVerb = (word: string): boolean => WHOLE_VERB.test(word);
