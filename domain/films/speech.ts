import { whyUnspeakable } from '../purchases/draft-models.ts';
import { isDraft } from '../purchases/models.ts';
import { type BoardHead, isOnScreen, type Line, type Shot } from './board.ts';
import type { FilmBrief } from './brief.ts';

/** Whether the film's voice model can say a line. One that it cannot is captioned instead. */
export const isSpoken = ({ models: { voice } }: FilmBrief, line: string): boolean =>
  Boolean(voice && line && !(isDraft(voice) && whyUnspeakable(line)));

export const speakersOnScreen = (shot: Shot): string[] => [
  ...new Set(shot.lines.filter((line) => isOnScreen(shot, line)).map(({ speaker }) => speaker)),
];

/** A lip-sync model gives all the speech to one face, so a shot in which several are seen to speak has none. */
export const isLipSynced = ({ speech }: FilmBrief, shot: Shot): boolean =>
  speech === 'lipsync' && speakersOnScreen(shot).length === 1;

/** Whether the video model says a line itself, so that no voice is bought for it. */
export const isSaidInClip = ({ speech }: FilmBrief, shot: Shot, line: Line): boolean =>
  speech === 'model' && isOnScreen(shot, line);

export const speaksInClip = (brief: FilmBrief, shot: Shot): boolean =>
  shot.lines.some((line) => isSaidInClip(brief, shot, line));

export const sceneOf = ({ scenes }: BoardHead, { scene }: Shot) => scenes.find(({ name }) => name === scene);

/** What is heard in a shot besides speech and music. */
export const soundsOf = (head: BoardHead, shot: Shot): string[] =>
  [...(shot.sounds ?? []).map(({ prompt }) => prompt), sceneOf(head, shot)?.ambience ?? ''].filter(Boolean);

/** A clip is bought with sound only for speech, or for sounds that no other model of the film can make. */
export const wantsClipSound = (brief: FilmBrief, head: BoardHead, shot: Shot): boolean =>
  speaksInClip(brief, shot) || (!brief.models.sfx && soundsOf(head, shot).length > 0);
