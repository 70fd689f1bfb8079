import { FINDING_TOKENS } from '../../domain/planning/lookups/findings.ts';
import {
  describeLookup,
  type Finding,
  failedFinding,
  LOOKUPS,
  type Lookup,
  parseLookup,
} from '../../domain/planning/lookups/table.ts';
import type { RunEvent } from '../../domain/runs/events.ts';
import { scrub } from '../../domain/secrets.ts';
import { capitalised, listed, tokensIn } from '../../domain/words.ts';
import { jsonSchemaOf } from './strict-schema.ts';
import type { Call, CallResult, Toolbox } from './tool-calls.ts';

export const MOST_ROUNDS = 6;
/** For all of one plan's lookups: the calls, their findings and their frames. */
export const LOOKUP_TOKENS = 10_000;
const MOST_CALLS_A_ROUND = 8;
/** About what a frame of 768 pixels takes. */
const FRAME_TOKENS = 800;
/** For the messages around a call and its finding. */
const WRAPPING_TOKENS = 80;
/** With less room than this, a finding would say next to nothing. */
const LEAST_TOKENS = 500;

export type LookUp = (lookup: Lookup, tokens: number) => Promise<Finding>;

/** Does work once for each key, however often planning starts again, and records the event that `eventOf` gives. */
export type Once = <Value>(
  key: string,
  work: () => Promise<Value>,
  eventOf?: (value: Value) => RunEvent | undefined,
) => Promise<Value>;

const FUNCTIONS = Object.entries(LOOKUPS).map(([name, { description, input }]) => ({
  name,
  description,
  parameters: { ...jsonSchemaOf(input), $schema: undefined },
}));

/** One plan's lookups, within their budget. */
export function openLookups(lookUp: LookUp, once: Once = (_, work) => work()) {
  const made: { lookup: Lookup; finding: Finding }[] = [];
  let [round, left] = [0, LOOKUP_TOKENS - LEAST_TOKENS];

  function find(lookup: Lookup | string): Promise<Finding> | Finding {
    if (typeof lookup === 'string') return failedFinding(lookup);
    const frames = lookup.name === 'look_at_frames' ? lookup.input.seconds.length : 0;
    if (frames * (FRAME_TOKENS + WRAPPING_TOKENS) > left) return failedFinding('There is no room for so many frames.');
    return lookUp(lookup, Math.min(FINDING_TOKENS, left));
  }

  async function answerOne(asked: Call, key: string): Promise<CallResult> {
    const fits = tokensIn(asked) + WRAPPING_TOKENS < left;
    const call = fits ? asked : { name: asked.name.slice(0, 64), arguments: '{}' };
    const lookup = fits ? parseLookup(call.name, call.arguments) : 'The arguments are too long.';
    left -= tokensIn(call) + WRAPPING_TOKENS;
    const summary = typeof lookup === 'string' ? 'made a call that is not valid' : describeLookup(lookup);
    const finding = await once(
      key,
      async () => find(lookup),
      ({ lines, failed }) => ({
        type: 'looked_up',
        data: { round, ...call, summary: capitalised(summary), lines: lines.map((line) => scrub(line)), failed },
      }),
    );
    if (typeof lookup !== 'string') made.push({ lookup, finding });
    const { lines, frames = [] } = finding;
    left -= tokensIn(lines) + frames.length * (FRAME_TOKENS + WRAPPING_TOKENS);
    const pictures = frames.map((jpeg, index) => ({ label: lines[index] ?? '', jpeg }));
    return { call, text: lines.join('\n'), pictures };
  }

  const toolbox: Toolbox = {
    functions: FUNCTIONS,
    isOpen: () => round < MOST_ROUNDS && left >= LEAST_TOKENS,
    async answer(calls) {
      round++;
      const results: CallResult[] = [];
      for (const call of calls.slice(0, MOST_CALLS_A_ROUND))
        if (left >= LEAST_TOKENS) results.push(await answerOne(call, `lookup ${round}.${results.length + 1}`));
      return results;
    },
  };

  /** For the card: what was looked up, and why any of it could not be. */
  function notes(): string[] {
    const done = new Set(made.flatMap(({ lookup, finding }) => (finding.failed ? [] : describeLookup(lookup))));
    const reasons = new Set(made.flatMap(({ finding }) => (finding.failed ? finding.lines : [])));
    return [
      ...(done.size > 0 ? [`It first ${listed([...done])}.`] : []),
      ...[...reasons].map((reason) => `A lookup failed. ${reason}`),
    ];
  }

  return { toolbox, notes, flags: () => made.flatMap(({ finding }) => finding.flags ?? []) };
}
