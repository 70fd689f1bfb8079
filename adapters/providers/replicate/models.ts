import type { Model } from '../../../domain/purchases/models.ts';

/** Replicate and fal both have a `google/nano-banana-2.1`, and a model's id is unique over all providers. */
export const ID_PREFIX = 'replicate/';

function nanoBanana(edits: boolean): Omit<Model, 'provider'> {
  const model = 'google/nano-banana-2.1';
  const input = { prompt: '$prompt', aspect_ratio: '$aspect', resolution: '1K', output_format: 'png' };
  return {
    id: `${ID_PREFIX}${model}${edits ? '/edit' : ''}`,
    skill: 'image',
    price: { micros: 33_600, per: 'item' },
    takes: edits ? ['image'] : [],
    ...(edits && { more: 14 }),
    aspects: ['16:9', '9:16', '1:1', '4:5', '5:4', '4:3', '3:4', '3:2', '2:3', '21:9'],
    wire: { model, input: edits ? { ...input, image_input: '$files' } : input },
  };
}

/** Sound adds 50% to the price, so each variant is listed as two models. */
function kling(variant: 'text-to-video' | 'image-to-video', sound: boolean): Omit<Model, 'provider'> {
  const model = 'kwaivgi/kling-v3-video';
  const fromText = variant === 'text-to-video';
  const framing: Record<string, string> = fromText
    ? { aspect_ratio: '$aspect' }
    : { start_image: '$file1', end_image: '$file2' };
  return {
    id: `${ID_PREFIX}${model}/${variant}${sound ? '' : ':silent'}`,
    skill: 'video',
    price: { micros: sound ? 252_000 : 168_000, per: 'second' },
    takes: fromText ? [] : ['image'],
    seconds: { min: 3, max: 15, step: 1 },
    ...(fromText ? { aspects: ['16:9', '9:16', '1:1'] } : { endFrame: true }),
    ...(!sound && { silent: true }),
    promptCharacters: 2500,
    // Its default mode is "pro", which costs a third more.
    wire: {
      model,
      input: { prompt: '$prompt', duration: '$seconds', mode: 'standard', generate_audio: sound, ...framing },
    },
  };
}

export const MODELS: Omit<Model, 'provider'>[] = [
  nanoBanana(false),
  nanoBanana(true),
  kling('text-to-video', true),
  kling('image-to-video', true),
  kling('text-to-video', false),
  kling('image-to-video', false),
];
