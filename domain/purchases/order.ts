import { z } from 'zod';
import type { Asset, MediaFacts } from '../projects/asset.ts';
import { toTicks } from '../time.ts';

export const skill = z.enum([
  'image',
  'video',
  'voice',
  'music',
  'sfx',
  'avatar',
  'lipsync',
  'graphics',
  'transcript',
  'upscale',
]);
export type Skill = z.infer<typeof skill>;

/** One thing to buy. Its digest is part of the purchase's key, so equal orders must be equal as JSON. */
export interface Order {
  skill: Skill;
  model: string;
  /** The models to move on to, in order. They are no part of its digest, and are left out if there are none. */
  fallbacks?: string[];
  /** What to make; for a voice, the words to say. */
  prompt: string;
  /** The library name of the result. */
  name: string;
  seconds?: number;
  /** The size of picture wanted; a model comes as close as it can. */
  width?: number;
  height?: number;
  voice?: string;
  /** How a voice says its words, such as "shouting". A model that takes no direction is not told. */
  delivery?: string;
  factor?: number;
  /** Asset ids: reference pictures, a start frame, or the media to work on. */
  files: string[];
  /** Direction that only local models read, such as a draft card's heading or palette. */
  hints?: Record<string, string | number>;
  /** For a trial job: the purchase has to find its job without the provider's reply. */
  dropsReply?: true;
}

const SPOKEN_CHARACTERS_PER_SECOND = 14;
export const spokenSeconds = (text: string): number => Math.max(1, text.length / SPOKEN_CHARACTERS_PER_SECOND);

/** Our best guess at what an order will deliver, for rehearsing the steps that use it. */
export function expectedMedia(order: Order, files: Asset[]): MediaFacts {
  const picture = { width: order.width ?? 1280, height: order.height ?? 720 };
  const sound = { channels: 2, sampleRate: 48_000 };
  const duration = order.seconds ? toTicks(order.seconds) : Math.max(0, ...files.map((file) => file.duration));
  switch (order.skill) {
    case 'image':
      return { kind: 'image', duration: 0, picture };
    case 'voice':
      return { kind: 'audio', duration: toTicks(spokenSeconds(order.prompt)), sound };
    case 'music':
      return { kind: 'audio', duration, sound };
    case 'sfx':
      return order.files.length ? { kind: 'video', duration, picture, sound } : { kind: 'audio', duration, sound };
    case 'transcript':
      return { kind: 'transcript', duration };
    case 'upscale':
      return { kind: files[0]?.kind ?? 'image', duration, picture, sound: files[0]?.sound };
    case 'graphics':
      return { kind: 'video', duration, picture };
    default:
      return { kind: 'video', duration, picture, sound };
  }
}

/** What a standing approval, or the always-ask list, can name. */
export const spendingKind = z.enum([...skill.options, 'film']);

export type SpendingKind = z.infer<typeof spendingKind>;
