// Long media work is split into parts, which any worker may take. Parts only give a head start: the activity that asked
// for them runs again afterwards, and itself does whatever they left undone.
import type { Range } from './time.ts';

export interface Part extends Range {
  activity: 'encodeSegments' | 'mixSound' | 'findFacesIn' | 'transcribeChunk';
  /** The id of a render's plan, or of the asset to analyse. */
  of: string;
}

/** What a media activity gives in place of its result, when its work is long. */
export interface Parts {
  parts: Part[];
  /** Names the work, so that the same parts are never asked for twice in a row. */
  key: string;
  workspace: string;
  run?: string;
  /** For a render: only workers with this encoder may take part. */
  encoder?: string;
  /** How many of them the live workers have room for. */
  atOnce: number;
}

export type PartInput = Omit<Part, 'activity'> & Pick<Parts, 'workspace' | 'run' | 'encoder'>;

/** In the input of an activity that may give `Parts`. Without it, the activity does all of its work itself. */
export interface MaySpread {
  /** Has the `key` and `encoder` of the parts that were last done for it, if any were. */
  spread?: Partial<Pick<Parts, 'key' | 'encoder'>>;
}

export const isParts = (result: unknown): result is Parts =>
  typeof result === 'object' && result !== null && 'parts' in result;

/** Each part adds six events to a history, or eleven if it finds no core free. */
export const MAX_PARTS = 400;
const MAX_GROUP = 6;

/**
 * Groups neighbours into parts. They get smaller toward the end, so that the workers finish together.
 * `total` counts the items of all the lists whose parts go into one history.
 */
export function inGroups<T>(items: readonly T[], room: number, total = items.length): T[][] {
  const groups: T[][] = [];
  const least = Math.ceil(total / MAX_PARTS);
  for (let next = 0; next < items.length; ) {
    const size = Math.max(least, Math.min(MAX_GROUP, Math.floor((items.length - next) / (3 * room))));
    groups.push(items.slice(next, next + size));
    next += size;
  }
  return groups;
}
