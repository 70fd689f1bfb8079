import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { type MediaKit, tone } from './media.ts';

export interface Upload {
  type: string;
  bytes: Buffer;
  seconds: number;
  width: number;
  height: number;
}

/** What a job makes, and the units that it bills. */
export interface Product {
  kind: 'image' | 'video' | 'audio' | 'words';
  /** The reply's field for the file. */
  field?: 'images' | 'image' | 'video' | 'audio';
  seconds?: number;
  size?: string;
  silent?: boolean;
  /** The pitch of its sound. A test may set it, to tell one job's sound from another's in a mix. */
  hertz?: number;
  units: number;
}

/** fal's price list: dollars for each unit that a job counts. Kling's options, and tokens, scale the count. */
export function listPriceOf(endpoint: string): [dollars: number, unit: string] {
  const prices: [RegExp, number, string][] = [
    [/nano-banana/, 1, 'units'],
    [/kling-video\/v3/, 0.14, 'seconds'],
    [/tts/, 0.1, '1000 characters'],
    [/music/, 0.6, 'minutes'],
    [/mmaudio/, 0.001, 'seconds'],
    [/sound-effects/, 0.002, 'seconds'],
    [/sync-lipsync/, 3, 'minutes'],
    [/ai-avatar/, 0.0562, 'seconds'],
    [/scribe/, 0.008, 'minutes'],
    [/seedvr/, 0.001, 'megapixels'],
  ];
  const [, dollars, unit] = prices.find(([pattern]) => pattern.test(endpoint));
  return [dollars, unit];
}

export type Flaw = 'black' | 'frozen' | 'unusable';

const even = (length: number) => Math.round(length / 2) * 2;

export function fitted(aspect: string, longSide: number): string {
  const [across = 1, down = 1] = aspect === 'auto' ? [] : aspect.split(':').map(Number);
  const scale = longSide / Math.max(across, down);
  return `${even(across * scale)}x${even(down * scale)}`;
}

/** fal's endpoints, each as a check of its input that gives the product. Written from fal's schemas, not from ours. */
export function endpointsOver(uploads: Map<string, Upload>, longSide = 320): Record<string, z.ZodType<Product>> {
  const sizeFor = (aspect: string) => fitted(aspect, longSide);
  const file = (kind: string) =>
    z
      .string()
      .refine((url) => uploads.get(url)?.type.startsWith(kind), `No ${kind} could be read at this address`)
      .transform((url) => uploads.get(url) as Upload);
  const prompt = z.string().min(1);
  const still = z.strictObject({
    prompt: prompt.max(50_000),
    aspect_ratio: z
      .enum(['auto', '21:9', '16:9', '3:2', '4:3', '5:4', '1:1', '4:5', '3:4', '2:3', '9:16'])
      .default('auto'),
    resolution: z.enum(['1K', '2K', '4K']).optional(),
    num_images: z.int().min(1).optional(),
    output_format: z.enum(['jpeg', 'png', 'webp']).optional(),
  });
  const picture = ({ aspect_ratio, resolution = '1K', image_urls = [] }): Product => ({
    kind: 'image',
    field: 'images',
    size: sizeFor(aspect_ratio),
    units: { '1K': 0.04, '2K': 0.059, '4K': 0.134 }[resolution] + 0.002 * image_urls.length,
  });
  const shot = z.strictObject({
    prompt: prompt.max(2500),
    duration: z
      .string()
      .regex(/^([3-9]|1[0-5])$/)
      .default('5'),
    generate_audio: z.boolean().default(true),
  });
  const clip = (seconds: number, size: string, silent = false): Product => ({
    kind: 'video',
    field: 'video',
    seconds,
    size,
    silent,
    units: seconds,
  });
  const filmed = ({ duration, generate_audio }, size: string): Product => ({
    ...clip(Number(duration), size, !generate_audio),
    units: Number(duration) * (generate_audio ? 0.9 : 0.6),
  });
  const sound = (seconds: number, units: number): Product => ({ kind: 'audio', field: 'audio', seconds, units });
  const shapeOf = ({ width, height }: Upload) => sizeFor(`${width}:${height}`);
  const upscaling = { upscale_mode: z.enum(['factor', 'target']).optional(), upscale_factor: z.number().default(2) };
  const enlarged = ({ width, height }: Upload, factor: number) => ({
    size: `${even(width * factor)}x${even(height * factor)}`,
    units: (width * height * factor ** 2) / 1e6,
  });

  return {
    'google/nano-banana-2.1': still.transform(picture),
    'google/nano-banana-2.1/edit': still
      .extend({ image_urls: z.array(file('image')).min(1).max(14) })
      .transform(picture),
    'fal-ai/kling-video/v3/standard/text-to-video': shot
      .extend({ aspect_ratio: z.enum(['16:9', '9:16', '1:1']).default('16:9') })
      .transform((input) => filmed(input, sizeFor(input.aspect_ratio))),
    'fal-ai/kling-video/v3/standard/image-to-video': shot
      .extend({ start_image_url: file('image'), end_image_url: file('image').optional() })
      .transform((input) => filmed(input, shapeOf(input.start_image_url))),
    'fal-ai/elevenlabs/tts/eleven-v3': z
      .strictObject({ text: prompt.max(5000), voice: z.string().default('Rachel') })
      .refine(({ voice }) => voice !== 'Rachel', { path: ['voice'], error: 'Voice not found' })
      .transform(({ text }) => sound(Math.ceil(text.length / 7.5) / 2, text.length / 1000)),
    'elevenlabs/music/v2.5': z
      .strictObject({
        prompt: prompt.max(4100),
        music_length_ms: z.int().min(3000).max(600_000),
        force_instrumental: z.boolean().optional(),
      })
      .transform((input) => sound(input.music_length_ms / 1000, Math.ceil(input.music_length_ms / 60_000))),
    'fal-ai/mmaudio-v2': z
      .strictObject({ video_url: file('video'), prompt, duration: z.number().max(30).default(8) })
      .transform((input) => clip(input.duration, shapeOf(input.video_url))),
    'fal-ai/elevenlabs/sound-effects/v2': z
      .strictObject({
        text: prompt.max(450),
        duration_seconds: z.number().min(0.5).max(22),
        loop: z.boolean().optional(),
      })
      .transform(({ duration_seconds }) => sound(duration_seconds, duration_seconds)),
    'fal-ai/sync-lipsync/v2': z
      .strictObject({ video_url: file('video'), audio_url: file('audio'), sync_mode: z.literal('cut_off').optional() })
      .transform(({ video_url, audio_url }) => {
        const seconds = Math.min(video_url.seconds, audio_url.seconds);
        return { ...clip(seconds, shapeOf(video_url)), units: seconds / 60 };
      }),
    'fal-ai/kling-video/ai-avatar/v2/standard': z
      .strictObject({ image_url: file('image'), audio_url: file('audio'), prompt: prompt.max(2500).optional() })
      .transform((input) => clip(input.audio_url.seconds, shapeOf(input.image_url))),
    'fal-ai/elevenlabs/speech-to-text/scribe-v2': z
      .strictObject({
        audio_url: file('audio'),
        diarize: z.boolean().optional(),
        tag_audio_events: z.boolean().optional(),
      })
      .transform(({ audio_url: { seconds } }): Product => ({ kind: 'words', seconds, units: seconds / 60 })),
    'fal-ai/seedvr/upscale/image': z
      .strictObject({ image_url: file('image'), ...upscaling })
      .transform(
        (input): Product => ({ kind: 'image', field: 'image', ...enlarged(input.image_url, input.upscale_factor) }),
      ),
    'fal-ai/seedvr/upscale/video': z.strictObject({ video_url: file('video'), ...upscaling }).transform((input) => {
      const { size, units } = enlarged(input.video_url, input.upscale_factor);
      return { ...clip(input.video_url.seconds, size), units: units * input.video_url.seconds * 24 };
    }),
  };
}

/** A word every half second, with the spacing and sound entries that the real model adds. */
export function wordsFor({ seconds = 0 }: Product) {
  const words = Array.from({ length: Math.floor(seconds * 2) }, (_, index) => [
    { text: `word${index + 1}`, start: index / 2, end: index / 2 + 0.4, type: 'word' },
    { text: ' ', start: index / 2 + 0.4, end: index / 2 + 0.5, type: 'spacing' },
  ]).flat();
  const cough = { text: '(cough)', start: seconds, end: seconds, type: 'audio_event' };
  return { text: words.map(({ text }) => text).join(''), language_code: 'eng', words: [...words, cough] };
}

/** Makes each distinct file once. */
export function mediaMaker(kit: MediaKit): (product: Product, flaw?: Flaw) => Promise<Buffer> {
  const made = new Map<string, Promise<Buffer>>();
  function make(name: string, { kind, seconds, size, silent, hertz }: Product, flaw?: Flaw): Promise<string> {
    const colour = flaw === 'black' ? 'black' : undefined;
    if (kind === 'image') return kit.image(`${name}.png`, { size, colour });
    if (kind === 'audio') return kit.audio(`${name}.mp3`, { seconds, sound: tone(hertz) });
    const filter = flaw === 'frozen' ? 'loop=-1:1' : 'null';
    return kit.video(`${name}.mp4`, { seconds, size, colour, filter, fps: 24, sound: !silent && tone(hertz) });
  }
  return async (product, flaw) => {
    if (flaw === 'unusable') return Buffer.from('<html>This is not media.</html>');
    const key = JSON.stringify([product.kind, product.seconds, product.size, product.silent, product.hertz, flaw]);
    if (!made.has(key)) made.set(key, make(`made-${made.size}`, product, flaw).then(readFile));
    return made.get(key) as Promise<Buffer>;
  };
}
