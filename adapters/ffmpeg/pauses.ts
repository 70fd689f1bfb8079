import type { Programs } from '../../config/settings.ts';
import type { Pauses } from '../../domain/projects/analysis.ts';
import type { Sound } from '../../domain/projects/asset.ts';
import { findPauses, WINDOWS_PER_SECOND } from '../../domain/projects/pauses.ts';
import { keepInSync, runFfmpeg, STEADY_SOUND, safeInput } from './ffmpeg.ts';
import { soundFromStart } from './sound.ts';

const SAMPLE_RATE = 16_000;
/** Two channels, since a microphone wired out of phase would cancel itself in one. */
const WINDOW_SAMPLES = (2 * SAMPLE_RATE) / WINDOWS_PER_SECOND;

/** Streams the decoded sound and keeps only each window's level, so that a long file takes little memory. */
export async function measurePauses(
  programs: Programs,
  path: string,
  signal?: AbortSignal,
  sound?: Sound,
): Promise<Pauses> {
  const levels: number[] = [];
  let [energy, filled, rest] = [0, 0, Buffer.alloc(0)];

  function onOutput(chunk: Buffer): void {
    const bytes = Buffer.concat([rest, chunk]);
    const samples = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const whole = bytes.length - (bytes.length % 4);
    for (let at = 0; at < whole; at += 4) {
      const sample = samples.getFloat32(at, true);
      energy += sample * sample;
      if (++filled < WINDOW_SAMPLES) continue;
      levels.push(10 * Math.log10(energy / WINDOW_SAMPLES + 1e-12));
      [energy, filled] = [0, 0];
    }
    rest = bytes.subarray(whole);
  }

  // Rumble and mains hum are below any voice, and would lift the noise floor.
  const read = [...STEADY_SOUND, ...safeInput(path), ...soundFromStart(sound, SAMPLE_RATE, 'highpass=f=120')];
  await runFfmpeg(programs, [...read, '-ac', '2', '-f', 'f32le', '-', ...keepInSync([path])], { signal, onOutput });
  return findPauses(Float32Array.from(levels));
}
