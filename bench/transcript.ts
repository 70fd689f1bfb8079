import { parseArgs } from 'node:util';
import { median } from 'd3-array';
import { analysisKey } from '../domain/planning/rehearsal-state.ts';
import { toTicks } from '../domain/time.ts';
import { voicesOf } from '../domain/tools/transcript/speech.ts';
import { searchTranscript } from '../domain/transcripts/search.ts';
import { contextOf, play, timelineOf } from '../test/support/rehearsal.ts';

// Searching and cutting a long transcript, in processor time and with no database.
const { values } = parseArgs({
  options: { hours: { default: '3', type: 'string' }, rounds: { default: '9', type: 'string' } },
});
const seconds = Number(values.hours) * 3600;

/** 150 words a minute, in sentences of 12. A few words are very common, as in real speech, and every tenth is unique. */
const words = Array.from({ length: seconds * 2.5 }, (_, index) => {
  const word = index % 10 === 5 ? `name${index}` : `w${Math.floor(5000 ** ((index * 0.618034) % 1))}`;
  return {
    text: index % 12 === 11 ? `${word}.` : word.toUpperCase(),
    start: toTicks(index * 0.4),
    end: toTicks(index * 0.4 + 0.3),
  };
});
const analyses = new Map([
  [analysisKey({ asset: 'talk.mp4', kind: 'transcript' }), { words }],
  [analysisKey({ asset: 'talk.mp4', kind: 'pauses' }), { sound: words, signal: words }],
]);
const timeline = timelineOf({ 'talk.mp4': seconds });

function millisecondsFor(work: () => unknown): number {
  const times = Array.from({ length: Number(values.rounds) }, () => {
    const before = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  });
  return median(times);
}

function cut(cuts: number): void {
  const names = words.filter(({ text }) => /^name/i.test(text));
  const going = Array.from({ length: cuts }, (_, index) => ({
    says: names[Math.floor((index * names.length) / cuts)].text,
  }));
  const { problems, question } = play(
    [{ tool: 'transcript.cut', input: { words: going } }],
    contextOf('', { timeline, analyses }),
  );
  if (problems[0] || question) throw new Error(problems[0]?.refusal.message ?? question.text);
}

console.log(`${words.length.toLocaleString('en')} words`);
for (const [kind, query] of [
  ['a rare word', 'name105'],
  ['the commonest word', 'w1'],
  ['words that are not said', 'w2 name15 nothing'],
]) {
  // Each search places the words on the timeline and indexes them afresh, as an operation does.
  const time = millisecondsFor(() =>
    searchTranscript(
      voicesOf(timeline, () => words),
      query,
    ),
  );
  console.log(`  Search for ${kind}: ${time.toFixed(1)} ms`);
}
const [few, many] = [100, 1000].map((cuts) => millisecondsFor(() => cut(cuts)));
console.log(`  100 word cuts: ${few.toFixed(1)} ms. 1,000: ${many.toFixed(1)} ms. Ratio ${(many / few).toFixed(1)}`);
