import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { canvasSide, id } from '../timeline/timeline.ts';
import { aspect } from '../tools/inputs.ts';
import { character, MAX_CHARACTERS, MAX_SHOTS } from './board.ts';
import { GENRES, SPEECH, TIERS } from './brief.ts';
import { deliveryOrder } from './deliverables.ts';
import { STAGES } from './progress.ts';

export const text = z.string().trim().min(1);

export const name = text.max(LIMITS.nameCharacters);

export const filmOrder = z.object({
  about: text
    .max(LIMITS.textCharacters)
    .optional()
    .describe("Its subject and every detail given, in the person's words"),
  script: text
    .max(LIMITS.scriptCharacters)
    .optional()
    .describe('A screenplay, or a storyboard as JSON. Leave it out if one is pasted or attached: code adds that'),
  genre: z.enum(GENRES).default('promo'),
  title: name.optional(),
  mood: name.optional().describe('Such as "upbeat" or "dark, cinematic"'),
  voice: name.optional().describe(`The narrator's: a name, or a description such as "female, British"`),
  musicStyle: name.optional().describe('Such as "solo piano"'),
  seconds: z.number().min(1).max(14_400).optional(),
  shots: z.int().min(1).max(MAX_SHOTS).optional(),
  aspect: aspect.default('16:9'),
  resolution: canvasSide.max(2160).default(720).describe('Pixels on the shorter side'),
  tier: z.enum(TIERS).optional().describe('draft: free cards. stills: paid pictures. video: paid clips. Only if asked'),
  assets: z
    .array(id)
    .max(100)
    .optional()
    .describe('Own photos, clips and music. Default: the files sent with the request'),
  characters: z
    .array(character)
    .max(MAX_CHARACTERS)
    .optional()
    .describe('Only to reuse characters: give each its reference still as `photo`'),
  narration: z.boolean().default(true),
  speech: z
    .enum(SPEECH)
    .optional()
    .describe("On-screen dialogue, only if asked: lipsync, the video model's own sound, or voiceover"),
  music: z.boolean().default(true),
  captions: z.boolean().default(true),
  review: z.boolean().default(false).describe('Wait for the person to review the board before anything is bought'),
  stops: z
    .array(z.enum(STAGES))
    .max(STAGES.length)
    .optional()
    .describe('Only if asked: also wait after the cast, the keyframes or the first scene is made'),
  deliver: deliveryOrder.optional().describe('Only if asked for more than one video, or for files beside it'),
  retakes: z.int().min(0).max(3).default(1),
});

export type FilmOrder = z.infer<typeof filmOrder>;
