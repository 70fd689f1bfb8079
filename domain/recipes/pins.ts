import { type Catalogue, isDraft, type Model } from '../purchases/models.ts';
import type { Skill } from '../purchases/order.ts';
import { isRetired, retirementNotice } from '../purchases/retirement.ts';

export type PinnedModel = Pick<Model, 'id' | 'provider' | 'skill' | 'takes' | 'more'> & { fallbacks?: string[] };

/** What a schedule's approval covers, beside its own recipe's version. */
export interface Pins {
  /** The version of each recipe that it may run in turn, by name. */
  recipes: Record<string, number>;
  /** The version of each template that it may place, by name. */
  templates?: Record<string, number>;
  /** The models that its steps get when they name none, the most wanted first. */
  models: PinnedModel[];
}

const FILM_SKILLS: Skill[] = ['image', 'video', 'voice', 'music', 'sfx', 'lipsync'];

const buysWith = (tool: string, skill: Skill): boolean =>
  tool === `generate.${skill}` || (tool.startsWith('film.') && FILM_SKILLS.includes(skill));

/** Every model that these tools could get by default. A film's tier picks among drafts or paid models alone. */
export function defaultModels({ models, unavailable, fallbacks }: Catalogue, tools: string[]): PinnedModel[] {
  const firsts = new Map<string, PinnedModel>();
  for (const model of models) {
    const { id, provider, skill, takes, more } = model;
    const use = [skill, takes, more, isDraft(model)].join();
    // With no model to buy from, a transcript is made locally.
    const passedOver = skill === 'transcript' && [id, ...(fallbacks?.[id] ?? [])].every((each) => unavailable[each]);
    const list = fallbacks?.[id]?.length ? { fallbacks: fallbacks[id] } : {};
    if (!firsts.has(use) && !passedOver && tools.some((tool) => buysWith(tool, skill)))
      firsts.set(use, { id, provider, skill, takes, more, ...list });
  }
  return [...firsts.values()];
}

/** The models that a schedule buys from, with their fallbacks. */
export const pinnedIds = (pins: Pins): string[] => [
  ...new Set(leadingModels(pins).flatMap(({ id, fallbacks = [] }) => [id, ...fallbacks])),
];

/** What to do about each model of a schedule that is retired, or soon will be. */
export function retiringPins({ models, today }: Catalogue, pins: Pins, schedule: string): string[] {
  const ids = pinnedIds(pins);
  const notices = models.flatMap((model) => (ids.includes(model.id) && retirementNotice(model, today)) || []);
  return notices.map((notice) => `${notice} ${howToRepin(schedule)}`);
}

const howToRepin = (schedule: string) =>
  `Then approve that for the schedule with \`greenlight schedule update ${schedule} --repin\`.`;

/** For each skill, the pinned models of the provider that leads. The others serve only a step that asks for their tier. */
export const leadingModels = ({ models }: Pins): PinnedModel[] =>
  models.filter(({ skill, provider }) => provider === models.find((first) => first.skill === skill)?.provider);

/** The pinned models come first, even those that cannot be used now, so that only a pinned fallback stands in for one. */
export function withPinnedModels({ models, unavailable, ...rest }: Catalogue, pinned: PinnedModel[]): Catalogue {
  const catalogue: Catalogue = {
    ...rest,
    models: [],
    unavailable: { ...unavailable },
    fallbacks: Object.fromEntries(pinned.map(({ id, fallbacks = [] }) => [id, fallbacks])),
    pinned: pinned.map(({ id }) => id),
  };
  for (const { fallbacks: _, ...pin } of pinned) {
    const same = (model: Model) => model.id === pin.id && model.provider === pin.provider && model.skill === pin.skill;
    const found = models.find(same);
    catalogue.models.push(found ?? { ...pin, price: { micros: 0, per: 'item' } });
    if (found && isRetired(found, rest.today)) catalogue.unavailable[pin.id] += ` ${howToRepin('ID')}`;
    if (!found) catalogue.unavailable[pin.id] = `${pin.id} is pinned, and is no longer among the workspace's models.`;
  }
  catalogue.models.push(...models.filter(({ id }) => !catalogue.pinned?.includes(id)));
  return catalogue;
}

/** A batch's row moves on only to the models that were on its batch's card. */
export function withApprovedFallbacks(catalogue: Catalogue, approved: string[]): Catalogue {
  const lists = Object.entries(catalogue.fallbacks ?? {});
  const fallbacks = Object.fromEntries(lists.map(([id, ids]) => [id, ids.filter((each) => approved.includes(each))]));
  return { ...catalogue, fallbacks };
}
