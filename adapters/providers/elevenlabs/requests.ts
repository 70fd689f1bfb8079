import type { BodyComposeMusicV1MusicPost } from '@elevenlabs/elevenlabs-js/serialization/resources/music/client/requests/BodyComposeMusicV1MusicPost.js';
import type { CreateSoundEffectRequest } from '@elevenlabs/elevenlabs-js/serialization/resources/textToSoundEffects/client/requests/CreateSoundEffectRequest.js';
import type { BodyTextToSpeechFullWithTimestamps } from '@elevenlabs/elevenlabs-js/serialization/resources/textToSpeech/client/requests/BodyTextToSpeechFullWithTimestamps.js';
import { z } from 'zod';
import { Refusal, refuse } from '../../../domain/errors.ts';
import { type Model, promptFor } from '../../../domain/purchases/models.ts';
import type { Api } from '../api.ts';
import type { Job } from '../provider.ts';
import { fillTemplate, parseWire } from '../wire.ts';
import { chooseVoice } from './voices.ts';

/** A workspace may add a model that is newer than the SDK's list. */
type WithAnyModel<Body> = Omit<Body, 'model_id'> & { model_id: string };
type SpeechBody = WithAnyModel<BodyTextToSpeechFullWithTimestamps.Raw>;
type MusicBody = WithAnyModel<BodyComposeMusicV1MusicPost.Raw>;
type SoundBody = WithAnyModel<CreateSoundEffectRequest.Raw>;

export interface SpeechRequest {
  path: string;
  voice: string;
  body: { text: string; model_id: string };
}

export type PreparedRequest = SpeechRequest | { path: string; body: object };

const wire = z.strictObject({
  /** ElevenLabs' own id for the model. */
  model: z.string().min(1),
  /** The id or name of the voice for an order that names none, such as a film's narration. */
  voice: z.string().min(1).optional(),
});

export const wireOf = (model: Model) => parseWire(wire, model);

/** The best that every plan may ask for. */
const MP3 = 'output_format=mp3_44100_128';

export async function requestFor(api: Api, job: Job): Promise<PreparedRequest> {
  const { model, order, files } = job;
  const { model: model_id, voice: usualVoice } = wireOf(model);
  if (files.length > 0 || !['voice', 'music', 'sfx'].includes(model.skill))
    throw new Refusal(
      'configuration',
      `${model.id} is not valid: ElevenLabs makes voice, music and sfx from words alone.`,
    );
  // This also holds the order to the model's limits.
  const { seconds } = fillTemplate({ seconds: '$seconds' }, job, []) as { seconds?: number };
  const text = order.prompt.trim();
  if (!text) refuse(`${model.id} needs some words.`);

  if (model.skill === 'voice') {
    const { id } = await chooseVoice(api, order.voice?.trim() || usualVoice);
    const path = `/v1/text-to-speech/${encodeURIComponent(id)}/with-timestamps?${MP3}`;
    return {
      path,
      voice: id,
      body: { text: promptFor(model, { ...order, prompt: text }), model_id } satisfies SpeechBody,
    };
  }
  if (!seconds) refuse(`${model.id} needs to be told a length.`);
  if (model.skill === 'sfx')
    return {
      path: `/v1/sound-generation?${MP3}`,
      body: { text, model_id, duration_seconds: seconds } satisfies SoundBody,
    };
  const body: MusicBody = {
    prompt: text,
    model_id,
    music_length_ms: Math.round(seconds * 1000),
    force_instrumental: true,
  };
  return { path: '/v1/music', body };
}
