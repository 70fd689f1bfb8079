import { max } from 'd3-array';
import { refuse } from '../errors.ts';
import { requireWithin } from '../limits.ts';
import { splitAfter } from '../lists.ts';
import type { Model } from '../purchases/models.ts';
import type { Line } from './board.ts';
import { type Board, type BoardHead, isNarrator, type Shot, secondsOf, secondsToSay } from './board.ts';
import type { FilmBrief } from './brief.ts';
import { voiceOf } from './casting.ts';
import { languagesOf, translationOf } from './languages.ts';
import { CLIP_AND_SPEECH, type PlannedPiece, type Production, planPiece, secondsFor } from './pieces.ts';
import { ambiencePart, effectPart, linePart, WHOLE_FILM } from './progress.ts';
import { isLipSynced, isSaidInClip, isSpoken, sceneOf, speaksInClip } from './speech.ts';
import { mostCharactersFor } from './translation-length.ts';

/** Longer films repeat their music, and longer scenes their ambience. */
const [MAX_MUSIC_SECONDS, MAX_AMBIENCE_SECONDS] = [180, 20];
const MAX_EFFECT_SECONDS = 3;
/** Lip-sync is billed by the second, and how long a voice takes is known only once it is bought. */
const LIPSYNC_HEADROOM = 1.5;

function lineOrder(model: Model, head: BoardHead, { speaker, delivery }: Line, prompt: string, name: string) {
  const voice = voiceOf(model, head, speaker);
  return { prompt, name, files: [], ...(voice && { voice }), ...(delivery && { delivery }) };
}

/** Each line that the video model does not say, in its speaker's voice. */
export function planLines({ brief, head }: Production, shot: Shot, number: number): PlannedPiece[] {
  const { voice: model } = brief.models;
  return shot.lines.flatMap((line, index) => {
    const { speaker, text } = line;
    if (!model || !isSpoken(brief, text) || isSaidInClip(brief, shot, line)) return [];
    const name = isNarrator(speaker) && index === 0 ? `Narration ${number}` : `Line ${number}.${index + 1}`;
    return planPiece(brief, { shot: number, part: linePart(index) }, model, lineOrder(model, head, line, text, name));
  });
}

/** Every line again for each language that is voiced, in the same voices. */
export function planDubs({ brief, head }: Production, shot: Shot, number: number): PlannedPiece[] {
  const { voice: model } = brief.models;
  const languages = languagesOf(brief).filter(({ voiced }) => voiced);
  return languages.flatMap((language) =>
    shot.lines.flatMap((line, index) => {
      const { text } = line;
      const translation = translationOf(shot, language, text);
      if (!model || (translation && !isSpoken(brief, translation))) return [];
      const order = lineOrder(model, head, line, translation ?? text, `Line ${number}.${index + 1} (${language.code})`);
      const piece = planPiece(brief, { shot: number, part: linePart(index, language.code) }, model, order);
      return translation ? piece : { ...piece, mostCharacters: mostCharactersFor(text) };
    }),
  );
}

/** Seconds into its shot. An effect that is set too late starts half a second before the end. */
export const effectStart = ({ seconds, sounds }: Shot, index: number): number =>
  Math.min(sounds?.[index]?.at ?? 0, seconds - 0.5);

/** Each is no longer than what is left of its shot, so that all of it is heard. */
export function planEffects({ brief }: Production, shot: Shot, number: number): PlannedPiece[] {
  const { sfx } = brief.models;
  if (!sfx) return [];
  return (shot.sounds ?? []).map(({ prompt }, index) => {
    const seconds = secondsFor(sfx, Math.min(MAX_EFFECT_SECONDS, shot.seconds - effectStart(shot, index)));
    const order = { prompt, name: `Sound ${number}.${index + 1}`, seconds, files: [] };
    return planPiece(brief, { shot: number, part: effectPart(index) }, sfx, order);
  });
}

/** Its order gets its files and its exact length when the shot's clip and lines are made. */
export function planLipSync({ brief }: Production, shot: Shot, made: PlannedPiece[]): PlannedPiece[] {
  const { lipsync } = brief.models;
  const clip = made.find(({ part }) => part === 'clip');
  if (!lipsync || !clip || !isLipSynced(brief, shot)) return [];
  const uses = [clip, ...made.filter(({ model }) => model.skill === 'voice')].map(({ shot, part }) => ({ shot, part }));
  const order = { prompt: '', name: `Shot ${clip.shot}`, seconds: secondsFor(lipsync, shot.seconds), files: [] };
  const longest = Math.max(LIPSYNC_HEADROOM * shot.seconds, clip.order.seconds ?? 0);
  const piece = planPiece(brief, { shot: clip.shot, part: 'lipsync' }, lipsync, order, [], CLIP_AND_SPEECH);
  return [{ ...piece, uses, mostSeconds: secondsFor(lipsync, longest) }];
}

/** Scenes that sound alike share one ambience, which is named for the first of them. */
export function ambienceOf(head: BoardHead, shot: Shot) {
  const prompt = sceneOf(head, shot)?.ambience;
  return prompt
    ? { prompt, part: ambiencePart(head.scenes.findIndex(({ ambience }) => ambience === prompt)) }
    : undefined;
}

/** Each is no longer than its longest stretch of shots, so that all of it is heard. */
export function planAmbience(brief: FilmBrief, board: Board): PlannedPiece[] {
  const { sfx } = brief.models;
  if (!sfx) return [];
  const shots = board.shots.map((shot) => ({ ...shot, ambience: ambienceOf(board, shot) }));
  const stretches = splitAfter(shots, (one, next) => one.ambience?.part !== next.ambience?.part);
  const parts = new Map(shots.flatMap(({ ambience }) => (ambience ? [[ambience.part, ambience.prompt] as const] : [])));
  return [...parts].map(([part, words]) => {
    const longest = max(stretches, (run) => (run[0]?.ambience?.part === part ? secondsOf(run) : 0)) ?? 0;
    const seconds = secondsFor(sfx, Math.min(longest, MAX_AMBIENCE_SECONDS));
    const prompt = `${words}. Steady background ambience, with no speech or music.`;
    return planPiece(brief, { shot: WHOLE_FILM, part }, sfx, { prompt, name: 'Ambience', seconds, files: [] });
  });
}

export function planMusic(brief: FilmBrief, board: Board): PlannedPiece[] {
  const { music } = brief.models;
  if (!music) return [];
  const seconds = secondsFor(music, Math.min(Math.ceil(secondsOf(board.shots)), MAX_MUSIC_SECONDS));
  const prompt = board.music || `Instrumental music for ${board.title}`;
  return [planPiece(brief, { shot: WHOLE_FILM, part: 'music' }, music, { prompt, name: 'Music', seconds, files: [] })];
}

/** A picture's prompt is cut to fit its model, but a line has to be said whole. */
export function requireSayable(brief: FilmBrief, shots: Shot[]): void {
  const { voice, video, videoWithSound = video } = brief.models;
  for (const [index, shot] of shots.entries()) {
    const [needed, most] = [secondsToSay(shot.lines), videoWithSound?.seconds?.max ?? Infinity];
    if (speaksInClip(brief, shot) && needed > most) {
      const problem = `The lines of shot ${index + 1} take about ${needed} s, and ${videoWithSound?.id} makes at most ${most} s.`;
      refuse(`${problem} Split the shot, or shorten them.`);
    }
    for (const { speaker, text } of shot.lines.filter((line) => voice && isSpoken(brief, line.text))) {
      const what = `Characters in ${isNarrator(speaker) ? 'the narration' : 'a line'} of shot ${index + 1}, for ${voice?.id}`;
      requireWithin(text.length, voice?.promptCharacters ?? Infinity, what);
    }
  }
}
