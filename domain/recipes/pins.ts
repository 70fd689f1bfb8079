import { type Catalogue, isDraft, type Model } from '../purchases/models.ts';
import type { Skill } from '../purchases/order.ts';

export type PinnedModel = Pick<Model, 'id' | 'provider' | 'skill' | 'takes' | 'more'>;

/** What a schedule's approval covers, beside its own recipe's version. */
export interface Pins {
  /** The version of each recipe that it may run in turn, by name. */
  recipes: Record<string, number>;
  /** The models that its steps get when they name none, the most wanted first. */
  models: PinnedModel[];
}

const FILM_SKILLS: Skill[] = ['image', 'video', 'voice', 'music'];

const buysWith = (tool: string, skill: Skill): boolean =>
  tool === `generate.${skill}` || (tool.startsWith('film.') && FILM_SKILLS.includes(skill));

/** Every model that these tools could get by default. A film's tier picks among drafts or paid models alone. */
export function defaultModels({ models, unavailable }: Catalogue, tools: string[]): PinnedModel[] {
  const firsts = new Map<string, PinnedModel>();
  for (const model of models) {
    const { id, provider, skill, takes, more } = model;
    const use = [skill, takes, more, isDraft(model)].join();
    // With no model to buy from, a transcript is made locally.
    const passedOver = skill === 'transcript' && unavailable[id];
    if (!firsts.has(use) && !passedOver && tools.some((tool) => buysWith(tool, skill)))
      firsts.set(use, { id, provider, skill, takes, more });
  }
  return [...firsts.values()];
}

/** For each skill, the pinned models of the provider that leads. The others serve only a step that asks for their tier. */
export const leadingModels = ({ models }: Pins): PinnedModel[] =>
  models.filter(({ skill, provider }) => provider === models.find((first) => first.skill === skill)?.provider);

/** The pinned models come first, even those that cannot be used now, so that no other stands in for one. */
export function withPinnedModels({ models, unavailable }: Catalogue, pinned: PinnedModel[]): Catalogue {
  const catalogue: Catalogue = { models: [], unavailable: { ...unavailable }, pinned: pinned.map(({ id }) => id) };
  for (const pin of pinned) {
    const same = (model: Model) => model.id === pin.id && model.provider === pin.provider && model.skill === pin.skill;
    const found = models.find(same);
    catalogue.models.push(found ?? { ...pin, price: { micros: 0, per: 'item' } });
    if (!found) catalogue.unavailable[pin.id] = `${pin.id} is pinned, and is no longer among the workspace's models.`;
  }
  catalogue.models.push(...models.filter(({ id }) => !catalogue.pinned?.includes(id)));
  return catalogue;
}
