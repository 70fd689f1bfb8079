import { proposeOffline } from '../domain/offline-planner/planner.ts';
import { makeCard, rehearseWithinLimit } from '../domain/planning/card.ts';
import { flagsForInput } from '../domain/planning/flags.ts';
import { numbered } from '../domain/planning/proposed-steps.ts';
import { contextOf, rehearsalStateOf, timelineOf } from '../test/support/rehearsal.ts';

// From the words to the card, with no database. Processor time, so that other work on the machine counts for little.
const REQUESTS = [
  'delete the last clip',
  "mute take_7.mp4, make it vertical and add the title 'Q3: 100% done'",
  'speed everything up 2x, add a crossfade between all the clips and move the last clip to the start',
];
const SIZES = [500, 5000];
const ROUNDS = 15;

function planningTime(request: string, size: number): number {
  const clips = Array.from({ length: size }, (_, index) => [`take_${index}.mp4`, 2]);
  const context = contextOf(request, { timeline: timelineOf(Object.fromEntries(clips)) });
  const state = rehearsalStateOf(context);
  const before = process.cpuUsage();
  const { options, ...proposal } = proposeOffline(context);
  const rehearsal = rehearseWithinLimit(numbered(options[0].steps), state);
  const terms = { ...proposal, flags: flagsForInput(context), label: '', revision: 1, budget: null, spent: 0 };
  const { blockers } = makeCard(rehearsal, state, { ...terms, posture: 'guided', alwaysAsk: false });
  const { user, system } = process.cpuUsage(before);
  if (blockers.length > 0) throw new Error(blockers[0].text);
  return (user + system) / 1000;
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

for (const request of REQUESTS) {
  // The first rounds only warm the compiler.
  const rounds = Array.from({ length: ROUNDS + 3 }, () => SIZES.map((size) => planningTime(request, size))).slice(3);
  const [small, large] = SIZES.map((_, index) => median(rounds.map((round) => round[index])));
  const ratio = `Ratio ${(large / small).toFixed(1)}`;
  console.log(`${request}\n  500 items: ${small.toFixed(1)} ms. 5,000 items: ${large.toFixed(1)} ms. ${ratio}`);
}
