import { z } from 'zod';
import { Refusal } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { BLOCKER_CODES } from '../domain/planning/blocker.ts';
import { WAITING_REASONS } from '../domain/runs/run.ts';
import { cleanText } from '../domain/runs/signals.ts';
import { failoverFacts } from '../store/purchases/failover.ts';
import { runStatus } from '../store/schemas.ts';
import { postOrderView, postView } from './publishing/post-view.ts';

export const identifier = z
  .string()
  .min(1)
  .max(LIMITS.nameCharacters)
  .regex(/^[^\0]*$/);
/** Refuses a name that is taken, in place of changing what has it. */
export const onlyIfNew = z.boolean().optional();
export const assetId = z.string().regex(/^asset_\w{1,60}$/, 'Expected an asset id');
export const projectName = z
  .string()
  .trim()
  .min(1, 'A project needs a name')
  .max(LIMITS.nameCharacters)
  .regex(/^\P{Cc}*$/u, 'A name cannot hold control characters');
export const credits = z.int('Expected a whole number').max(LIMITS.credits);
export const textEncoding = z
  .string()
  .max(40)
  .optional()
  .describe('Of text files that are not UTF-8 and have no byte-order mark, such as windows-1252.');
/** It fits a Postgres `integer`. */
export const positiveInt = z.int32().min(1);
export const pageSize = z.int().min(1).max(1000).default(50);
export const aboutRun = z.strictObject({ run: identifier });
export const noInput = z.strictObject({});

const cost = z.object({ low: z.int(), expected: z.int(), high: z.int() });
const lines = z.array(z.string());

const stepView = z.object({
  number: z.int(),
  tool: z.string(),
  /** Once its run has ended, a step that was under way is `stopped`, and one that was not reached is `not_run`. */
  status: z.enum(['pending', 'running', 'done', 'failed', 'skipped', 'dropped', 'stopped', 'not_run']),
  /** Its expected price. */
  credits: z.int(),
  spent: z.int(),
  cost,
  change: z.string(),
  why: z.string(),
  words: z.string(),
  risk: z.string(),
  chained: z.boolean(),
  range: z.object({ start: z.number(), end: z.number() }).nullable(),
  purchase: z
    .object({
      model: z.string(),
      /** What it may move on to, in order. */
      fallbacks: lines,
      draft: z.boolean(),
      seconds: z.number().optional(),
      width: z.int().optional(),
      height: z.int().optional(),
    })
    .nullable(),
  post: postOrderView.nullable(),
});

export const planView = z.object({
  hash: z.string(),
  label: z.string(),
  summary: z.string(),
  planner: z.enum(['model', 'offline']),
  changes: lines,
  steps: z.array(stepView),
  cost,
  /** The part of the cost that is real money. */
  dollars: z.object({ low: z.number(), expected: z.number(), high: z.number() }),
  seconds: z.object({ before: z.number(), after: z.number() }),
  notes: lines,
  flags: lines,
  confirmations: lines,
  blockers: lines,
  /** The rows that `getPlanStills` draws. The command line adds where each one is. */
  stills: z.array(z.object({ row: z.string(), path: z.string().optional() })),
  /** One for each blocker, in the same order. */
  blockerCodes: z.array(z.enum(BLOCKER_CODES)),
});
export type PlanView = z.infer<typeof planView>;

export const runView = z.object({
  id: z.string(),
  project: z.string(),
  request: z.string(),
  status: runStatus,
  spent: z.int(),
  held: z.int(),
  /** Credits left of the approved worst case. */
  budgetLeft: z.int(),
  metadata: z.record(z.string(), z.unknown()),
  createdAt: z.string(),
  endedAt: z.string().nullable(),
  retryOf: z.string().nullable(),
  /** The batch that it is a row of, the schedule that started it, and the standing approval that let it run. */
  parent: z.string().nullable(),
  schedule: z.string().nullable(),
  rule: z.string().nullable(),
  waiting: z
    .object({
      reason: z.enum(WAITING_REASONS),
      since: z.string(),
      action: z.string(),
      /** Where `action` explains the wait and then gives a command: the explanation alone. */
      cause: z.string().optional(),
      atMonthlyCap: z.boolean().optional(),
      /** The provider's id for the job that it waits on. */
      job: z.string().optional(),
    })
    .nullable(),
  question: z
    .object({
      id: z.string(),
      text: z.string(),
      options: z.array(z.object({ label: z.string() })),
      /** Answering it amounts to an approval, so the answer must be one of the options, from an approver. */
      strict: z.boolean(),
      /** At a film's stop: its step, the most that the rest of it costs, and the credits approved for retakes. */
      stop: z.object({ step: z.int(), rest: z.int(), spare: z.int() }).optional(),
    })
    .nullable(),
  plan: planView.nullable(),
  alternatives: z.array(planView),
  /** While it awaits approval: what the workspace can spend. `monthLeft` is null with no monthly cap. */
  funds: z.object({ available: z.int(), monthLeft: z.int().nullable(), paused: z.boolean() }).nullable(),
  progress: z.string().nullable(),
  failure: z
    .object({
      step: z.int().nullable(),
      of: z.int(),
      tool: z.string().nullable(),
      cause: z.string(),
      reason: z.string(),
      fixes: lines,
    })
    .nullable(),
  /** The purchases that went to a fallback, by step and model. */
  failovers: z.array(failoverFacts),
  answers: lines,
  /** The revisions that it saved to its project. */
  revisions: z.array(z.int()),
  /** New projects that it made: films and shorts. */
  projects: lines,
  outputs: z.array(z.object({ path: z.string(), asset: z.string(), name: z.string() })),
  posts: z.array(postView),
  /** Commands that a person might want next. */
  suggestions: lines,
});
export type RunView = z.infer<typeof runView>;

export const projectView = z.object({
  name: z.string(),
  revision: z.int(),
  hash: z.string(),
  width: z.int(),
  height: z.int(),
  fps: z.number(),
  seconds: z.number(),
  items: z.array(
    z.object({
      id: z.string(),
      kind: z.string(),
      name: z.string(),
      track: z.string(),
      start: z.number(),
      seconds: z.number(),
    }),
  ),
  markers: z.array(z.object({ label: z.string(), at: z.number() })),
});
export type ProjectView = z.infer<typeof projectView>;

export const assetView = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.string(),
  seconds: z.number(),
  path: z.string(),
  origin: z
    .object({ run: z.string(), model: z.string(), prompt: z.string(), credits: z.int(), draft: z.boolean() })
    .nullable(),
});

export const creditsView = z.object({ available: z.int(), held: z.int(), spent: z.int() });

const MOST_DEPTH = 16;

function cleaned(value: unknown, depth: number): unknown {
  if (depth > MOST_DEPTH) throw new Refusal('too_large', `The JSON is nested more than ${MOST_DEPTH} deep.`);
  if (typeof value === 'string') return cleanText(value);
  if (Array.isArray(value)) return value.map((each) => cleaned(each, depth + 1));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [cleanText(key), cleaned(each, depth + 1)]));
}

/** JSON from a caller: bounded, and with NULs and secrets taken out of its strings. */
export const userJson = (mostBytes: number) =>
  z
    .unknown()
    .overwrite((value) => cleaned(value, 0))
    .refine(
      (value) => Buffer.byteLength(JSON.stringify(value) ?? '') <= mostBytes,
      `Too large: the limit is ${mostBytes} bytes`,
    );

const toolCall = z.strictObject({
  tool: z.string().max(100),
  input: z.record(z.string(), z.unknown()).default({}),
});
export const toolCalls = userJson(LIMITS.documentBytes).pipe(z.array(toolCall).min(1).max(1000));

const handEdit = toolCall.extend({
  /** Chosen by the caller. The ids of the items that it adds derive from this, so they are the same on any revision. */
  id: identifier,
  /** What it did when it was first previewed. */
  digest: z.string().max(100).optional(),
});
export type HandEdit = z.output<typeof handEdit>;
export const handEdits = userJson(LIMITS.documentBytes)
  .pipe(z.array(handEdit).min(1).max(1000))
  .refine((edits) => new Set(edits.map(({ id }) => id)).size === edits.length, 'Two edits have the same id');
