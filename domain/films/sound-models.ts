import { Refusal, refuse } from '../errors.ts';
import type { Asset } from '../projects/asset.ts';
import { howToConnect } from '../purchases/catalogue.ts';
import { chooseModels, findModel } from '../purchases/choice.ts';
import { accepts, type Catalogue, isDraft, type Model } from '../purchases/models.ts';
import type { Skill } from '../purchases/order.ts';
import { count } from '../words.ts';
import type { Board } from './board.ts';
import type { FilmBrief, Speech } from './brief.ts';
import { CLIP_AND_SPEECH } from './pieces.ts';
import { soundsOf, speakersOnScreen } from './speech.ts';

/** A video model whose sound costs extra is listed twice, and the id of the one without ends in this. */
const SILENT = ':silent';

/** The default paid model for a skill and its fallbacks, or none if no such model can be used. A schedule keeps to its pins. */
function listFor(catalogue: Catalogue, skill: Skill, files: Asset[] = []): Model[] {
  const approved = catalogue.pinned?.flatMap((id) => [id, ...(catalogue.fallbacks?.[id] ?? [])]);
  const isUsable = ({ id }: Model) => !catalogue.unavailable[id] && (approved?.includes(id) ?? true);
  const models = catalogue.models.filter(
    (model) => model.skill === skill && !isDraft(model) && accepts(model, files) && isUsable(model),
  );
  return models.length ? chooseModels({ ...catalogue, models }, skill, files) : [];
}

/** A list of video models, each with its sound switched on or off where it has the switch. */
function switched(catalogue: Catalogue, list: Model[], sound: boolean): Model[] {
  const twins = list.map((model) => {
    const base = model.id.endsWith(SILENT) ? model.id.slice(0, -SILENT.length) : model.id;
    const twin = findModel(catalogue, sound ? base : base + SILENT);
    return twin && (!catalogue.unavailable[twin.id] || catalogue.unavailable[model.id]) ? twin : model;
  });
  return [...new Map(twins.map((model) => [model.id, model])).values()];
}

/** Lip-sync keeps each speaker's own voice, so it leads, unless the clips come with sound whether it is wanted or not. */
function chooseSpeech(
  catalogue: Catalogue,
  asked: Speech | undefined,
  can: Record<'lipsync' | 'model' | 'mute', boolean>,
) {
  if (asked === 'lipsync' && !can.lipsync)
    throw new Refusal('configuration', `Lip-sync needs a lipsync model. ${howToConnect(catalogue, 'lipsync')}.`);
  if (asked === 'model' && !can.model) refuse('The video model makes no sound, so it cannot say the lines itself.');
  return asked ?? (can.lipsync && can.mute ? 'lipsync' : can.model ? 'model' : 'voiceover');
}

/**
 * Settles where a paid film's sound comes from, given a first sketch of its board. A model's director may add dialogue
 * or sounds to the sketch only if the film is a story or has a cast, so other films are not quoted for them.
 */
export function withSoundModels(brief: FilmBrief, sketch: Board, catalogue: Catalogue, asked?: Speech): FilmBrief {
  if (brief.tier === 'draft') return brief;
  const { image, edit, video, voice, music } = brief.models;
  const models: FilmBrief['models'] = { image, edit, video, voice, music };
  const fallbacks = { ...brief.fallbacks };
  function use(role: 'video' | 'videoWithSound' | 'lipsync' | 'sfx', [first, ...others]: Model[]): void {
    models[role] = first;
    if (first && others.length) fallbacks[first.id] = others;
  }

  const mayGrow = !brief.script && !brief.from && (brief.genre === 'story' || Boolean(brief.cast?.length));
  const hasSounds = sketch.shots.some((shot) => soundsOf(sketch, shot).length > 0);
  // A remake buys no sound effect, and keeps those that the film has.
  if (brief.from?.remake) models.sfx = brief.models.sfx;
  else if (hasSounds || mayGrow) use('sfx', listFor(catalogue, 'sfx'));

  let speech: Speech | undefined;
  if (video) {
    const list = [video, ...(fallbacks[video.id] ?? [])];
    const [quiet, loud] = [switched(catalogue, list, false), switched(catalogue, list, true)];
    const lipsync = listFor(catalogue, 'lipsync', CLIP_AND_SPEECH);
    const can = { lipsync: lipsync.length > 0, model: !loud[0]?.silent, mute: Boolean(quiet[0]?.silent) };
    const talks = asked || mayGrow || sketch.shots.some((shot) => speakersOnScreen(shot).length > 0);
    if (voice && talks) speech = chooseSpeech(catalogue, asked, can);
    delete fallbacks[video.id];
    use('video', quiet);
    if (speech === 'lipsync') use('lipsync', lipsync);
    const withSound = loud.filter(({ silent }) => !silent);
    if (can.model && can.mute && (speech === 'model' || (hasSounds && !models.sfx))) use('videoWithSound', withSound);
  }
  return { ...brief, speech, models, fallbacks: Object.keys(fallbacks).length ? fallbacks : undefined };
}

const SPEECH_IN_WORDS: Record<Speech, string> = {
  lipsync: "on-screen speech lip-synced to each speaker's voice",
  model: "on-screen speech in the video model's own voices",
  voiceover: 'dialogue laid over the picture with no lip-sync',
};

/** What a card says of a film's dialogue and sounds, and of end frames that it cannot have, a phrase each. */
export function describeSound(brief: FilmBrief, board: Board): string[] {
  const { speech, models } = brief;
  const crowded = speech === 'lipsync' ? board.shots.filter((shot) => speakersOnScreen(shot).length > 1).length : 0;
  const except = crowded ? ` (but not in ${count(crowded, 'shot')} where several speak)` : '';
  const hasSounds = board.shots.some((shot) => soundsOf(board, shot).length > 0);
  const fromClips = models.videoWithSound || (models.video && !models.video.silent);
  const sounds = models.sfx
    ? 'sound effects and ambience'
    : fromClips
      ? "sound effects and ambience in the clips' own sound"
      : 'no sound effects or ambience (they need a paid sfx model)';
  const losesEnds = models.video && !models.video.endFrame && board.shots.some(({ endFrame }) => endFrame);
  return [
    ...(speech ? [SPEECH_IN_WORDS[speech] + except] : []),
    ...(hasSounds ? [sounds] : []),
    ...(losesEnds ? ['no end frames (the video model takes none)'] : []),
  ];
}
