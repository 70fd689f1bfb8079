import type { FilmBrief } from '../films/brief.ts';
import type { TakeVerdict } from '../films/takes.ts';
import { hashOf } from '../hash.ts';
import type { StepResult } from '../planning/step.ts';
import type { PlacedOrder } from '../purchases/failover.ts';
import type { Order } from '../purchases/order.ts';
import { orderDigest } from '../purchases/retry.ts';
import type { Effect } from '../tools/tool.ts';

/** What a row bought, or reused, in one step of one of its chains. */
export interface Bought {
  chain: string;
  step: number;
  /** Equal for two orders if the result of one serves the other. */
  key: string;
  result: StepResult;
}

/** The size of an upscale, and the length of a clip's sound, are only forecasts while their file is still to be made. */
export function orderKey(order: PlacedOrder, digest = orderDigest(order)): string {
  const { skill, model, failover, prompt, factor, files } = order;
  const followsFile = files.length > 0 && (skill === 'upscale' || skill === 'sfx');
  return followsFile ? hashOf([skill, failover?.first ?? model, prompt, factor ?? null, files]) : digest;
}

export const filmKey = (brief: FilmBrief): string => hashOf(brief);

/** A take that a row bought for a film in another of its chains. It has no verdict if the film stopped before one. */
export interface EarlierTake {
  digest: string;
  order: PlacedOrder;
  asset: string;
  verdict: TakeVerdict | null;
  wasKept: boolean;
}

/**
 * Whether an earlier take is what an order asks for. Its name holds its shot's number, which may have moved, and each
 * film has assets of its own for a fitted photo or a speech track, so files are compared by content.
 */
export function servesOrder(earlier: EarlierTake, order: Order, contentOf: (asset: string) => string): boolean {
  const { name, files } = earlier.order;
  return (
    orderDigest({ ...order, name, files }) === earlier.digest &&
    files.map(contentOf).join() === order.files.map(contentOf).join()
  );
}

/**
 * The earlier result that a row's step can take in place of buying. `bought` has the newest first. Two equal steps are
 * two takes, so a result that another step has is not offered again.
 */
export function reusableFor(
  effect: Effect,
  { chain, step }: Pick<Bought, 'chain' | 'step'>,
  bought: Bought[],
  results: Map<number, StepResult>,
): StepResult | undefined {
  if (bought.length === 0 || (effect.kind !== 'buy' && effect.kind !== 'film')) return undefined;
  const key = effect.kind === 'buy' ? orderKey(effect.order) : filmKey(effect.brief);
  const own = bought.filter((each) => each.chain === chain);
  const taken = new Set([...results.values(), ...own.map(({ result }) => result)].map(({ asset }) => asset));
  const found =
    own.find((each) => each.step === step && each.key === key) ??
    bought.find((each) => each.key === key && !taken.has(each.result.asset));
  return found && { ...found.result, reused: key };
}
