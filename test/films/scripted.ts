import { fal } from '../../adapters/providers/fal/index.ts';
import { directOffline } from '../../domain/films/offline-director.ts';
import { acceptBoard } from '../../domain/films/review.ts';
import { DRAFT_MODELS } from '../../domain/purchases/draft-models.ts';
import { contextOf, play } from '../support/rehearsal.ts';

export const drafts = { catalogue: { models: DRAFT_MODELS, unavailable: {} } };
export const paid = { catalogue: { models: [...fal.models, ...DRAFT_MODELS], unavailable: {} } };

function rehearsed(input, situation) {
  const { steps, problems } = play([{ tool: 'film.produce', input }], contextOf('', { ...drafts, ...situation }));
  const effect = steps[0]?.effect;
  const film = effect && { ...effect, board: acceptBoard(directOffline(effect.brief), effect.brief) };
  return { film, refusal: problems[0]?.refusal };
}

/** A film's card, and the board that it gets with no language model. */
export function filmOf(input, situation = {}) {
  const { film, refusal } = rehearsed(input, situation);
  if (refusal) throw refusal;
  return film;
}

export const refusalOf = (input, situation = {}) => rehearsed(input, situation).refusal?.message;
