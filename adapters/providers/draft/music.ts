import { hashOf } from '../../../domain/hash.ts';

export const LOOP_SAMPLE_RATE = 32_000;

interface Mood {
  beatsPerMinute: number;
  /** Each chord as semitones above the key. */
  chords: number[][];
  pulse: boolean;
}

const [I, IV, V, vi, ii] = [
  [0, 4, 7],
  [0, 5, 9],
  [-1, 2, 7],
  [0, 4, 9],
  [2, 5, 9],
];
const ROOTS = new Map([
  [I, 0],
  [IV, 5],
  [V, 7],
  [vi, 9],
  [ii, 2],
]);

function moodOf(prompt: string): Mood {
  if (/\b(dark|tense|sad|myster|dramatic|epic|noir|horror|night|sombre|moody)/i.test(prompt)) {
    return { beatsPerMinute: 76, chords: [vi, IV, ii, vi], pulse: false };
  }
  if (/\b(upbeat|energ|jingle|fun|happy|dance|party|sport|bright|lively)/i.test(prompt)) {
    return { beatsPerMinute: 116, chords: [I, V, vi, IV], pulse: true };
  }
  return { beatsPerMinute: 88, chords: [I, vi, IV, V], pulse: false };
}

type Instrument = (phase: number, age: number, length: number) => number;

const fade = (age: number, length: number, rise: number, fall: number) =>
  Math.min(1, age / rise, (length - age) / fall);
const pad: Instrument = (phase, age, length) =>
  (Math.sin(phase) + Math.sin(phase * 1.004) * 0.6 + Math.sin(phase * 2) * 0.15) * fade(age, length, 0.5, 0.7);
const pluck: Instrument = (phase, age, length) =>
  Math.sin(phase + Math.sin(phase * 2) * Math.exp(-age * 7)) * Math.exp(-age * 3.5) * fade(age, length, 0.006, 0.1);
const bass: Instrument = (phase, age, length) =>
  (Math.sin(phase) + Math.sin(phase * 2) * 0.3) * Math.exp(-age * 1.2) * fade(age, length, 0.015, 0.1);
const kick: Instrument = (phase, age, length) =>
  Math.sin(phase + 14 * (1 - Math.exp(-age * 30))) * Math.exp(-age * 14) * fade(age, length, 0.003, 0.05);

const ARPEGGIOS = [
  [0, 1, 2, 3, 2, 1, 2, 1],
  [0, 2, 1, 2, 3, 2, 1, 2],
  [3, 2, 0, 2, 1, 2, 0, 1],
];

/** Four bars that loop without a seam, as interleaved stereo samples. The prompt picks the mood, key and figure. */
export function composeLoop(prompt: string): Float32Array {
  const { beatsPerMinute, chords, pulse } = moodOf(prompt);
  const seed = Number.parseInt(hashOf(prompt).slice(0, 6), 16);
  const [key, figure = []] = [55 + (seed % 7), ARPEGGIOS[seed % ARPEGGIOS.length]];
  const beat = 60 / beatsPerMinute;
  const frames = Math.round(chords.length * 4 * beat * LOOP_SAMPLE_RATE);
  const samples = new Float32Array(frames * 2);

  function play(instrument: Instrument, note: number, atBeat: number, beats: number, level: number, pan = 0.5): void {
    const radiansPerSecond = 2 * Math.PI * 440 * 2 ** ((key + note - 69) / 12);
    const [first, length] = [Math.round(atBeat * beat * LOOP_SAMPLE_RATE), beats * beat];
    for (let frame = 0; frame < length * LOOP_SAMPLE_RATE; frame++) {
      const age = frame / LOOP_SAMPLE_RATE;
      const value = instrument(age * radiansPerSecond, age, length) * level;
      // A note that rings past the end carries on at the start.
      const at = ((first + frame) % frames) * 2;
      samples[at] = (samples[at] ?? 0) + value * (1 - pan);
      samples[at + 1] = (samples[at + 1] ?? 0) + value * pan;
    }
  }

  chords.forEach((chord, bar) => {
    for (const [voice, note] of chord.entries()) play(pad, note, bar * 4, 4.8, 0.08, 0.3 + voice * 0.2);
    for (const half of [0, 2]) play(bass, (ROOTS.get(chord) ?? 0) - 24, bar * 4 + half, 2, 0.3);
    for (const [eighth, step] of figure.entries()) {
      const note = (chord[step % 3] ?? 0) + (step === 3 ? 24 : 12);
      play(pluck, note, bar * 4 + eighth / 2, 2, eighth % 2 ? 0.13 : 0.19, eighth % 2 ? 0.7 : 0.3);
    }
    if (pulse) for (const count of [0, 1, 2, 3]) play(kick, -24, bar * 4 + count, 0.6, 0.3);
  });
  return samples;
}
