import type { Model } from './models.ts';

const NOTICE_MS = 90 * 24 * 3600_000;

/** `today` is a date in UTC, as YYYY-MM-DD. */
export const isRetired = ({ retires }: Model, today = ''): boolean => retires !== undefined && retires <= today;

/** What to tell of a model that is retired, or will be within 90 days. */
export function retirementNotice(model: Model, today = ''): string | undefined {
  const { id, retires, successor } = model;
  if (!retires || !(Date.parse(retires) - Date.parse(today) <= NOTICE_MS)) return undefined;
  const remedy = successor
    ? `Its successor is ${successor}. Choose it with \`greenlight models prefer ${successor}\`.`
    : 'Choose another with `greenlight models prefer`.';
  return `${id} ${isRetired(model, today) ? 'was retired' : 'retires'} on ${retires}. ${remedy}`;
}
