import { refuse } from '../errors.ts';
import type { Fields } from '../offline-planner/pattern.ts';
import { type Call, type ParseContext, phrase, Unclear } from '../offline-planner/phrase.ts';
import { A, MAKE } from '../offline-planner/vocabulary.ts';

const MOODS = `upbeat energetic fun funny playful happy cheerful bright lively calm gentle relaxing warm cosy cozy friendly
  dark moody tense dramatic epic cinematic mysterious sad elegant modern minimal bold punchy inspiring emotional professional`;
const MOOD = MOODS.split(/\s+/).map((word) => `${word} #${word}=mood`);

const SIZE = '{resolution:count} p';
const TIER = '(draft #tier=draft|rough #tier=draft|stills #tier=stills|full video #tier=video|full motion #tier=video)';
const SHOTS = '{shots:count} (shot|shots|scene|scenes)';
const BEFORE = `[{seconds:seconds} [long]|{aspect:aspect}|${SHOTS}|${SIZE}|${TIER}|short|quick|little|simple|nice|new|narrated|${MOOD.join('|')}]*`;

const PROMO =
  '[product|launch|brand|social|video|movie|film|tv] (trailer|teaser [trailer]|ad|advert|advertisement|commercial|promo|promotional|spot|sizzle reel) [video|film|clip]|(product|launch|brand|marketing) (video|film)';
const KIND = `((${PROMO}) #genre=promo|(explainer|tutorial|documentary) [video|film] #genre=explainer|(film|movie|story|montage|slideshow) #genre=story|(animatic|storyboard) #genre=story #tier=draft)`;

const FILES =
  '(from|using|with|out of|featuring|showing) [these|this|those|the|my|our] [attached] [{photos:count}] [product|own] (photo|photos|picture|pictures|image|images|pics|stills|clips|files) #attached=yes';
const WITHOUT = '(without [any]|with no|no)';
const VOICE = '(narration|narrator|voiceover|voice over|voice|talking|speech)';
const EXTRAS = `[a|an|some|background] (${VOICE}|music|soundtrack|captions|subtitles|titles|(our|my|the) (logo|branding|brand))`;
const REVIEW =
  '[and|but] ((let me|i want to) (review|see|approve|check)|show me|wait for me to (review|approve)) the (board|storyboard) [first] #review=yes';
const AFTER = [
  `[in|as] {aspect:aspect} [format]`,
  `[in|with|of] ${SHOTS}`,
  `[lasting|of|about|that is|that lasts] {seconds:seconds} [long]`,
  `[in|at] ${SIZE}`,
  `(as|in|at) [a|the] ${TIER} [tier|quality]`,
  '(as|in|at) [the] video [tier] #tier=video',
  '(called|titled|named|with the title) {title:text}',
  FILES,
  `(with|and) ${EXTRAS}`,
  `[and] ${WITHOUT} (${VOICE} #narration=no|music #music=no|(captions|subtitles) #captions=no|retakes #retakes=no)`,
  `or (${VOICE} #narration=no|music #music=no|(captions|subtitles) #captions=no)`,
  'with [a] (board|storyboard) review #review=yes',
  REVIEW,
  '(plus|and) [a|an] (poster #poster=yes|thumbnail #thumbnail=yes|jingle #jingle=yes)',
].join('|');
const ABOUT =
  '(for #link=for|(about|on|explaining) #link=about|(of|showing) #link=of|(promoting|advertising|announcing) #link=for)';
const SCRIPT = '(from|using|with|of|for) (this|the|my|our) [following] script {script:text}';

function readFilm(fields: Fields, { refs, workspace }: ParseContext): object {
  const { about, title, script, seconds, shots, aspect, resolution, tier, link, photos } = fields;
  const pictures = refs.filter(({ kind }) => kind === 'image' || kind === 'video').length;
  if (fields.attached && pictures < Number(photos ?? 1))
    refuse(`The request came with ${pictures} of the pictures it names. Add each with --ref.`);
  if (!about && !title && !script && pictures === 0 && !workspace.settings.brand.name) {
    throw new Unclear('What is it for?', [], 'for');
  }
  const told = link === 'for' ? 'promo' : link === 'about' && !fields.genre ? 'explainer' : 'story';
  return {
    about,
    title,
    script,
    seconds,
    shots,
    aspect,
    resolution,
    tier,
    genre: fields.genre && fields.genre !== 'story' ? fields.genre : told,
    mood:
      Object.keys(fields)
        .filter((field) => fields[field] === 'mood')
        .join(', ') || undefined,
    narration: !fields.narration,
    music: !fields.music,
    captions: !fields.captions,
    review: Boolean(fields.review),
    retakes: fields.retakes ? 0 : undefined,
  };
}

/** "Plus a poster and a jingle" name no subject of their own: they share the film's. */
function readFilmAndExtras(fields: Fields, context: ParseContext): Call[] {
  const { refs, workspace } = context;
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
  const sized = Number(seconds) > 15 || (link && link !== 'of') || shots || script || Number(photos) > 1;
  return sized ? readFilmAndExtras(fields, context) : undefined;
}

const DIRECT = `[${MAKE}|direct|shoot]`;
const TAIL = `[${AFTER}]* [${ABOUT} {about:words} [${AFTER}]*] [${SCRIPT}]`;

/** These patterns are built at run time, so their fields cannot be inferred as types. */
const untypedPhrase = (pattern: string, read: (fields: Fields, context: ParseContext) => object | undefined) =>
  phrase(pattern, (fields, context) => read(fields as Fields, context));

export const PRODUCE_PHRASES = [
  untypedPhrase(`${DIRECT} ${A} ${BEFORE} ${KIND} ${TAIL}`, readFilmAndExtras),
  untypedPhrase(`${DIRECT} ${A} ${BEFORE} video ${TAIL}`, readIfFilm),
  untypedPhrase(`${MAKE} (a|an) ${BEFORE} {about:words} (${PROMO}) #genre=promo [${AFTER}]*`, (fields, context) =>
    readFilmAndExtras({ ...fields, about: String(fields.about).replace(/^(?=\p{Ll})/u, 'our ') }, context),
  ),
  untypedPhrase(
    `turn (this|the|my|our) script into ${A} ${BEFORE} (${KIND}|video) [${AFTER}]* {script:text}`,
    readFilmAndExtras,
  ),
  untypedPhrase(
    `turn (these|those|the|my|our) [{photos:count}] [product] (photos|pictures|images) #attached=yes into ${A} ${BEFORE} (${KIND}|video) ${TAIL}`,
    readFilmAndExtras,
  ),
];

const FILM =
  '([the|this|that|my|our] [last|latest|draft] (film|trailer|ad|teaser|promo|explainer|movie|draft|animatic) [{film:text}]|{film:text})';
const PAID_TIER = '[the] [real|full] (stills #tier=stills|video #tier=video) [tier|quality]';

export const UPGRADE_PHRASES = [
  phrase(`(move|take|bump|bring) (${FILM}|it) up (a tier|one tier|to the next tier|to ${PAID_TIER})`),
  phrase(`(upgrade|promote) (${FILM}|it) [to the next tier|to ${PAID_TIER}]`),
  phrase(`(move|take|remake|redo|make|produce) ${FILM} (to|in|at|as|with) ${PAID_TIER}`),
];

export const REMAKE_PHRASES = [
  phrase(
    `(remake|re make|redo|re do|reshoot|re shoot|retake|regenerate) ((shot|scene) [number] {shot:count}|the ({shot:ordinal}|(last|final|closing) #last=yes) (shot|scene)) [(of|in|from) ${FILM}] [(to show|showing|as|so it shows) {prompt:words}|(with #joint=with|but) {notes:words}]`,
    ({ film, shot, last, prompt, notes, joint }: Fields) => ({
      film,
      shot: last ? -1 : shot,
      prompt,
      notes: notes && joint ? `with ${notes}` : notes,
    }),
  ),
];
