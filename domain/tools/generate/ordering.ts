import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { requireWithin } from '../../limits.ts';
import type { Call, ParseContext } from '../../offline-planner/phrase.ts';
import { ADD, MAKE, PLACE, WHEN } from '../../offline-planner/vocabulary.ts';
import type { Asset } from '../../projects/asset.ts';
import { whyUnspeakable } from '../../purchases/draft-models.ts';
import { chooseModel, fitSeconds, isDraft } from '../../purchases/models.ts';
import type { Order, Skill } from '../../purchases/order.ts';
import { quoted } from '../../words.ts';
import { sizeFor } from '../editing/inputs.ts';
import { placing } from '../timeline/adding.ts';
import type { Effect, ToolContext } from '../tool.ts';

export const model = z
  .string()
  .min(1)
  .max(200)
  .optional()
  .describe("Only when asked for: the workspace's default otherwise");

type Wish = Omit<Order, 'skill' | 'model' | 'files' | 'name'> & {
  model?: string;
  files?: Asset[];
  noun: string;
  about?: string;
};

export function buy(
  skill: Skill,
  { model: wanted, files = [], noun, about, seconds: length, ...details }: Wish,
  context: ToolContext,
): Effect {
  const chosen = chooseModel(context.catalogue, skill, files, wanted);
  requireWithin(details.prompt.length, chosen.promptCharacters ?? Infinity, `Characters in a prompt for ${chosen.id}`);
  const problem = skill === 'voice' && isDraft(chosen) && whyUnspeakable(details.prompt);
  if (problem) refuse(problem);
  const subject = quoted(about ?? details.prompt);
  const fitted = length && fitSeconds(chosen, length);
  const name = `${noun[0]?.toUpperCase()}${noun.slice(1)}: ${subject.slice(1, -1)}`;
  const { colours = [] } = context.workspace.settings.brand;
  const drawn = isDraft(chosen) && ['image', 'video', 'graphics'].includes(skill) && colours.length > 0;
  const hints = drawn ? { colours: colours.join(',') } : undefined;
  const order = { skill, model: chosen.id, name, files: files.map(({ id }) => id), ...details, seconds: fitted, hints };
  const facts = [chosen.id, fitted && `${fitted} s`, details.width && `${details.width}×${details.height}`].filter(
    Boolean,
  );
  return {
    kind: 'buy',
    order: Object.fromEntries(Object.entries(order).filter(([, value]) => value !== undefined)) as unknown as Order,
    change: `Generate ${isDraft(chosen) ? 'draft ' : ''}${noun} ${subject} (${facts.join(', ')})`,
  };
}

export const sizeOf = ({ timeline: { width, height } }: ToolContext, ratio?: string) =>
  ratio ? sizeFor(ratio, Math.min(width, height)) : { width, height };

export const VERB = `(${MAKE}|draw|paint|compose|record|${ADD} #placed=yes)`;
const MODEL = '(using|with) [the] model {model:text}';
export const WHERE = `${PLACE}|${WHEN}|(to|on|in|into) (the timeline|{:whole}) #placed=yes|${MODEL}|
  [just] (for|to|in) (the|my) library`;

/** The step that makes something, and the step that places it if the words give it a place. */
export function making(
  tool: string,
  input: object,
  heard: Parameters<typeof placing>[0] & { placed?: string; model?: string },
  { step }: ParseContext,
  extra = {},
): Call[] {
  const place = placing(heard);
  const make = { tool, input: { ...input, model: heard.model } };
  if (!heard.placed && place.at === undefined && !place.target) return [make];
  return [make, { tool: 'timeline.add', input: { source: { step }, ...place, ...extra } }];
}
