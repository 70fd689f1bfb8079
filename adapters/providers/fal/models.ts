import type { EndpointTypeMap } from '@fal-ai/client/endpoints';
import type { Model } from '../../../domain/purchases/models.ts';

/** What may stand in a template for a value of this type. */
type Placeholder<Value> =
  | (Value extends number ? '$seconds' | '$milliseconds' | '$factor' : never)
  | (Value extends `${number}:${number}` ? '$aspect' : never)
  | (Value extends `${number}` ? '$secondsText' : never)
  | (Value extends string[] ? '$files' : never);

/** A request's template, held to fal's own type for an endpoint. Where that lacks a new model, its predecessor stands in. */
type Template<Id extends keyof EndpointTypeMap, Input = EndpointTypeMap[Id]['input']> = {
  [Field in keyof Input]: Input[Field] | Placeholder<Input[Field]>;
};

type Listed = Omit<Model, 'provider'>;

/** It bills by the token, and how long it thinks varies from one picture to the next. */
const STILL = {
  skill: 'image',
  price: { micros: 40_000, per: 'item', tolerance: 0.4 },
  aspects: ['16:9', '9:16', '1:1', '4:5', '5:4', '4:3', '3:4', '3:2', '2:3', '21:9'],
  promptCharacters: 50_000,
} satisfies Partial<Model>;

const STILL_INPUT = {
  prompt: '$prompt',
  aspect_ratio: '$aspect',
  resolution: '1K',
  num_images: 1,
  output_format: 'png',
} satisfies Template<'fal-ai/nano-banana-2'>;

const KLING = 'fal-ai/kling-video/v3/standard';

/** Sound adds 50% to the price, so each video endpoint is listed as two models. */
function kling(variant: 'text-to-video' | 'image-to-video', sound: boolean): Listed {
  const endpoint = `${KLING}/${variant}`;
  const fromText = variant === 'text-to-video';
  const shot = { prompt: '$prompt', duration: '$secondsText', generate_audio: sound } as const;
  const ofText = { ...shot, aspect_ratio: '$aspect' } satisfies Template<`${typeof KLING}/text-to-video`>;
  const ofImage = {
    ...shot,
    start_image_url: '$file1',
    end_image_url: '$file2',
  } satisfies Template<`${typeof KLING}/image-to-video`>;
  return {
    id: sound ? endpoint : `${endpoint}:silent`,
    skill: 'video',
    price: { micros: sound ? 126_000 : 84_000, per: 'second' },
    takes: fromText ? [] : ['image'],
    seconds: { min: 3, max: 15, step: 1 },
    ...(fromText ? { aspects: ['16:9', '9:16', '1:1'] } : { endFrame: true }),
    ...(!sound && { silent: true }),
    promptCharacters: 2500,
    wire: { endpoint, input: fromText ? ofText : ofImage, file: 'video.url', unitsEach: sound ? 0.9 : 0.6 },
  };
}

const music = (id: string, micros: number): Listed => ({
  id,
  skill: 'music',
  price: { micros, per: 'startedMinute' },
  takes: [],
  seconds: { min: 3, max: 600 },
  promptCharacters: 4100,
  wire: {
    input: {
      prompt: '$prompt',
      music_length_ms: '$milliseconds',
      force_instrumental: true,
    } satisfies Template<'fal-ai/elevenlabs/music'>,
    file: 'audio.url',
  },
});

const ENLARGING = { upscale_mode: 'factor', upscale_factor: '$factor' } as const;

const upscaler = (kind: 'image' | 'video', input: Record<string, string>): Listed => ({
  id: `fal-ai/seedvr/upscale/${kind}`,
  skill: 'upscale',
  price: { micros: 1_000, per: 'megapixel' },
  takes: [kind],
  wire: { input, file: `${kind}.url` },
});

export const MODELS: Listed[] = [
  { ...STILL, id: 'google/nano-banana-2.1', takes: [], wire: { input: STILL_INPUT, file: 'images.0.url' } },
  {
    ...STILL,
    id: 'google/nano-banana-2.1/edit',
    // Each picture that it reads is about 1,120 tokens.
    price: { ...STILL.price, perFile: 2000 },
    takes: ['image'],
    more: 14,
    wire: {
      input: { ...STILL_INPUT, image_urls: '$files' } satisfies Template<'fal-ai/nano-banana-2/edit'>,
      file: 'images.0.url',
    },
  },
  kling('text-to-video', true),
  kling('image-to-video', true),
  kling('text-to-video', false),
  kling('image-to-video', false),
  {
    id: 'fal-ai/elevenlabs/tts/eleven-v3',
    skill: 'voice',
    price: { micros: 100_000, per: 'thousandCharacters' },
    takes: [],
    promptCharacters: 5000,
    audioTags: true,
    wire: {
      input: { text: '$prompt', voice: '$voice' } satisfies Template<'fal-ai/elevenlabs/tts/eleven-v3'>,
      // Talia. fal's own default is one of the stock voices, which ElevenLabs was to withdraw at the end of 2026.
      defaults: { voice: 'OZ0L6eISlOejga3XjDFt' },
      file: 'audio.url',
    },
  },
  music('elevenlabs/music/v2.5', 600_000),
  { ...music('fal-ai/elevenlabs/music', 800_000), retires: '2026-12-17', successor: 'elevenlabs/music/v2.5' },
  {
    id: 'fal-ai/mmaudio-v2',
    skill: 'sfx',
    price: { micros: 1_000, per: 'second' },
    takes: ['video'],
    seconds: { min: 1, max: 30 },
    wire: { input: { video_url: '$file1', prompt: '$prompt', duration: '$seconds' }, file: 'video.url' },
  },
  {
    id: 'fal-ai/elevenlabs/sound-effects/v2',
    skill: 'sfx',
    price: { micros: 2_000, per: 'second' },
    takes: [],
    seconds: { min: 0.5, max: 22 },
    promptCharacters: 450,
    wire: {
      input: { text: '$prompt', duration_seconds: '$seconds' } satisfies Template<'fal-ai/elevenlabs/sound-effects/v2'>,
      file: 'audio.url',
    },
  },
  {
    id: 'fal-ai/sync-lipsync/v2',
    skill: 'lipsync',
    price: { micros: 50_000, per: 'second' },
    takes: ['video', 'audio'],
    seconds: { min: 1, max: 300, step: 1 },
    wire: {
      // What it makes, and bills, is as long as the shorter file.
      input: {
        video_url: '$file1',
        audio_url: '$file2',
        sync_mode: 'cut_off',
      } satisfies Template<'fal-ai/sync-lipsync/v2'>,
      file: 'video.url',
    },
  },
  {
    id: 'fal-ai/kling-video/ai-avatar/v2/standard',
    skill: 'avatar',
    price: { micros: 56_200, per: 'second' },
    takes: ['image', 'audio'],
    seconds: { min: 2, max: 300 },
    promptCharacters: 2500,
    wire: {
      input: {
        image_url: '$file1',
        audio_url: '$file2',
        prompt: '$prompt',
      } satisfies Template<'fal-ai/kling-video/ai-avatar/v2/standard'>,
      file: 'video.url',
    },
  },
  {
    id: 'fal-ai/elevenlabs/speech-to-text/scribe-v2',
    skill: 'transcript',
    price: { micros: 8_000, per: 'minute' },
    takes: ['audio'],
    wire: {
      input: {
        audio_url: '$file1',
        diarize: false,
        tag_audio_events: false,
      } satisfies Template<'fal-ai/elevenlabs/speech-to-text/scribe-v2'>,
      words: 'words',
      language: 'language_code',
    },
  },
  upscaler('image', { image_url: '$file1', ...ENLARGING } satisfies Template<'fal-ai/seedvr/upscale/image'>),
  upscaler('video', { video_url: '$file1', ...ENLARGING } satisfies Template<'fal-ai/seedvr/upscale/video'>),
];
