import { z } from 'zod';
import { oneLine } from '../../input.ts';
import { quoted } from '../../words.ts';

const MOST_FRAMES = 4;

const seconds = z.number().min(0).max(1_000_000);
const range = z.object({ fromSeconds: seconds.optional(), toSeconds: seconds.optional() });
const search = z.object({ query: z.string().trim().min(1).max(200) });

/** What a model may read before it plans. None changes a project or spends a credit. */
export const LOOKUPS = {
  read_transcript: { description: 'The sentences that are said in a range of the timeline.', input: range },
  search_transcript: {
    description: 'Each place where some words are said, numbered as "which" counts them, then related sentences.',
    input: search,
  },
  list_shots: { description: 'The shots of the main track in a range, with the faces in each.', input: range },
  list_pauses: {
    description: 'The pauses in the speech in a range.',
    input: range.extend({ leastSeconds: seconds.default(0.5) }),
  },
  look_at_frames: {
    description: 'The footage at some times, with no text or effects, which is what a region is measured on.',
    input: z.object({ seconds: z.array(seconds).min(1).max(MOST_FRAMES) }),
  },
  search_library: { description: 'Library media, by words in its name or in the prompt that made it.', input: search },
  rehearse_plan: {
    description: 'Try draft steps on a copy of the project: what each changes and costs, or why it is refused.',
    input: z.object({ steps: z.array(z.object({ tool: z.string(), input: z.looseObject({}).default({}) })).min(1) }),
  },
};

export type LookupName = keyof typeof LOOKUPS;
export type Lookup<Name extends LookupName = LookupName> = {
  [Each in Name]: { name: Each; input: z.output<(typeof LOOKUPS)[Each]['input']> };
}[Name];

export const LOOKUP_NAMES = Object.keys(LOOKUPS) as [LookupName, ...LookupName[]];

/** What a lookup found. */
export interface Finding {
  /** For the model, the most useful first. */
  lines: string[];
  /** A JPEG in base64 for each of the first lines. */
  frames?: string[];
  /** Warnings for the card, about text that was kept from the model. */
  flags?: string[];
  /** It could not be done, and its one line says why. */
  failed?: true;
}

export const failedFinding = (reason: string): Finding => ({ lines: [reason], failed: true });

/** The lookup that a model's call names, or what is wrong with the call. */
export function parseLookup(name: string, json: string): Lookup | string {
  const known = LOOKUP_NAMES.find((each) => each === name);
  if (!known) return `There is no lookup called ${quoted(name)}. A plan's steps go in your reply.`;
  try {
    const given = JSON.parse(json || '{}', (_, value) => value ?? undefined);
    const { data, error } = LOOKUPS[known].input.safeParse(given);
    return error ? oneLine(error) : ({ name: known, input: data } as Lookup);
  } catch {
    return 'The arguments are not complete JSON.';
  }
}

function during({ fromSeconds, toSeconds }: z.output<typeof range>): string {
  return `${fromSeconds ? ` from ${fromSeconds} s` : ''}${toSeconds === undefined ? '' : ` to ${toSeconds} s`}`;
}

/** A lookup in words, for the card and the record. */
export function describeLookup({ name, input }: Lookup): string {
  switch (name) {
    case 'read_transcript':
      return `read the transcript${during(input)}`;
    case 'search_transcript':
      return `searched the transcript for ${quoted(input.query)}`;
    case 'list_shots':
      return `listed the shots${during(input)}`;
    case 'list_pauses':
      return `listed the pauses${during(input)}`;
    case 'look_at_frames':
      return `looked at the picture at ${input.seconds.join(', ')} s`;
    case 'search_library':
      return `searched the library for ${quoted(input.query)}`;
    case 'rehearse_plan':
      return 'rehearsed a draft';
  }
}
