import { pendingAsset } from '../projects/asset.ts';
import { addCosts } from '../purchases/models.ts';
import { applyCommands } from '../timeline/commands.ts';
import { append } from '../timeline/insert.ts';
import { EMPTY_TIMELINE, type Timeline } from '../timeline/timeline.ts';
import { quoted } from '../words.ts';
import type { Blocker } from './blocker.ts';
import { type Brief, creditsIn } from './brief.ts';
import { checksFor, FORMAT_CHECKS, unmetConditions } from './brief-conditions.ts';
import type { PlanningContext } from './context.ts';
import { removes } from './gates.ts';
import type { Rehearsal, RehearsedStep } from './rehearsal.ts';

const spends = ({ step }: RehearsedStep) => step.cost.high > 0;

const GATES: [RegExp, (step: RehearsedStep) => boolean][] = [
  [/^(spend|buy|pay|generat|purchas)\w*( (any |anything|money|credits)+)?$/, spends],
  [/^(delet|remov|cut|trimm?)\w*( (any ?|anything|footage|clips?|out ?)+)?$/, removes],
  [/^(publish|post|upload|shar)\w*( (it|anything|anywhere))?$/, ({ step }) => step.tool.startsWith('publish.')],
  [/^(render|export)\w*( (it|anything))?$/, ({ effect }) => effect.kind === 'render'],
];

/** Whether an "Ask me before" entry applies. One that cannot be parsed always does, as asking is the safe mistake. */
function gateApplies(gate: string, { steps }: Rehearsal): boolean {
  const line = /^(?:you )?spend\w* (?:more than|over|above) \S+(?: credits| dollars)?$/i.test(gate)
    ? creditsIn(gate)
    : undefined;
  if (line !== undefined) return addCosts(steps.map(({ step }) => step.cost)).high > line;
  return gate.split(/,? (?:and|or) |, /).some((part) => {
    const [, trips] = GATES.find(([words]) => words.test(part.toLowerCase().replace(/^you /, ''))) ?? [];
    return !trips || steps.some(trips);
  });
}

/** The shape and length that a film will have, so that nothing is spent on one that is sure to fall short. */
function filmOutline({ effect }: RehearsedStep): Timeline[] {
  if (effect.kind !== 'film') return [];
  const film = pendingAsset('film', effect.name, effect.output);
  const commands = append(EMPTY_TIMELINE, film, (prefix) => prefix);
  return [applyCommands(EMPTY_TIMELINE, commands)];
}

/** What a brief adds to the card of one plan. */
export function briefAdditions(brief: Brief, rehearsal: Rehearsal, context: PlanningContext) {
  const { steps } = rehearsal;
  const predictable =
    steps.length > 0 &&
    rehearsal.problems.length === 0 &&
    steps.every(({ step, effect }) => !step.chained && effect.kind !== 'film');
  const offshoots = steps.flatMap(({ effect }) => (effect.kind === 'edit' && effect.offshoots) || []);
  const results = offshoots.length
    ? offshoots.map(({ commands }) => applyCommands(EMPTY_TIMELINE, commands))
    : [rehearsal.after];
  const checked = brief.conditions.filter((condition) => checksFor(condition, context));
  const unmet = predictable
    ? unmetConditions(brief, results, context)
    : unmetConditions(brief, steps.flatMap(filmOutline), context, FORMAT_CHECKS);
  return {
    blockers: unmet.map((text): Blocker => ({ code: 'brief_unmet', text })),
    notes: checked.map((condition) => `The result will be checked for ${quoted(condition)}.`),
    confirmations: [
      ...brief.askBefore
        .filter((gate) => gateApplies(gate, rehearsal))
        .map((gate) => `The brief says to ask before ${quoted(gate)}.`),
      ...brief.conditions
        .filter((condition) => !checked.includes(condition))
        .map((condition) => `Only you can judge ${quoted(condition)}; it will not be checked.`),
    ],
  };
}
