import { parseArgs } from 'node:util';
import { min } from 'd3-array';
import { analysisKey } from '../domain/planning/rehearsal-state.ts';
import { toTicks } from '../domain/time.ts';
import { assetOf, contextOf, play, timelineOf } from '../test/support/rehearsal.ts';

// An effect at every mention of a word, in a talk that is captioned word by word, against ten times as many in a talk
// ten times as long. Processor time, so that other work on the machine counts for little.
const { values } = parseArgs({
  options: { mentions: { type: 'string', default: '100' }, rounds: { type: 'string', default: '9' } },
});
const SIZES = [Number(values.mentions), 10 * Number(values.mentions)];
const MOST_RATIO = 15;
const SENTENCE = 'Today Acme sells more of our bread than any other shop in the whole town does.'.split(' ');
const SENTENCE_SECONDS = 10;
const during = { says: 'Acme', which: 'every' };
const EFFECTS = {
  'timeline.mute': {},
  'timeline.speed': { factor: 0.5 },
  'timeline.zoom': { area: 'centre' },
  'timeline.blur': { area: 'topLeft' },
  'timeline.freeze': {},
  'timeline.cutaway': { source: { asset: 'city.mp4' } },
};

function captionedTalk(mentions: number) {
  const words = Array.from({ length: mentions }).flatMap((_, sentence) =>
    SENTENCE.map((text, index) => {
      const start = sentence * SENTENCE_SECONDS + index / 2;
      return { text, start: toTicks(start), end: toTicks(start + 0.4) };
    }),
  );
  const analyses = new Map();
  analyses.set(analysisKey({ asset: 'talk.mp4', kind: 'transcript' }), { words });
  analyses.set(analysisKey({ asset: 'talk.mp4', kind: 'pauses' }), { sound: words, signal: words });
  const given = {
    analyses,
    refs: [assetOf('city.mp4', 20)],
    timeline: timelineOf({ 'talk.mp4': mentions * SENTENCE_SECONDS }),
  };
  // Ids derive from a step's number, so the captions must not be a first step too.
  const { after } = play(
    [
      { tool: 'inspect.credits', input: {} },
      { tool: 'footage.captions', input: { highlight: 'colour' } },
    ],
    contextOf('', given),
  );
  return contextOf('', { ...given, timeline: after });
}

const talks = SIZES.map(captionedTalk);
const rows = Object.entries(EFFECTS).map(([tool, input]) => {
  const [small = 0, large = 0] = talks.map((talk) =>
    min(
      Array.from({ length: Number(values.rounds) }, () => {
        const before = process.cpuUsage();
        const [problem] = play([{ tool, input: { ...input, during } }], talk).problems;
        if (problem) throw problem.refusal;
        const { user, system } = process.cpuUsage(before);
        return (user + system) / 1000;
      }),
    ),
  );
  if (large / small > MOST_RATIO) process.exitCode = 1;
  return {
    tool,
    [`${SIZES[0]}, ms`]: small.toFixed(0),
    [`${SIZES[1]}, ms`]: large.toFixed(0),
    [`ratio, at most ${MOST_RATIO}`]: (large / small).toFixed(1),
  };
});
console.table(rows);
