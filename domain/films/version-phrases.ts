import { refuse } from '../errors.ts';
import type { Fields } from '../offline-planner/pattern.ts';
import type { ParseContext } from '../offline-planner/phrase.ts';
import { ratioOf } from './deliverables.ts';
import { DELIVERY, meansFinishedFilm, readDelivery } from './delivery-phrases.ts';
import { REVIEW, stopsIn, untypedPhrase } from './phrases.ts';

// Requests about a finished film. Each makes a new version of it.

const FILM = `([the|this|that|my|our] [last|latest|draft] (film|trailer|ad|teaser|promo|explainer|movie|draft|animatic) [{film:text}|{film:filmId}]|
  {film:text}|{film:filmId})`;
const PAID_TIER = '[the] [real|full] (stills #tier=stills|video #tier=video) [tier|quality]';
const SHOT = '((shot|scene) [number] {shot:count}|the ({shot:ordinal}|(last|final|closing) #last=yes) (shot|scene))';

/** A phrase about a finished film, which is named by its id or by its title in quotes. */
const aboutFilm = (pattern: string, read: (fields: Fields) => object) =>
  untypedPhrase(pattern, (fields) => ({ film: fields.film, ...read(fields) }));

export const UPGRADE_PHRASES = [
  `(move|take|bump|bring) (${FILM}|it) up (a tier|one tier|to the next tier|to ${PAID_TIER})`,
  `(upgrade|promote) (${FILM}|it) [to the next tier|to ${PAID_TIER}]`,
  `(move|take|remake|redo|make|produce) ${FILM} (to|in|at|as|with) ${PAID_TIER}`,
].map((pattern) =>
  aboutFilm(`${pattern} [${REVIEW}]`, (fields) => {
    if (fields.review)
      refuse('A higher tier keeps the board. It can stop after the cast, the keyframes or the first scene.');
    return { tier: fields.tier, stops: stopsIn(fields) };
  }),
);

export const REMAKE_PHRASES = [
  aboutFilm(
    `(remake|re make|redo|re do|reshoot|re shoot|retake|regenerate) ${SHOT} [(of|in|from) ${FILM}] [(to show|showing|as|so it shows) {prompt:words}|(with #joint=with|but) {notes:words}]`,
    ({ shot, last, prompt, notes, joint }) => ({
      shot: last ? -1 : shot,
      prompt,
      notes: notes && joint ? `with ${notes}` : notes,
    }),
  ),
];

export const TAKE_PHRASES = [
  aboutFilm(
    `(use|choose|pick|keep|go back to|switch to) (take {take:count}|the {take:ordinal} take) (of|for|in) ${SHOT} [(of|in|from) ${FILM}]`,
    ({ shot, last, take }) => ({ shot: last ? -1 : shot, take }),
  ),
];

function readDeliver(fields: Fields, { workspace, made }: ParseContext): object | undefined {
  if (made) return undefined;
  const { brief } = workspace.films?.find(({ id }) => !fields.film || id === fields.film) ?? {};
  const own = brief?.deliver?.shapes ?? [brief ? ratioOf(brief) : '16:9'];
  return { film: fields.film, ...readDelivery(fields, own) };
}

/** These words could be about the project's own timeline, so they mean a film only if it is named, or the project is empty. */
const ifNoTimeline = (fields: Fields, context: ParseContext) =>
  fields.film || meansFinishedFilm(context) ? readDeliver(fields, context) : undefined;

export const DELIVER_PHRASES = [
  untypedPhrase(`(deliver (${FILM}|it)|give ${FILM}) ${DELIVERY} [${DELIVERY}]*`, readDeliver),
  untypedPhrase(
    `((dub|voice|translate) ${FILM} (in|into|to) {voiced:languages}|subtitle ${FILM} (in|into) {subtitled:languages}) [${DELIVERY}]*`,
    readDeliver,
  ),
  untypedPhrase(
    `((dub|voice|translate) it (in|into|to) {voiced:languages}|subtitle it (in|into) {subtitled:languages}|
      (make|turn) ${FILM} {shapes:shapes}|cut (${FILM}|it) down to {cutdowns:lengths}|
      (make|add|give me|(i|we) (need|want)) ${DELIVERY} [${DELIVERY}]* [(of|for|to) (${FILM}|it)]) [${DELIVERY}]*`,
    ifNoTimeline,
  ),
];
