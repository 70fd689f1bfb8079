/** Free text is where an instruction could be swallowed unread, so it is refused wherever it looks like one. */

const oneOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;

const VERBS =
  oneOf(`add adjust animate apply append blur boost brighten bring caption change chop clean convert copy crop
  cut darken delete denoise do dont double draw drop duck duplicate edit email erase export extend fade fix flip generate
  get give grade have insert keep leave let list loop lose lower make create mark mirror move mute narrate normalise
  normalize overlay place play post publish push put raise reduce reframe remove rename render replace resize reverse
  rotate save send set share shorten show slide slow speed split stabilise stabilize stick swap take tell transcribe
  translate trim turn undo unmute upload upscale use write zoom how what can could would should please`);
const PRODUCTS =
  oneOf(`music soundtrack voiceovers? voice_over narration narrator captions? subtitles? titles? text logo
  watermark transitions? crossfades? fades? sound audio shots? shorts images? pictures? photos? videos? clips? trailers?
  markers? transcript`);

const INSTRUCTIONS = [
  // Conditions, exceptions and changes of mind.
  String.raw`\b${oneOf('if unless except but then instead otherwise whichever once until afterwards actually never dont not only')}\b`,
  // A second clause.
  String.raw`(?:\b(?:and|or|plus|also|so)|[,&:]) (?:also |just |\w+ly )?(?:${VERBS}\b|\w+ (?:it|them|me|the|this|that|my|everything|all)\b)`,
  String.raw`^${VERBS} (?:it|the|a|an)\b|\b(?:it|them)\b`,
  String.raw`(?:\b(?:and|with|without|no|plus|using)|[,&]) (?:\S+ ){0,3}${PRODUCTS}\b`,
  // Timing, placing, format and money.
  String.raw`\b(?:\d+|a|one|two|three|four|five|ten|fifteen|twenty|thirty|forty|sixty) (?:s|secs?|seconds?|minutes?|mins?|frames|shots|credits|dollars|fps|times|k|p)\b|\d:\d|\$`,
  String.raw`\b(?:at|to|near|towards?|for|before|after) the (?:very )?(?:start|beginning|end|front|playhead)\b(?! of (?:a|an)\b)`,
  String.raw`\b(?:the|this|that|each|every|my|all) (?:\S+ )?(?:timeline|clips?|video|project|screen|frame|title|intro|outro)\b|\bclip \d|\bcorner$`,
  String.raw`\b(?:vertical|horizontal|widescreen|budget|credits|tiktok|youtube|instagram|(?:in|as) (?:a )?(?:portrait|landscape|square|mp4|gif|png))\b`,
  String.raw`\b(?:letters|font|bold|italics?|at the (?:top|bottom))\b|\.(?:mp4|mov|png|jpg|mp3|wav)\b.|. \S+\.(?:mp4|mov|png|jpg|mp3|wav)\b`,
  // It trails off.
  String.raw`(?:^|\s)(?:and|or|with|of|for|in|on|at|to|the|a|an|,)$|^(?:and|or|,) |^(?:something|anything|this|that|these|those|whatever)$`,
];
const INSTRUCTION = new RegExp(INSTRUCTIONS.join('|'));

/** `words` are lower case, with a space between tokens. */
export const isDescription = (words: string): boolean => !INSTRUCTION.test(words);

const INDIRECT = new RegExp(
  `^${oneOf('something anything nothing whatever what who how when where why that which the my our his her their its a an about some more less different this these')}\\b`,
);

/** Words that describe what to write are not the words to write. A capital letter says that they are. */
export const isLiteral = (typed: string): boolean => !INDIRECT.test(typed);

const NOT_A_MOOD = new RegExp(
  String.raw`(?:^|\s)(?:${oneOf(`a an the some any no not more less my our your this that same other different new original
    previous last first extra own of to for from in on at by with without it its 's under over off up down back all
    seconds? minutes? louder quieter and$ ,$ copyrighted licensed`)}|${VERBS}(?<!slow|clean|light)|\d+)(?:\s|$)|^(?:and|,) `,
);

export const isMood = (words: string): boolean => words.split(' ').length <= 6 && !NOT_A_MOOD.test(words);

const VERB = new RegExp(`^${VERBS}$`);
export const isVerb = (word: string): boolean => VERB.test(word);
