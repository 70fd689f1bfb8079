import { withoutUndefined } from '../lists.ts';
import { type Catalogue, isDraft, type Model } from './models.ts';
import type { Skill } from './order.ts';
import { enablingSetting, type ProviderFacts } from './provider.ts';
import { isRetired, retirementNotice } from './retirement.ts';

export interface Pricing {
  settings: { models: Model[]; preferredModels: string[]; modelLists?: Partial<Record<Skill, string[]>> };
  /** Each model that was billed above its price, with that price. */
  overpriced: { model: string; micros: number }[];
  /** The names of the providers that the workers say they can buy from. */
  providers: string[];
  /** Those that the workspace has its own key for. */
  ownProviders?: string[];
  /** The providers that the workers have and Greenlight does not ship. */
  workerDefinitions: ProviderFacts[];
  /** Providers as they were first connected, and the workspace's models as they were added, oldest first. */
  firstSeen?: { kind: 'provider' | 'model'; name: string }[];
  /** In UTC, as YYYY-MM-DD. */
  today?: string;
}

/** What one process knows of the providers. */
export interface KnownProviders {
  definitions: ProviderFacts[];
  /** A worker's own clients, of which only the names are read. Other processes go by what the workers say. */
  providers?: object;
}

/** A workspace's copy of a shipped model, such as one that it repriced, still learns of its limits and its retirement. */
function withAdded(shipped: Model[], added: Model[]): Model[] {
  const models = new Map(shipped.map((model) => [model.id, model]));
  for (const model of added) {
    const original = models.get(model.id);
    const { retires, successor, promptCharacters, silent, voices, audioTags } = original ?? model;
    const learnt = withoutUndefined({ retires, successor, promptCharacters, silent, voices, audioTags });
    models.set(model.id, original?.provider === model.provider ? { ...learnt, ...model } : model);
  }
  return [...models.values()];
}

/** When each model could first be used: once its provider was connected and, unless it is shipped, it was added. */
function seniorityOf({ firstSeen = [] }: Pricing, shipped: Model[]): (model: Model) => number {
  const places = new Map<string, number>(
    firstSeen.map(({ kind, name }, place) => [`${kind} ${name}`, place] as const).reverse(),
  );
  const placeOf = (key: string) => places.get(key) ?? firstSeen.length;
  const shippedIds = new Set(shipped.map(({ id }) => id));
  return ({ id, provider }) =>
    Math.max(placeOf(`provider ${provider}`), shippedIds.has(id) ? 0 : placeOf(`model ${id}`));
}

/**
 * The models that the workspace prefers come first, then those that have a key, oldest first, and then the drafts. A model
 * without a key comes after those, so that a skill with no draft can name the setting that it needs.
 */
export function catalogueOf(pricing: Pricing, known: KnownProviders): Catalogue {
  const { settings, overpriced, today } = pricing;
  const definitions = known.providers ? known.definitions : [...known.definitions, ...pricing.workerDefinitions];
  const connected = (known.providers ? Object.keys(known.providers) : pricing.providers).concat(
    pricing.ownProviders ?? [],
  );
  const isConnected = (model: Model) => connected.includes(model.provider);
  const { preferredModels: preferred } = settings;
  const rank = (model: Model) => {
    if (preferred.includes(model.id)) return preferred.indexOf(model.id) - preferred.length;
    if (isRetired(model, today)) return 3;
    if (!isConnected(model)) return 2;
    return isDraft(model) ? 1 : 0;
  };
  const shipped = definitions.flatMap(({ models }) => models);
  const seniority = seniorityOf(pricing, shipped);
  const models = withAdded(shipped, settings.models).sort((a, b) => rank(a) - rank(b) || seniority(a) - seniority(b));

  const unconnected: Record<string, string> = {};
  for (const definition of definitions) {
    const setting = enablingSetting(definition);
    if (setting && !connected.includes(definition.name)) unconnected[definition.name] = setting;
  }
  const unavailable: Catalogue['unavailable'] = {};
  for (const model of models) {
    const { id, provider, price } = model;
    if (isRetired(model, today)) {
      unavailable[id] = `${retirementNotice(model, today)}`;
    } else if (!isConnected(model)) {
      unavailable[id] = `${id} needs the ${provider} provider: set ${unconnected[provider] ?? 'it up on the worker'}.`;
    } else if (overpriced.some((seen) => seen.model === id && seen.micros === price.micros)) {
      unavailable[id] = `${id} was billed above its price. Give it a new one with \`greenlight models price\`.`;
    }
  }
  const lists = Object.values(settings.modelLists ?? {});
  const fallbacks = Object.fromEntries(lists.flatMap((ids) => ids.map((id, place) => [id, ids.slice(place + 1)])));
  const free = definitions.flatMap(({ name, free }) => (free ? name : []));
  return { models, unavailable, fallbacks, free, unconnected, today };
}

/** How to get a model for a skill that is not a draft, such as "Set FAL_KEY or GEMINI_API_KEY". */
export function howToConnect({ models, unconnected = {}, today }: Catalogue, skill: Skill): string {
  const offered = models.filter((model) => model.skill === skill && !isRetired(model, today));
  const settings = new Set(offered.flatMap(({ provider }) => unconnected[provider] ?? []));
  return settings.size ? `Set ${[...settings].join(' or ')}` : 'Choose a model from `greenlight models`';
}

/** What whoever approves these models should know: that one is retiring, or cannot be used just now. */
export const noticesFor = ({ models, unavailable, today }: Catalogue, ids: string[]): string[] =>
  models.flatMap((model) =>
    ids.includes(model.id) ? (unavailable[model.id] ?? retirementNotice(model, today) ?? []) : [],
  );
