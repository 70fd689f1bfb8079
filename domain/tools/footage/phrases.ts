import { phrase } from '../../offline-planner/phrase.ts';
import { ADD, MAKE, REMOVE } from '../../offline-planner/vocabulary.ts';

const PAUSES =
  "[awkward|long|dead|silent|unnecessary|empty|little|big]* (silences|silence|pauses|dead (air|space|time|spots|bits|parts)|(silent|quiet) (parts|bits|gaps|sections|moments|spots|stretches|pauses)|(awkward|long) gaps|gaps (between|in) [the|my] (words|sentences|speech|talking)|(parts|bits|moments|sections|gaps) (where|when) (nobody|nobodys|no one|no ones|noone) (talks|speaks|says anything|[is|'s] (talking|speaking))|(parts|bits|moments|sections) (where|when) (im|i am|(she|he) ('s|is)|theyre) not (talking|speaking|saying anything)|(gaps|pauses|silences) (where|when) (im|i am|i) (thinking|stop to think))";
const EVERY = '[all|any|every] [of] [the|those|these|that|my|its]';
const WITHIN = '(from|in|of|on|out of|throughout|across) ({target:items}|{:whole})';
const LONGER =
  '[that are|that is] (longer than|over|above|more than|of (at least|more than|over)) {minSeconds:seconds}';
const PADDED = '(with|leaving|keeping) {paddingSeconds:seconds} [of] (padding|margin)';
const WHICH_PAUSES = `[${WITHIN}|${LONGER}|between [the|my] (words|sentences|lines)|${PADDED}]*` as const;

export const SILENCE_PHRASES = [
  phrase(
    `[auto|automatically] (${REMOVE}|jump cut|skip|tighten [up]|shorten|clean (up|out)) ${EVERY} ${PAUSES} ${WHICH_PAUSES}`,
  ),
  phrase(`(cut|jump cut|take|edit|strip|trim|chop) ${EVERY} ${PAUSES} (out|away) ${WHICH_PAUSES}`),
  phrase(`(silence|pause|dead air) (removal|cut|cutting) ${WHICH_PAUSES}`),
  phrase(`no [more] ${PAUSES} ${WHICH_PAUSES}`),
  phrase('(tighten [up]|jump cut|jumpcut) ({target:items}|{:whole}|the (pacing|pace|edit)) [up]'),
  phrase(`(${MAKE}|add|do) jump cuts ${WHICH_PAUSES}`),
];

const CAPTIONS = '(captions|caption|subtitles|subtitle|subs|closed captions|captioning|cc)';
const WORD_BY_WORD = `((word by word|karaoke [style]|animated|highlighted|tiktok style) #marked=colour|(one|a) word at a time #highlight=single|
  (boxed|box) (word|words) #highlight=box)`;
const MARKED = `(${WORD_BY_WORD}|(highlighting|and highlight|with) (each|every|the [spoken|current]) word [highlighted] #marked=colour
  [in {highlightColour:colour}|(on|in) a [{highlightColour:colour}] box #highlight=box]|revealing (each|every) word #highlight=reveal)`;
const STYLED = `[auto|automatic|automated|burnt in|burned in|hardcoded|open|(big|large|bigger|larger) #size=1.3|(small|smaller) #size=0.8|{colour:colour}|${WORD_BY_WORD}]*`;
const CAPTION_DETAILS =
  `[${MARKED}|(to|on|for|onto|into|over|in|throughout) ({target:items}|{:whole})|(at|on|in|along) [the] (top #position=top|bottom #position=bottom|(middle|centre|center) #position=centre) [of the (screen|frame)]|in {colour:colour}|(from|using|with) (the|its|my) (transcript|speech|audio|dialogue|voice over|voiceover|narration|(subtitle|subtitles|srt|vtt) [file])|(burnt|burned) in|automatically|again|throughout|all the way through]*` as const;

const readStyle = ({ size, marked, ...fields }: { size?: string; marked?: string }) => ({
  highlight: marked,
  ...fields,
  ...(size && { size: Number(size) }),
});

export const CAPTION_PHRASES = [
  phrase(
    `[${ADD}|${MAKE}|burn [in]|bake [in]|show|turn on|redo|regenerate|do|overlay|with|(it|this) needs] [the|some] ${STYLED} ${CAPTIONS} [in|on] ${CAPTION_DETAILS}`,
    readStyle,
  ),
  phrase(
    `[auto|automatically|re] (caption|subtitle|recaption) ({target:items}|{:whole}|the (speech|dialogue|voice over|voiceover|narration)|what (i say|is said|they say)) ${CAPTION_DETAILS}`,
    readStyle,
  ),
  phrase(`give ({target:items}|{:whole}) [some] ${STYLED} ${CAPTIONS} ${CAPTION_DETAILS}`, readStyle),
  phrase('(make|get) {:whole} (captioned|subtitled)'),
];

const SPEAKER =
  '([the|my|her|his|their|our] (speaker|speakers|speakers face|face|faces|presenter|person|subject|host|guest|talking head)|me|her|him|them|whoever is (talking|speaking))';
const FOLLOWING = `((follow|following|follows|track|tracking|tracks|(centre|center|centred|centered|focus|focused|focusing) on|around) ${SPEAKER} [around]|(keep|keeping|keeps) ${SPEAKER} (in [the] (frame|shot|view|centre|center|middle)|centred|centered|framed)|(with|using) (face|speaker|subject) tracking|so [that] ${SPEAKER} (stays|stay|is) in [the] (frame|shot|view))`;
const SHAPE = '[to|for|as|into|in] [a|an] {aspect:aspect} [video|format|aspect ratio|crop|version|frame]';
const FOOTAGE = '({:whole}|the clip|the clips)';

export const REFRAME_PHRASES = [
  phrase(
    `[auto|automatically] (reframe|re frame|smart crop|auto crop) [${FOOTAGE}] [${SHAPE}] [and|while|to] [${FOLLOWING}]`,
  ),
  phrase(`(make|crop|convert|resize|turn|change|go) [${FOOTAGE}] [${SHAPE}] [and|but|while|that|to] ${FOLLOWING}`),
  phrase(`[${MAKE}] ${SHAPE} [and|that] ${FOLLOWING}`),
  phrase(`[(have|make|let) the (camera|crop|frame)] ${FOLLOWING} [${SHAPE}]`),
];

const SHORT_NOUN =
  '([youtube|yt] (shorts|short #count=one)|[instagram|ig] (reels|reel #count=one)|tiktoks|tik toks|tiktok #count=one|highlights|(short|short form|vertical|portrait|social|social media|tiktok|highlight|viral|9:16) (clips|videos|snippets|cuts|highlights)|(clips|snippets) for (tiktok|tik tok|instagram|reels|[youtube] shorts|social [media]))';
const SIZED =
  '{seconds:seconds} [long]|(vertical|portrait|9:16|short|quick|best|good|top|separate|self contained|standalone|punchy|viral)|(captioned|subtitled) #captions=yes';
const HOOK = '(hook|hooks|[hook] (title|titles)) [each|on each]';
const SHORT_DETAILS = `[(from|of|out of) {:whole}|(for|to post on) (tiktok|tik tok|youtube [shorts]|instagram [reels]|reels|shorts|social [media])|[each] [of|at|lasting] [about|around|roughly] {seconds:seconds} [long] [each]|[each] [of] (under|up to|at most|no (longer|more) than|less than|shorter than|max) {maxSeconds:seconds} [long] [each]|(with|and) [${WORD_BY_WORD}|plain #highlight=none] ${CAPTIONS} #captions=yes|(with|and) [a] ${HOOK} #hook=yes|(without [any|a]|with no) ${HOOK} #hook=no|(without [any]|with no) ${CAPTIONS} #captions=no|(from|of) the best (bits|parts|moments)]*`;
const SHORTS =
  `[a|an|the|some|a few|several] [best|top] [{number:count}] [${SIZED}]* ${SHORT_NOUN} ${SHORT_DETAILS}` as const;

interface ShortsFields {
  number?: number;
  count?: string;
  captions?: string;
  hook?: string;
  marked?: string;
}

/** The offline planner runs when there is no language model, so none can rank the passages either. */
const readShorts = ({ number, count, captions, hook, marked, ...lengths }: ShortsFields) => ({
  highlight: marked,
  ...lengths,
  count: number ?? (count ? 1 : undefined),
  captions: captions ? captions === 'yes' : undefined,
  hook: hook ? hook === 'yes' : undefined,
  ranking: 'speech',
});

export const SHORTS_PHRASES = [
  phrase(`[${MAKE}|(cut|pull|extract|clip|find|pick|grab|export) [out|me|us]] ${SHORTS}`, readShorts),
  phrase(
    `(turn|cut|chop|split|slice|make|convert|repurpose|break|clip) {:whole} [up|down] (into|to|as) ${SHORTS}`,
    readShorts,
  ),
  phrase(
    `(find|pick|pull|cut|clip) [out] the [best {number:count}|{number:count} best|best] (bits|parts|moments) (as|for|into|and (make|turn them into|make them)) ${SHORT_NOUN} ${SHORT_DETAILS}`,
    readShorts,
  ),
];
