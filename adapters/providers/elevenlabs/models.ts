import type { Model } from '../../../domain/purchases/models.ts';

type Details = Omit<Model, 'id' | 'provider' | 'takes' | 'wire'>;

/** fal and Replicate resell these models under ids that begin `elevenlabs/`, hence the colon. */
const sold = (model: string, details: Details) => ({ id: `elevenlabs:${model}`, ...details, wire: { model } });

const speech = (model: string, micros: number) =>
  sold(model, { skill: 'voice', price: { micros, per: 'thousandCharacters' }, promptCharacters: 10_000 });

export const MODELS = [
  { ...speech('eleven_v4', 80_000), audioTags: true },
  speech('eleven_multilingual_v2', 80_000),
  speech('eleven_flash_v2_5', 40_000),
  sold('music_v2_5', {
    skill: 'music',
    price: { micros: 150_000, per: 'minute' },
    seconds: { min: 3, max: 600 },
    promptCharacters: 4100,
  }),
  sold('eleven_text_to_sound_v2', {
    skill: 'sfx',
    price: { micros: 120_000, per: 'minute' },
    seconds: { min: 0.5, max: 30 },
    promptCharacters: 450,
  }),
];
