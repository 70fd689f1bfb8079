import { DRAFT_MODELS } from './draft-models.ts';
import { FAL_MODELS } from './fal-models.ts';
import { type Catalogue, isDraft, type Model } from './models.ts';

export interface Pricing {
  settings: { models: Model[]; preferredModels: string[] };
  /** Each model that was billed above its price, with that price. */
  overpriced: { model: string; micros: number }[];
}

/** The setting that turns each provider on, for error messages. */
const SETTING_FOR: Record<string, string> = { fal: 'FAL_KEY' };

/**
 * The models that the workspace prefers come first, then the paid ones that have a key, then the drafts. A paid
 * model without a key comes last, so that a skill with no draft can name the setting that it needs.
 */
export function catalogueOf({ settings, overpriced }: Pricing, providers: string[]): Catalogue {
  const configured = (model: Model) => providers.includes(model.provider);
  const { preferredModels: preferred } = settings;
  const rank = (model: Model) => {
    if (preferred.includes(model.id)) return preferred.indexOf(model.id) - preferred.length;
    if (!configured(model)) return 2;
    return isDraft(model) ? 1 : 0;
  };
  // A later model replaces an earlier one with its id, and takes its place.
  const byId = new Map([...FAL_MODELS, ...DRAFT_MODELS, ...settings.models].map((model) => [model.id, model]));
  const models = [...byId.values()].sort((a, b) => rank(a) - rank(b));

  const unavailable: Catalogue['unavailable'] = {};
  for (const model of models) {
    const { id, provider, price } = model;
    if (!configured(model)) {
      unavailable[id] = `${id} needs the ${provider} provider: set ${SETTING_FOR[provider] ?? 'it up on the worker'}.`;
    } else if (overpriced.some((seen) => seen.model === id && seen.micros === price.micros)) {
      unavailable[id] = `${id} was billed above its price. Give it a new one with \`greenlight models price\`.`;
    }
  }
  return { models, unavailable };
}
