import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Order } from '../../../domain/purchases/order.ts';
import { DRAFT_VOICES } from '../../../domain/purchases/voice-lists.ts';
import { traitsIn } from '../../../domain/purchases/voices.ts';
import { safeInput } from '../../ffmpeg/ffmpeg.ts';
import { type DraftContext, encode } from './context.ts';
import { composeLoop, LOOP_SAMPLE_RATE } from './music.ts';

/** Only the listed speakers reach flite, which would also take a path or an address as a voice. */
function voiceFor(wanted = '') {
  const [sex = 'male'] = traitsIn(wanted);
  const named = DRAFT_VOICES.find(({ id }) => id === wanted);
  return named ?? DRAFT_VOICES.find(({ sounds }) => sounds.startsWith(sex)) ?? { speaker: 'rms', pitch: 1 };
}

/** Every speaker in the list is recorded at this rate. */
const FLITE_SAMPLE_RATE = 16_000;

const PLAIN: Record<string, string> = { '’': "'", '—': ', ', '–': ', ', ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l' };

/** flite reads ASCII alone. */
function forFlite(text: string): string {
  return text
    .replace(/([€£])(\d[\d,.]*\d|\d)/g, (_, sign, amount) => `${amount} ${sign === '€' ? 'euros' : 'pounds'}`)
    .replace(/&/g, ' and ')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^ -~]/gu, (character) => PLAIN[character.toLowerCase()] ?? ' ');
}

export async function speak(
  context: DraftContext,
  { prompt, voice }: Pick<Order, 'prompt' | 'voice'>,
): Promise<string> {
  const { programs, folder, signal } = context;
  const { speaker, pitch } = voiceFor(voice);
  const args = ['-voice', speaker, '-t', forFlite(prompt), '-o', 'raw.wav'];
  await execa(programs.flite, args, { cwd: folder, env: programs.env, cancelSignal: signal, stdin: 'ignore' });
  const shift = pitch === 1 ? '' : `asetrate=${Math.round(FLITE_SAMPLE_RATE * pitch)},atempo=${1 / pitch},`;
  const polish = `${shift}highpass=70,treble=g=3,aresample=48000,alimiter=level_in=1.5:limit=0.85:level=false`;
  return encode(context, 'voice.wav', [...safeInput(join(folder, 'raw.wav')), '-af', polish]);
}

export async function composeMusic(context: DraftContext, { prompt, seconds = 30 }: Order): Promise<string> {
  const loop = composeLoop(prompt);
  await writeFile(join(context.folder, 'loop.pcm'), loop);
  const ending = Math.min(2, seconds / 4);
  const filters = [
    `aloop=-1:${loop.length / 2},asetpts=N/SR/TB,aecho=0.9:0.8:110|230:0.25|0.15,aresample=48000`,
    `afade=in:d=0.1,afade=out:st=${seconds - ending}:d=${ending}`,
  ];
  const input = ['-f', 'f32le', '-ar', `${LOOP_SAMPLE_RATE}`, '-ac', '2', '-i', 'loop.pcm'];
  return encode(context, 'music.flac', [...input, '-af', filters.join(','), '-t', `${seconds}`, '-sample_fmt', 's16']);
}
