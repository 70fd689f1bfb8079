import { z } from 'zod';
import { refuse } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { askFor, type ParseContext, phrase } from '../../offline-planner/phrase.ts';
import { ranged } from '../../offline-planner/range-phrases.ts';
import { A, A_BIT, A_LOT, ADD, FIX_IT, NOISE, OF, REMOVE, SET, SOUND } from '../../offline-planner/vocabulary.ts';
import { type During, during } from '../../planning/during.ts';
import type { Reference } from '../../planning/references.ts';
import { tracksPlayed } from '../../projects/sound-tracks.ts';
import type { Command } from '../../timeline/commands.ts';
import { isAudible, isDucked, lufs, type MediaItem, mainItems } from '../../timeline/timeline.ts';
import { isWordReference } from '../../transcripts/reference.ts';
import { edit, editItems, nameOf, replaceItems, selectItems, withEffect, withFields } from '../editing/items.ts';
import { editSelection, mapSelection, selectDuring } from '../editing/selection.ts';
import { foreground } from '../footage/speech.ts';
import { scope } from '../inputs.ts';
import { defineTool, type Tool, type ToolContext } from '../tool.ts';

/** "The audio of the last clip", "its volume", "the sound", or just "the last clip". */
const SOUND_OF = `([all] [the|my|our] [overall] ${SOUND} [level|levels] [${OF} {target:scope}]|{target:speaker}|
  {target:scope} [['s] ${SOUND} [level|levels]])`;

/** With no target, silent cutaways and insets are left out, and so is the music under words that are named. */
function soundsIn(context: ToolContext, target: Reference | undefined, when?: During): MediaItem[] {
  const items = selectItems(context, target, isAudible, 'sound');
  const main = new Set(mainItems(context.timeline));
  const isMeant = (item: MediaItem) =>
    item.kind === 'audio' ? !(isWordReference(when) && isDucked(item)) : main.has(item) || !item.muted;
  const heard = target ? items : items.filter(isMeant);
  return heard.length > 0 ? heard : items;
}

const mute = defineTool({
  name: 'timeline.mute',
  description: 'Silence clips, or bring their sound back.',
  input: z.object({ target: scope, during, muted: z.boolean().default(true) }),
  risk: 'edits',
  examples: ['mute the first clip', 'unmute everything', 'mute from 2 to 4 seconds'],
  phrases: ranged([
    phrase(`(mute|silence) the (video|footage|original (audio|sound)) [['s] ${SOUND}]`, () => ({
      target: { by: 'all', kind: 'video' },
    })),
    phrase(
      `(mute|silence|(turn|switch|shut) off) ${SOUND_OF} [completely|entirely]|(turn|switch|shut) ${SOUND_OF} off
        [${OF} {target:scope}]|make {target:scope} [completely] (silent|mute|muted)`,
      (fields, { words }) =>
        /\boff\b/i.test(words) && !/audio|sound|volume|music|voice/i.test(words) ? undefined : fields,
    ),
    phrase(
      `(${REMOVE}|no|(i|we) (dont|do not) (want|need) [any]) ([all] [the] (audio|sound) [out|off] [(${OF}|off|out of) {target:scope}]|
        {target:items} ['s] (audio|sound))|take the (audio|sound) (off|out of) {target:scope}`,
    ),
    phrase('(mute|silence) {during:quote}'),
    phrase(
      `(unmute|un mute) ${SOUND_OF}|(turn|switch) ${SOUND_OF} back on|(bring back|restore|turn on) the ${SOUND}
        [${OF} {target:scope}]|(turn|bring) the ${SOUND} back [on] ${OF} {target:scope}`,
      ({ target }) => ({ target, muted: false }),
    ),
  ]),
  effect({ target, during: when, muted }, context) {
    const selection = selectDuring(context, soundsIn(context, target, when), when);
    const change = `${muted ? 'Mute' : 'Unmute'} ${selection.name}`;
    const muting = mapSelection(selection, change, (item) => withFields(item, { muted: muted || undefined }));
    return when && muted ? { ...muting, mutesRange: true } : muting;
  },
});

const DEGREE = `[${A_BIT} #degree=1.25|${A_LOT} #degree=2.5]`;
const AMOUNT = `[${A_BIT} #degree=1.25|${A_LOT} #degree=2.5|[by] {percent:percent}|[by] {decibels:number} (db|decibels)|
  by half #half=yes|to {level:percent}|to half [volume] #level2=half|to {level:percent} volume]`;

function readVolume(fields: {
  target?: Reference | null;
  way?: string;
  degree?: string;
  percent?: number;
  decibels?: number;
  half?: string;
  level?: number;
  level2?: string;
}) {
  const { target, decibels } = fields;
  const level = fields.level2 ? 0.5 : fields.level;
  if (level !== undefined) return { target, level };
  const sign = fields.way === 'down' ? -1 : 1;
  const percent = fields.half ? 0.5 : fields.percent;
  if (percent !== undefined) return { target, level: 1 + sign * percent, relative: true };
  const step = decibels === undefined ? Number(fields.degree ?? (sign < 0 ? 2 : 1.5)) : 10 ** (decibels / 20);
  return { target, level: step ** sign, relative: true };
}

/** "Lower it" is about volume only where the words, or the items, say so. */
const isAboutSound = ({ target }: { target?: Reference | null }, { words, findItems }: ParseContext) =>
  /audio|sound|volume|voice|db|decibel|^(quiet|amplify|boost)/i.test(words) ||
  Boolean(target && findItems(target).every(({ kind }) => kind === 'audio'));

/** A mix that is held at one loudness would undo a change to all of its speech, so that loudness changes too. */
function loudnessFollowing({ timeline }: ToolContext, changed: MediaItem[], factor: number): Command[] {
  const items = new Set(changed);
  if (timeline.loudness === undefined || !foreground(timeline).every((item) => items.has(item))) return [];
  const wanted = lufs.safeParse(Number((timeline.loudness + 20 * Math.log10(factor)).toFixed(1)));
  return [{ type: 'setLoudness', ...(wanted.success && { lufs: wanted.data }) }];
}

const volume = defineTool({
  name: 'timeline.volume',
  description: 'Make clips louder or quieter.',
  input: z.object({
    target: scope,
    during,
    level: z.number().min(0).max(8).describe('1 is as recorded; 0.5 is half'),
    relative: z.boolean().default(false).describe('Multiply the present level, in place of setting it'),
  }),
  risk: 'edits',
  examples: ['set the volume of the first clip to 50%', 'make the music quieter'],
  phrases: ranged([
    phrase(
      `(turn|bring|crank|pump|bump|dial|knock|nudge|take|pull|push|ease) ((up #way=up|down #way=down) ${SOUND_OF}|
        ${SOUND_OF} [way #degree=2.5] (up #way=up|down #way=down)) [${OF} {target:scope}] ${AMOUNT}
        [${OF} {target:scope}]`,
      (fields, context) =>
        // "Take the music down", with no amount, may mean to remove it.
        (/^(turn|crank)/i.test(context.words) || isAboutSound(fields, context)) &&
        !/^(take|pull) (down \D*|.* down)$/i.test(context.words)
          ? readVolume(fields)
          : undefined,
    ),
    phrase(
      `((raise|increase|boost|amplify|up|bump) #way=up|(lower|reduce|decrease|quieten|quiet|quiet down|soften|drop|
        tone down) #way=down) ${SOUND_OF} ${AMOUNT} [volume] [${OF} {target:scope}]`,
      (fields, context) =>
        isAboutSound(fields, context) && !/^drop (?!.*(volume|\b(to|by)\b))/i.test(context.words)
          ? readVolume(fields)
          : undefined,
    ),
    phrase(
      `[make ${SOUND_OF}|${SOUND_OF} (should|needs to|could) be] (${DEGREE}|{percent:percent}|{decibels:number} db)
        (louder #way=up|(quieter|softer|less loud|lower ) #way=down) ${DEGREE}`,
      (fields, context) =>
        /lower/i.test(context.words) && !isAboutSound(fields, context) ? undefined : readVolume(fields),
    ),
    phrase(`[the] volume (up #way=up|down #way=down) ${AMOUNT} [${OF} {target:scope}]`, readVolume),
    phrase(`${SOUND_OF} (is|are|'s) ${DEGREE} too (loud #way=down|(quiet|soft) #way=up) ${FIX_IT}`, readVolume),
    phrase(
      `${SET} ${SOUND_OF} [to|at] ({level:percent}|half #level2=half) [volume] [${OF} {target:scope}]`,
      (fields, context) => (isAboutSound(fields, context) ? readVolume(fields) : undefined),
    ),
    phrase(
      `(double #times=2|halve #times=0.5) (the volume [${OF} {target:scope}]|{target:scope} ['s] volume|
        {target:scope} #bare=yes)|make ${SOUND_OF} (twice #times=2|half #times=0.5) as loud`,
      ({ target, times, bare }, context) =>
        bare && !(/loud/i.test(context.request) && isAboutSound({ target }, context))
          ? undefined
          : { target, level: Number(times), relative: true },
    ),
    phrase(`${SET} (the volume [${OF} {target:scope}]|{target:scope} ['s] volume) to {level:number}`, (fields) =>
      (fields.level ?? 0) < 1 ? fields : undefined,
    ),
    phrase(
      `(change|adjust|tweak|set|fix) (the (volume|level) [${OF} {:scope}]|{:items} ['s] (volume|level))`,
      askFor('To what level?', ['to 25%', 'to 50%', 'to 150%']),
    ),
  ]),
  effect({ target, during: when, level, relative }, context) {
    const selection = selectDuring(context, soundsIn(context, target, when), when);
    const levelled = selection.items.map((item) => {
      const wanted = Number((relative ? (item.volume ?? 1) * level : level).toFixed(4));
      if (wanted > 8) refuse(`${nameOf([item])} would be at ${Math.round(wanted * 100)}%; the most is 800%.`);
      return withFields(item, { volume: wanted === 1 ? undefined : wanted });
    });
    const change = `Set the volume of ${selection.name} to ${Math.round(level * 100)}%${relative ? ' of what it is' : ''}`;
    const [before] = selection.items as [MediaItem];
    const factor = (levelled[0]?.volume ?? 1) / (before.volume ?? 1);
    return editSelection(selection, change, [
      ...replaceItems(levelled),
      ...(when ? [] : loudnessFollowing(context, selection.items, factor)),
    ]);
  },
});

const THE_NOISE =
  `[all] [the|that|some|any|this] [annoying|constant|low|faint|awful|horrible] [background|room|fan|wind|mic|traffic|fridge|electrical|ambient|
  air (con|conditioner|conditioning)|aircon|ac]* ${NOISE}` as const;
const SPEECH = `(the (voice|voiceover|voice over|narration|speech|dialogue|dialog|talking|speaker)|speech|dialogue|
  the interview [audio|clip]|(my|her|his|their) (voice|voices)|me|the (voices|speaking))`;

const audioEffect = defineTool({
  name: 'timeline.audioEffect',
  description: 'Even out loudness, reduce background noise, make sound mono, or duck music under speech.',
  input: z.object({
    target: scope,
    effect: z.enum(['normalise', 'denoise', 'mono', 'duck']),
    lufs: lufs.default(-16).describe('For normalise'),
    remove: z.boolean().default(false).describe('Take the effect off'),
  }),
  risk: 'edits',
  examples: [
    'normalise the audio',
    'remove the background noise',
    'make the audio mono',
    'duck the music under the voice',
  ],
  phrases: [
    phrase(
      `(normalise|normalize|even out|level out|level|balance|balance out)
        [${SOUND_OF}|the (loudness|levels) [${OF} {target:scope}]] [(across|between|on) ([all] [the] clips|{:whole})]
        [to (-|minus) {below:number} lufs]`,
      ({ target, below }, { words }) =>
        /^normali|audio|sound|volume|loudness/i.test(words)
          ? { target, effect: 'normalise', lufs: below && -below }
          : undefined,
    ),
    phrase(
      `((make|get|keep) (the|my) (${SOUND} [levels]|loudness|levels) [more] (consistent|even|level|the same|(to|at) (a|an|the) (consistent|even|same) (level|volume))
        [(across|on|throughout) [[all] [the] clips|{:whole}]]|(level|even) them [all] out|
        (even|level|balance) (the|my) (${SOUND} [levels]|levels) out [${OF} {target:scope}]) #effect=normalise`,
    ),
    phrase(
      `((denoise|de noise) [${SOUND_OF}]|(${REMOVE}|reduce|clean up|filter out|suppress|(cut down|cut back) [on]|tone down|minimise|minimize) ${THE_NOISE} [out]
        [(${OF}|out of) ${SOUND_OF}]|(take|clean|get|filter) ${THE_NOISE} ((out of|off) {target:scope}|out)|
        clean up (the|my|our) [noisy] (audio|sound) [${OF} {target:scope}]|clean up {target:items} ['s] (audio|sound)|
        clean (the|my|our) (audio|sound) up [${OF} {target:scope}]|(${ADD}|run) [some|a] (noise (reduction|removal)|
        denoise|denoiser) [(to|on) {target:scope}]) #effect=denoise`,
    ),
    phrase(
      `((make|convert|turn|change|switch|mix|downmix|${SET}) [${SOUND_OF}] [down] [to|into] mono|
        (use|(i|we) (want|need)) mono [audio|sound]|mono (audio|sound)) #effect=mono`,
    ),
    phrase(
      `([auto] duck {target:items} [(under|underneath|beneath|below|behind|during) (${SPEECH}|it)]|
        ((duck|lower|dip|drop) {target:items} [down]|(turn|bring) {target:items} down|
        make {target:items} (quieter|get quieter)|keep {target:items} (low|down|quiet)) [automatically] (when|whenever|while) (someone|somebody|anyone|
        people|i|we|im|there 's|they|theyre|the speaker|he|she|the (guest|host)) [is|are|'s|am] (talking|speaking|talks|speaks|talk|
        speak|speech|dialogue)|((lower|dip) {target:items}|(make|have|let) {target:items} sit) (under|underneath|during|behind) ${SPEECH}|
        ${ADD} ${A} [audio|auto] ducking [(to|on) {target:items}]) #effect=duck`,
      (fields) => ({ target: { by: 'only', kind: 'music' }, ...fields }),
    ),
    phrase(
      `(fix|improve|sort out|adjust|do something (about|with)) (the|my) (audio|sound|loudness|levels)|
      make (the|my) (audio|sound) [sound] (better|nicer)`,
      askFor('What does it need?', ['normalise the audio', 'remove the background noise', 'duck the music']),
    ),
  ],
  effect({ target, effect: type, lufs: level, remove }, context) {
    if (type === 'duck' && !target && !remove) refuse('Say which sound should duck, such as the music.');
    const items = selectItems(context, target, isAudible, 'sound');
    const effect = type === 'normalise' ? { type, lufs: level } : { type };
    const name = nameOf(items);
    const change = {
      normalise: `Normalise ${name} to ${level} LUFS`,
      denoise: `Reduce the noise in ${name}`,
      mono: `Make the sound of ${name} mono`,
      duck: `Duck ${name} under speech`,
    }[type];
    const edited = items.map((item) => withEffect(item, type, remove ? undefined : effect));
    const { loudness = level } = context.timeline;
    const following =
      type === 'normalise' && !remove ? loudnessFollowing(context, items, 10 ** ((level - loudness) / 20)) : [];
    return edit(remove ? `Take the ${type} effect off ${name}` : change, [...replaceItems(edited), ...following]);
  },
});

const audioTracks = defineTool({
  name: 'timeline.audioTracks',
  description: 'Choose which audio tracks of a file its clips play, such as one language or only the microphone.',
  input: z.object({
    target: scope,
    tracks: z.array(z.int().min(1)).max(LIMITS.audioTracks).describe('Counted from 1. None means the usual ones'),
  }),
  risk: 'edits',
  examples: ['use audio track 1'],
  phrases: [
    phrase(
      `[only|just] (use|play|switch to) [only|just] ((audio|sound) (track|tracks) {one:count} [and {other:count}]|
        the {one:ordinal} [and {other:ordinal}] (audio|sound) (track|tracks)) [only] [${OF} {target:scope}]`,
      ({ target, one, other }) => ({ target, tracks: [one, other].filter((number) => number !== undefined) }),
    ),
  ],
  effect({ target, tracks }, context) {
    const soundOf = ({ asset }: MediaItem) => context.asset({ asset }).sound;
    const clips = selectItems(context, target, isAudible, 'sound');
    // Analysing a file also reads its tracks, if that has not been done.
    context.analyses(
      'pauses',
      clips.flatMap((clip) => (context.asset({ asset: clip.asset }).unread ? clip.asset : [])),
    );
    const numbers = [...new Set(tracks)].sort((a, b) => a - b);
    const named = `audio ${numbers.length > 1 ? 'tracks' : 'track'} ${numbers.join(' and ')}`;
    const able = clips.filter((clip) => {
      const sound = soundOf(clip);
      return sound && numbers.every((number) => tracksPlayed(sound, [number])[0]?.number === number);
    });
    if (able.length === 0) refuse(`There is no ${named} that can be played in ${nameOf(clips)}.`);
    const edited = able.map((clip) =>
      withEffect(clip, 'tracks', numbers.length ? { type: 'tracks', numbers } : undefined),
    );
    return editItems(`Play ${numbers.length ? named : 'the usual audio tracks'} of ${nameOf(able)}`, edited);
  },
});

export const SOUND_TOOLS: Tool[] = [mute, volume, audioEffect, audioTracks];
