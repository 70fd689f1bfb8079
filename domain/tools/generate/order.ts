import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { withoutUndefined } from '../../lists.ts';
import type { Call } from '../../offline-planner/phrase.ts';
import { ADD, MAKE, PLACE, WHEN } from '../../offline-planner/vocabulary.ts';
import type { Asset } from '../../projects/asset.ts';
import { howToConnect } from '../../purchases/catalogue.ts';
import { chooseModels, fitOrder, listInWords, requireAvailable, withFallbacks } from '../../purchases/choice.ts';
import { whyUnspeakable } from '../../purchases/draft-models.ts';
import { isDraft } from '../../purchases/models.ts';
import type { Order } from '../../purchases/order.ts';
import { voiceForOrder } from '../../purchases/voices.ts';
import { capitalised, quoted } from '../../words.ts';
import { readPlacement } from '../editing/timing.ts';
import { sizeFor } from '../inputs.ts';
import type { Effect, ToolContext } from '../tool.ts';

export const modelId = z
  .string()
  .min(1)
  .max(200)
  .optional()
  .describe("Only when asked for: the workspace's default otherwise");

type OrderRequest = Omit<Order, 'model' | 'fallbacks' | 'files' | 'name'> & {
  model?: string;
  files?: Asset[];
  /** The card reads "Generate NOUN ABOUT". `about` defaults to the prompt. */
  noun: string;
  about?: string;
};

export function orderMedia(context: ToolContext, request: OrderRequest): Effect {
  const { skill, model: wanted, files = [], noun, about, ...details } = request;
  const { catalogue } = context;
  const models = chooseModels(catalogue, skill, files, wanted);
  const [chosen] = models;
  requireAvailable(catalogue, models);
  const subject = quoted(about ?? details.prompt);
  const name = `${capitalised(noun)}: ${subject.slice(1, -1)}`;
  const { colours = [] } = context.workspace.settings.brand;
  const drawn = isDraft(chosen) && ['image', 'video', 'graphics'].includes(skill) && colours.length > 0;
  const hints = drawn ? { colours: colours.join(',') } : undefined;
  const voice = details.voice && voiceForOrder(chosen, details.voice);
  const asked = { skill, model: chosen.id, name, files: files.map(({ id }) => id), ...details, voice, hints };
  const { order, offers } = withFallbacks(models, fitOrder(chosen, asked, files), files);
  const problem = skill === 'voice' && isDraft(chosen) && whyUnspeakable(order.prompt, howToConnect(catalogue, skill));
  if (problem) refuse(problem);

  const { seconds, width, height } = order;
  const fallbacks = offers.map(({ order: own }) => own.model + (own.seconds === seconds ? '' : ` at ${own.seconds} s`));
  const facts = [listInWords([chosen.id, ...fallbacks]), seconds && `${seconds} s`, width && `${width}×${height}`];
  const change = `Generate ${isDraft(chosen) ? 'draft ' : ''}${noun} ${subject} (${facts.filter(Boolean).join(', ')})`;
  return { kind: 'buy', order: withoutUndefined(order), change };
}

export const outputSize = ({ timeline: { width, height } }: ToolContext, ratio?: string) =>
  ratio ? sizeFor(ratio, Math.min(width, height)) : { width, height };

export const VERB = `(${MAKE}|draw|paint|compose|record|${ADD} #placed=yes)`;
const MODEL = 'with the model {model:text}|(using [the]|with) model {model:words}';
export const WHERE = `${PLACE}|${WHEN}|(to|on|in|into) (the timeline|{:whole}) #placed=yes|${MODEL}|
  [just] (for|to|in) (the|my) library`;

type WhereFields = Parameters<typeof readPlacement>[0] & { placed?: string; model?: string };

/** The call, as step number `step`, then a `timeline.add` of its result if the words say where it goes. */
export function withPlacement({ tool, input }: Call, fields: WhereFields, step: number, extra = {}): Call[] {
  const place = readPlacement(fields);
  const make = { tool, input: { ...input, model: fields.model } };
  if (!fields.placed && place.at === undefined && !place.target) return [make];
  return [make, { tool: 'timeline.add', input: { source: { step }, ...place, ...extra } }];
}
