import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { model } from '../purchases/models.ts';
import { skill, spendingKind } from '../purchases/order.ts';
import { timeZone } from '../time-zone.ts';
import { colour, id } from '../timeline/timeline.ts';

export const posture = z.enum(['manual', 'guided', 'auto']);
export type Posture = z.infer<typeof posture>;

/**
 * A request may choose its posture, unless the workspace's is `manual`. Between the other two lie only edits that its
 * author could make by hand.
 */
export const postureFor = (workspace: Posture, requested: Posture = workspace): Posture =>
  workspace === 'manual' ? workspace : requested;

export const thinking = z.enum(['none', 'low', 'medium', 'high', 'xhigh', 'max']);
export type Thinking = z.infer<typeof thinking>;

export const brand = z.object({
  name: z.string().max(LIMITS.nameCharacters).optional(),
  voice: z.string().max(LIMITS.textCharacters).optional(),
  /** The voice that reads its films' narration. `voice` is how it writes. */
  narrator: z.string().max(LIMITS.nameCharacters).optional(),
  colours: z.array(colour).max(6).optional(),
  /** Asset ids. */
  logo: id.optional(),
  font: id.optional(),
});
export type Brand = z.infer<typeof brand>;

const whole = z.int().min(1).max(LIMITS.credits);

export const signerKey = z
  .string()
  .regex(/^ed25519:[0-9a-f]{64}$/, 'Expected a public key: ed25519: and 64 hex digits');

export const modelList = z.array(model.shape.id).max(20);

/** What an admin can change. Only the changes are stored, so defaults apply to the rest. */
export const workspaceSettings = z.object({
  posture: posture.default('guided'),
  mostCreditsPerPlan: whole.default(5000),
  mostStepsPerPlan: z.int().min(1).max(1000).default(200),
  confirmFromCredits: whole.default(100),
  confirmAboveGenerations: whole.default(8),
  confirmAboveDeletions: whole.default(25),
  /** For all that the workspace holds and spends in a UTC calendar month. */
  monthlyCap: z.int().min(0).max(LIMITS.credits).optional(),
  /** No standing approval covers these. */
  alwaysAsk: z.array(spendingKind).default([]),
  expireAfterSeconds: whole.default(7 * 24 * 3600),
  /** Where a time such as "tomorrow at 9am" is meant. */
  timeZone: timeZone.default('UTC'),
  pluginPolicy: z.enum(['official', 'signed', 'any']).default('official'),
  trustedSigners: z.array(signerKey).max(100).default([]),
  /** Added to the built-in models; one with a built-in's id replaces it. */
  models: z.array(model).max(500).default([]),
  /** Ids, the most wanted first. */
  preferredModels: z.array(model.shape.id).max(1000).default([]),
  /** By skill. When a model on its list is the default, those after it are its fallbacks. */
  modelLists: z.partialRecord(skill, modelList).default({}),
  brand: brand.default({}),
});
export type WorkspaceSettings = z.infer<typeof workspaceSettings>;

/** The settings that an admin cannot raise past the value that an operator gave them. */
export const CAPS = ['monthlyCap', 'mostCreditsPerPlan', 'mostStepsPerPlan'] as const;
export type Caps = Partial<Record<(typeof CAPS)[number], number>>;

export interface Credits {
  available: number;
  held: number;
  spent: number;
}
