import { refuse } from '../errors.ts';
import { LANGUAGE, oneOf } from '../offline-planner/free-text.ts';
import type { Fields } from '../offline-planner/pattern.ts';
import { type Call, type ParseContext, phrase, Unclear } from '../offline-planner/phrase.ts';
import { A, MAKE } from '../offline-planner/vocabulary.ts';
import { capitalised } from '../words.ts';
import { DELIVERY, meansFinishedFilm, readDelivery } from './delivery-phrases.ts';
import { STAGES, type Stage } from './progress.ts';

const MOODS = `upbeat energetic fun funny playful happy cheerful bright lively calm gentle relaxing warm cosy cozy friendly
  dark moody tense dramatic epic cinematic mysterious sad elegant modern minimal bold punchy inspiring emotional professional`;
const MOOD = MOODS.split(/\s+/).map((word) => `${word} #${word}=mood`);

const TRAILING_MOODS = new RegExp(`^([^]*?), (${oneOf(MOODS)}(?:(?:,|,? and) ${oneOf(MOODS)}){0,3})$`);

const SIZE = '{resolution:count} p';
const TIER = '(draft #tier=draft|rough #tier=draft|stills #tier=stills|full video #tier=video|full motion #tier=video)';
const STILLS = '[only|just] (stills|still (pictures|images)) [only] #tier=stills';
const SHOTS = '{shots:count} (shot|shots|scene|scenes)';
const BEFORE = `[{seconds:seconds} [long]|{aspect:aspect}|${SHOTS}|${SIZE}|${TIER}|short|quick|little|simple|nice|[brand|all] new|fresh|cool|great|proper|whole|complete|finished|narrated|${MOOD.join('|')}]*`;

const PROMO =
  '[product|launch|brand|social [media]|video|movie|film|tv|youtube|facebook|instagram] (trailer|teaser [trailer]|ad|advert|advertisement|commercial|promo|promotional|spot|sizzle reel) [video|film|clip]|(product|launch|brand|marketing|recruitment|recruiting|sales|company|announcement|fundraising|campaign) (video|film)';
const KIND = `((${PROMO}) #genre=promo|((explainer|tutorial|documentary) [video|film]|(training|how to|educational|onboarding|safety|demo) (video|film)) #genre=explainer|(film|movie|story|montage|slideshow) #genre=story|(animatic|storyboard) #genre=story #tier=draft)`;

const FILES =
  '(from|using|with|out of|featuring|showing|and) [these|this|those|the|my|our] [attached] [{photos:count}] [product|own] (photo|photos|picture|pictures|image|images|pics|stills|clips|files) [attached] #attached=yes';
const A_SCRIPT =
  '([this|that|the|my|our] [following|attached|pasted|above] (script|screenplay|storyboard|shot list) [below|above|attached|file] [{script:text}|[in] {file:name}]|{file:name}) #scripted=yes';
export const VOICE_NOUN = '(voice|voiceover|voice over|narrator|narration|accent)';
const WITHOUT = '(without [any]|with no|no)';
const VOICE = '(narration|narrator|voiceover|voice over|voice|talking|speech)';
const EXTRAS = `[a|an|some|background] (${VOICE}|music|soundtrack|captions|subtitles|titles|(our|my|the) (logo|branding|brand))`;
const STAGE = `[the] ((board|storyboard) #review=yes|(cast|characters|references) #cast=stop|
  (keyframes|key frames|first frames) #keyframes=stop|[a] (first|opening) scene #scene=stop)`;
export const REVIEW = `[and|but] ((let me|i want to) (review|see|approve|check)|show me|wait for me to (review|approve)|
  (stop|stopping|pause|pausing) (after|at)) ${STAGE} [[and] [after|at] ${STAGE}]* [first]`;

export function stopsIn(fields: Fields): Stage[] | undefined {
  const stops = STAGES.filter((stage) => fields[stage] === 'stop');
  return stops.length ? stops : undefined;
}

const AFTER = [
  '{aspect:aspect} [format]',
  `[in|with|of] ${SHOTS}`,
  `[lasting|of|about|that is|that lasts] {seconds:seconds} [long]`,
  `[in|at] ${SIZE}`,
  `(as|in|at) [a|the] ${TIER} [tier|quality]`,
  '(as|in|at) [the] video [tier] #tier=video',
  `(made of|with) ${STILLS}`,
  '(called|titled|named|with the title) {title:text}',
  FILES,
  `(from|using|with|of|for|based on|out of|following|and) ${A_SCRIPT}`,
  `[and] [narrated|read|voiced] (with|in|using|by|and) [a|an|the] {voice:mood} ${VOICE_NOUN} [(with|in) (a|an) {accent:mood} accent]`,
  '[and] (narrated|read|voiced) by [a|an] {voice:mood} [(with|in) (a|an) {accent:mood} accent]',
  '(with|in|using|and) the voice [of] ({voice:text}|{voice:mood})',
  '(with|and|set to) [a|an|some] {musicStyle:mood} (music|soundtrack|score)',
  '(with|in|and) (a|an) {manner:mood} (style|tone|feel|look|vibe|mood)',
  'in the style of {manner:mood}',
  'in black and white #manner=monochrome',
  `(with|and) ${EXTRAS}`,
  `[and|but] ${WITHOUT} (${VOICE} #narration=no|music #music=no|(captions|subtitles) #captions=no|retakes #retakes=no)`,
  `or (${VOICE} #narration=no|music #music=no|(captions|subtitles) #captions=no)`,
  'with [a] (board|storyboard) review #review=yes',
  REVIEW,
  DELIVERY,
  '(plus|and) [a|an] (poster #poster=yes|thumbnail #thumbnail=yes|jingle #jingle=yes)',
].join('|');
const ABOUT =
  '(for #link=for|(about|on|explaining) #link=about|(of|showing) #link=of|(promoting|advertising|announcing) #link=for)';

const OCCASIONS = {
  birthday: 'Happy birthday',
  anniversary: 'Happy anniversary',
  christmas: 'Merry Christmas',
  'new year': 'Happy New Year',
  retirement: 'Happy retirement',
  wedding: 'Congratulations',
  graduation: 'Congratulations',
  congratulations: 'Congratulations',
  'thank you': 'Thank you',
  farewell: 'Farewell',
  'get well': 'Get well soon',
  welcome: 'Welcome',
};
const OCCASION = Object.keys(OCCASIONS).map((words, index) => `${words} #occasion=${index}`);

/** Words on how the film is to be made. Where no phrase follows them, they must not end up in its subject. */
const DIRECTION = new RegExp(
  [
    String.raw`(?:\b(?:with|without|in|using|by|and|no)|,) (?:\S+ ){0,4}${oneOf(`voices? accents? tone style feel vibe mood pace pacing
      fonts? typeface ending intro outro effects animations? graphics cuts cta call_to_action end_card actors? presenter dialogue resolution quality
      languages shapes? formats? aspect_ratios?`)}\b`,
    String.raw`\b${oneOf(`narrated voiced dubbed subtitled captioned spoken translated read_by aimed_at targeting targeted make_sure should must avoid
      (?:end|start|begin|finish)(?:s|n?ing)?_(?:with|on) (?:longer|shorter)_than (?:fast|slow).paced slow_motion hd asap (?:every|each)_(?:morning|day|week|month)$`)}\b`,
    String.raw`\b(?:(?:and|but) (?:stop|pause|wait)|stopping|pausing) (?:after|at|for|before|when|until)\b|\b(?:cut.?downs?|keyframes|sidecar|poster frames?)\b`,
    String.raw`\bin ${LANGUAGE}\b(?! \p{Ll})`,
  ].join('|'),
  'iu',
);

export const hasScript = ({ script, refs }: Pick<ParseContext, 'script' | 'refs'>) =>
  Boolean(script) || refs.some(({ kind }) => kind === 'script');

function readFilm(fields: Fields, context: ParseContext): object {
  const { refs, workspace } = context;
  const [, about = fields.about, moods] = TRAILING_MOODS.exec(String(fields.about)) ?? [];
  const { title, script, seconds, shots, aspect, resolution, tier, link, photos } = fields;
  const pictures = refs.filter(({ kind }) => kind === 'image' || kind === 'video').length;
  if (fields.attached && pictures < Number(photos ?? 1))
    refuse(`The request came with ${pictures} of the pictures it names. Attach each (--ref).`);
  if (fields.scripted && !script && !hasScript(context))
    refuse('No script came with the request. Paste it on the next line, or attach it (--ref).');
  if (!about && !title && !script && !hasScript(context) && pictures === 0 && !workspace.settings.brand.name) {
    throw new Unclear('What is it for?', [], 'for');
  }
  const shapes = fields.shapes as string[] | undefined;
  const [isOneShape, shot] = [shapes?.length === 1, String(shapes?.[0] ?? aspect ?? '16:9')];
  const told = link === 'for' ? 'promo' : link === 'about' && !fields.genre ? 'explainer' : 'story';
  return {
    about,
    title,
    script,
    seconds,
    shots,
    aspect: shapes ? shot : aspect,
    resolution,
    tier,
    genre: fields.genre && fields.genre !== 'story' ? fields.genre : told,
    mood:
      [...Object.keys(fields).filter((field) => fields[field] === 'mood'), fields.manner ?? [], moods ?? []]
        .flat()
        .join(', ') || undefined,
    voice: [fields.voice, fields.accent].filter(Boolean).join(', ') || undefined,
    musicStyle: fields.musicStyle,
    narration: !fields.narration,
    music: !fields.music,
    captions: !fields.captions,
    review: Boolean(fields.review),
    stops: stopsIn(fields),
    deliver: isOneShape ? readDelivery({ ...fields, shapes: undefined }, [shot]) : readDelivery(fields, [shot]),
    retakes: fields.retakes ? 0 : undefined,
  };
}

/** "Plus a poster and a jingle" name no subject of their own: they share the film's. */
function readFilmAndExtras(fields: Fields, context: ParseContext): Call[] | undefined {
  const { refs, workspace, words } = context;
  const { about, file } = fields;
  // A subject in quotes is not among `words`, and is taken as it stands.
  if (typeof about === 'string' && words.includes(about) && DIRECTION.test(about)) return undefined;
  if (file && context.known(String(file))?.kind !== 'script') return undefined;
  // "Make the film vertical" asks for no new film.
  const isBare = !about && !fields.title && !fields.script && !context.script && refs.length === 0;
  if (isBare && /^\w+ (the|this|that|my|our) /i.test(words) && meansFinishedFilm(context)) return undefined;
  const subject = fields.title ?? fields.about ?? workspace.settings.brand.name ?? 'the product in the photos';
  const references = refs.flatMap(({ id, kind }) => (kind === 'image' ? { asset: id } : [])).slice(0, 14);
  const picture = (kind: string, aspect: string) => ({
    tool: 'generate.image',
    input: { prompt: `A ${kind} for ${subject}`, aspect, references },
  });
  return [
    { tool: 'film.produce', input: readFilm(fields, context) },
    ...(fields.poster ? [picture('poster', '2:3')] : []),
    ...(fields.thumbnail ? [picture('thumbnail', '16:9')] : []),
    ...(fields.jingle ? [{ tool: 'generate.music', input: { prompt: `A jingle for ${subject}`, seconds: 10 } }] : []),
  ];
}

/** A plain "video" is one clip, unless it has a topic or a purpose, is too long for one, or has shots, photos or a script. */
function readIfFilm(fields: Fields, context: ParseContext): object | undefined {
  const { seconds, shots, script, photos, link } = fields;
  const sized =
    Number(seconds) > 15 ||
    (link && link !== 'of') ||
    shots ||
    script ||
    fields.scripted ||
    fields.voice ||
    hasScript(context) ||
    Number(photos) > 1;
  return sized ? readFilmAndExtras(fields, context) : undefined;
}

/** "A birthday video for my mum" greets her, and does not advertise her. */
function readGreeting(fields: Fields, context: ParseContext): Call[] | undefined {
  const [occasion, greeting] = Object.entries(OCCASIONS)[Number(fields.occasion)] ?? [];
  const person = /^(?:(?:my|our) (mum|mom|dad|gran\w*|nana?)|(?:(?:my|our) (?:\p{Ll}+,? ){1,2})?(\p{Lu}\p{L}+))$/u.exec(
    String(fields.about),
  );
  const name = person && capitalised(person[1] ?? person[2] ?? '');
  const title = fields.title ?? [greeting, name].filter(Boolean).join(', ');
  if (fields.about && DIRECTION.test(String(fields.about))) return undefined;
  const about = [`${occasion} wishes`, fields.about].filter(Boolean).join(' for ');
  return readFilmAndExtras({ ...fields, about, title, genre: 'greeting' }, context);
}

const ifScripted = (fields: Fields, context: ParseContext) =>
  fields.scripted || hasScript(context) ? readFilmAndExtras(fields, context) : undefined;

const DIRECT = `[${MAKE}|direct|shoot|do|cut together|knock up|render]`;
const TAIL = `[of ${STILLS}] [${AFTER}]* [${ABOUT} {about:words} [${AFTER}]*]`;

/** These patterns are built at run time, so their fields cannot be inferred as types. */
export const untypedPhrase = (pattern: string, read: (fields: Fields, context: ParseContext) => object | undefined) =>
  phrase(pattern, (fields, context) => read(fields as Fields, context));

export const PRODUCE_PHRASES = [
  untypedPhrase(`${DIRECT} ${A} ${BEFORE} ${KIND} ${TAIL}`, readFilmAndExtras),
  untypedPhrase(`${DIRECT} ${A} ${BEFORE} video ${TAIL}`, readIfFilm),
  untypedPhrase(`${MAKE} (a|an) ${BEFORE} {about:words} (${PROMO}) #genre=promo [${AFTER}]*`, (fields, context) =>
    readFilmAndExtras({ ...fields, about: String(fields.about).replace(/^(?=\p{Ll})/u, 'our ') }, context),
  ),
  untypedPhrase(
    `${DIRECT} ${A} ${BEFORE} (${OCCASION.join('|')}) (video|film|movie|montage|slideshow) ${TAIL}`,
    readGreeting,
  ),
  untypedPhrase(
    `(turn|make|convert|adapt) (${A_SCRIPT}|this|it|the (following|above)) (into|as|to) ${A} ${BEFORE} (${KIND}|video|${TIER}) ${TAIL} [{script:text}]`,
    ifScripted,
  ),
  untypedPhrase(
    `(make|produce|film|shoot|direct|animate|render) ${A_SCRIPT} [as ${A} ${BEFORE} (${KIND}|video)] [${AFTER}]*`,
    ifScripted,
  ),
  untypedPhrase(`(produce|film|shoot) (this|it) [${AFTER}]*`, ifScripted),
  untypedPhrase(`${MAKE} ${A} ${BEFORE} ${TIER} [${AFTER}]*`, ifScripted),
  untypedPhrase(
    `turn (these|those|the|my|our) [{photos:count}] [product] (photos|pictures|images) #attached=yes into ${A} ${BEFORE} (${KIND}|video) ${TAIL}`,
    readFilmAndExtras,
  ),
];
