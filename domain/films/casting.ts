import type { Model } from '../purchases/models.ts';
import { voicesOf } from '../purchases/voice-lists.ts';
import { castVoices } from '../purchases/voices.ts';
import { listed, quoted } from '../words.ts';
import { type Board, type BoardHead, type Character, isNarrator, NARRATOR } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { likelyVoice } from './likely-voice.ts';

/** Whoever speaks, the narrator first. A narrator who is alone, and for whom no voice was asked, has the model's own. */
function speakersOf({ characters, shots }: Board, brief: FilmBrief): Character[] {
  const names = new Set(shots.flatMap(({ lines }) => lines.map(({ speaker }) => speaker)));
  const others = characters.filter(({ name }) => names.has(name) && !isNarrator(name));
  const written = characters.find(({ name }) => isNarrator(name));
  const voice = written?.voice ?? brief.voice ?? brief.brand.narrator;
  const narrates = [...names].some(isNarrator) && (voice || others.length > 0);
  return narrates ? [{ name: NARRATOR, look: '', ...written, voice }, ...others] : others;
}

/** The board with a voice of its own for each speaker, and what the card should say of any that fall short. */
export function castBoard(board: Board, brief: FilmBrief): { board: Board; notes: string[] } {
  const { voice: model } = brief.models;
  const speakers = speakersOf(board, brief);
  if (!model || speakers.length === 0) return { board, notes: [] };
  const castings = castVoices(
    model,
    speakers.map((each) => each.voice ?? likelyVoice(each)),
  );
  const cast = new Map(
    speakers.map((each, index): [string, Character] => {
      const { voice, description } = castings[index] ?? {};
      // The description stays, so that another tier's model can follow it too.
      return [
        each.name,
        { ...each, voice: [voice?.name, description].filter(Boolean).join(', ').slice(0, 200) || undefined },
      ];
    }),
  );
  const added = [...cast.values()].filter(({ name }) => !board.characters.some((each) => each.name === name));
  const characters = [...board.characters.map((each) => cast.get(each.name) ?? each), ...added];

  if (voicesOf(model).length === 0 && castings.some(({ voice }) => !voice))
    return {
      board: { ...board, characters },
      notes: [
        `${model.id} lists no voices, so it speaks in its default one. Give the model a list of \`voices\`, or each speaker a voice by name.`,
      ],
    };
  const parts = speakers.map(({ name, voice: asked }, index) => {
    const { voice, lacks = [], unknown } = castings[index] ?? {};
    const nearest = asked && lacks.length ? `, since ${model.id} has no free one that is also ${listed(lacks)}` : '';
    const short = asked && unknown ? `, since ${quoted(asked)} was not understood` : nearest;
    return `${name} as ${voice?.name}${voice?.sounds ? ` (${voice.sounds})` : ''}${short}`;
  });
  const rest = parts.length > MAX_VOICES_SHOWN ? [`${parts.length - MAX_VOICES_SHOWN} more`] : [];
  return {
    board: { ...board, characters },
    notes: [`Voices: ${[...parts.slice(0, MAX_VOICES_SHOWN), ...rest].join('; ')}.`],
  };
}

const MAX_VOICES_SHOWN = 8;

/** What an order on this model calls a speaker's voice. A board that was cast on another model is cast again. */
export function voiceOf(model: Model, { characters }: BoardHead, speaker: string): string | undefined {
  const voiced = characters
    .filter(({ voice }) => voice)
    .sort((a, b) => Number(isNarrator(b.name)) - Number(isNarrator(a.name)));
  const index = voiced.findIndex(({ name }) => name === speaker || (isNarrator(name) && isNarrator(speaker)));
  if (index < 0) return undefined;
  return castVoices(
    model,
    voiced.map(({ voice = '' }) => voice),
  )[index]?.voice?.id;
}
