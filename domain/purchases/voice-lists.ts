import { isDraft, type Model } from './models.ts';

/** A voice that a model is known to have. */
export interface KnownVoice {
  name: string;
  /** What its provider calls it in a request. */
  id: string;
  /** How it sounds, in the words that a request may use. */
  sounds: string;
}

/** flite has four usable speakers. `pitch` resamples one, which moves its formants too, and so makes another person. */
export const DRAFT_VOICES = (
  [
    ['Rob', 'male, American', 'rms', 1],
    ['Sal', 'female, American', 'slt', 1],
    ['Angus', 'male, British, Scottish', 'awb', 1],
    ['Pip', 'female, American, young', 'slt', 1.17],
    ['Kal', 'male, American, young', 'kal16', 1.12],
    ['Edith', 'female, American, older, deep', 'slt', 0.88],
    ['Walt', 'male, American, older, deep', 'rms', 0.85],
    ['Fergus', 'male, British, Scottish, young', 'awb', 1.15],
    ['Morag', 'female, British, Scottish', 'awb', 1.42],
    ['Dot', 'female, American, young, child', 'slt', 1.34],
    ['Hamish', 'male, British, Scottish, older, deep', 'awb', 0.85],
    ['Ray', 'male, American, young, upbeat', 'rms', 1.2],
    ['Rita', 'female, American, older', 'rms', 1.55],
    ['Gus', 'male, American, deep', 'kal16', 0.92],
  ] as const
).map(([name, sounds, speaker, pitch]) => ({ name, id: name, sounds, speaker, pitch }));

/** The library voices that took the place of ElevenLabs' stock ones. Any account may use them by id. */
const ELEVENLABS_VOICES: KnownVoice[] = (
  [
    ['Talia', 'OZ0L6eISlOejga3XjDFt', 'female, American, warm, soft'],
    ['Caleb', 'AaOhDHYJ1XLZk74lXhdE', 'male, American, calm'],
    ['Maisie', 'QtY3JBOUKEB5xzrRfOKc', 'female, American, friendly'],
    ['Eddie', 'l7kNoIfnJKPg7779LI2t', 'male, American, friendly'],
    ['Florence', '22N9cF8z0o7y23njdyaY', 'female, British, older, soft'],
    ['Eldrin', '6WwXjDDEMyNmFG95zycZ', 'male, British, deep, crisp'],
    ['Jade', 'g7LVvkPWALzPxOQbF6OE', 'female, American, young, upbeat'],
    ['Lawrence', 'ktkP7Nsj67dw2zcplQYt', 'male, American, young, upbeat'],
    ['Alicia', 'BFd5oBc2DDna33pSi4Gf', 'female, British, crisp'],
    ['Finley', 'fnYMz3F5gMEDGMWcH1ex', 'male, British, crisp'],
    ['Elara', 'WQP7cQUF5aAS6Axh5yaa', 'female, American, crisp'],
    ['Wyatt', 'FrS6cKLB1wg4WYgPa9GW', 'male, American, older, calm'],
    ['Elowen', 'dvbL7qkNGZY1IqPGZAjM', 'female, American, upbeat'],
    ['Darian', 'gOupLcAkjEnguROwi4oS', 'male, American, warm'],
    ['Baxter', 'jSuBIjxMKhqIfb0wCK1F', 'male, Australian, calm'],
    ['Sawyer', '8dEUmyPMdDdK91vboYih', 'male, American, deep'],
    ['Warren', '7QN34D2r3hCNwbOYIeK0', 'male, American, young, calm'],
  ] as const
).map(([name, id, sounds]) => ({ name, id, sounds }));

/** Gemini's prebuilt voices have no accent of their own. */
const GEMINI_VOICES: KnownVoice[] = Object.entries({
  Kore: 'female, crisp',
  Charon: 'male, deep',
  Aoede: 'female, friendly',
  Puck: 'male, upbeat',
  Leda: 'female, young',
  Achird: 'male, young, friendly',
  Gacrux: 'female, older',
  Algenib: 'male, older, deep',
  Sulafat: 'female, warm',
  Iapetus: 'male, crisp',
  Laomedeia: 'female, young, upbeat',
  Schedar: 'male, calm',
  Vindemiatrix: 'female, soft, calm',
  Umbriel: 'male, warm',
  Zephyr: 'female, upbeat',
  Enceladus: 'male, soft',
}).map(([name, sounds]) => ({ name, id: name, sounds }));

export const ALL_KNOWN_VOICES: KnownVoice[] = [...DRAFT_VOICES, ...ELEVENLABS_VOICES, ...GEMINI_VOICES];

/** The voices that speakers are given on a model, whoever resells it. The first is the narrator's by default. */
export function voicesOf(model: Model): KnownVoice[] {
  if (isDraft(model)) return DRAFT_VOICES;
  if (model.voices) {
    const soundOf = (name: string) => ALL_KNOWN_VOICES.find(({ id }) => id === name)?.sounds ?? '';
    return model.voices.map((name) => ({ name, id: name, sounds: soundOf(name) }));
  }
  if (model.provider === 'elevenlabs' || /^fal-ai\/elevenlabs\//.test(model.id)) return ELEVENLABS_VOICES;
  return model.provider === 'gemini' ? GEMINI_VOICES : [];
}
