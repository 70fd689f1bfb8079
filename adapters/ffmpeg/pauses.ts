import type { Programs } from '../../config/settings.ts';
import type { Pauses } from '../../domain/projects/analysis.ts';
import type { Sound } from '../../domain/projects/asset.ts';
import { findPauses, WINDOWS_PER_SECOND } from '../../domain/projects/pauses.ts';
import { BANDS, type BandLevels, STEPS_PER_SECOND } from '../../domain/transcripts/alignment.ts';
import { keepInSync, runFfmpeg, STEADY_SOUND, safeInput } from './ffmpeg.ts';
import { soundFromStart } from './sound.ts';

const SAMPLE_RATE = 16_000;

interface Metering {
  path: string;
  sound?: Sound;
  signal?: AbortSignal;
  filter: string;
  windowsPerSecond: number;
}

/** Streams the decoded sound and keeps only each window's level, so that a long file takes little memory. */
async function measureLevels(programs: Programs, { path, sound, signal, filter, windowsPerSecond }: Metering) {
  // Two channels, since a microphone wired out of phase would cancel itself in one.
  const windowSamples = (2 * SAMPLE_RATE) / windowsPerSecond;
  const levels: number[] = [];
  let [energy, filled, rest] = [0, 0, Buffer.alloc(0)];

  function onOutput(chunk: Buffer): void {
    const bytes = Buffer.concat([rest, chunk]);
    const samples = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const whole = bytes.length - (bytes.length % 4);
    for (let at = 0; at < whole; at += 4) {
      const sample = samples.getFloat32(at, true);
      energy += sample * sample;
      if (++filled < windowSamples) continue;
      levels.push(10 * Math.log10(energy / windowSamples + 1e-12));
      [energy, filled] = [0, 0];
    }
    rest = bytes.subarray(whole);
  }

  const read = [...STEADY_SOUND, ...safeInput(path), ...soundFromStart(sound, SAMPLE_RATE, filter)];
  await runFfmpeg(programs, [...read, '-ac', '2', '-f', 'f32le', '-', ...keepInSync([path])], { signal, onOutput });
  return Float32Array.from(levels);
}

export async function measurePauses(
  programs: Programs,
  path: string,
  signal?: AbortSignal,
  sound?: Sound,
): Promise<Pauses> {
  // Rumble and mains hum are below any voice, and would lift the noise floor.
  const metering = { path, sound, signal, filter: 'highpass=f=120', windowsPerSecond: WINDOWS_PER_SECOND };
  return findPauses(await measureLevels(programs, metering));
}

/** The levels by which words are aligned with the sound. */
export async function measureBands(
  programs: Programs,
  path: string,
  signal?: AbortSignal,
  sound?: Sound,
): Promise<BandLevels> {
  const bands: BandLevels = [];
  for (const [low, high] of BANDS) {
    const edges = `highpass=f=${low},lowpass=f=${high}`;
    const filter = `aformat=sample_fmts=fltp,${edges},${edges}`;
    bands.push(await measureLevels(programs, { path, sound, signal, filter, windowsPerSecond: STEPS_PER_SECOND }));
  }
  return bands;
}
