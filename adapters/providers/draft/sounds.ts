import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Order } from '../../../domain/purchases/order.ts';
import { safeInput } from '../../ffmpeg/ffmpeg.ts';
import { type DraftContext, encode } from './context.ts';
import { composeLoop, LOOP_SAMPLE_RATE } from './music.ts';

/** Only these reach flite, which would also take a path or an address as a voice. */
const voiceFor = (wanted = '') => (/\b(female|woman|slt)\b/i.test(wanted) ? 'slt' : 'rms');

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
  const args = ['-voice', voiceFor(voice), '-t', forFlite(prompt), '-o', 'raw.wav'];
  await execa(programs.flite, args, { cwd: folder, env: programs.env, cancelSignal: signal, stdin: 'ignore' });
  const polish = 'highpass=70,treble=g=3,aresample=48000,alimiter=level_in=1.5:limit=0.85:level=false';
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
