import { Refusal, refuse } from '../errors.ts';
import type { Blocker, BlockerCode } from '../planning/blocker.ts';
import type { PlanningContext } from '../planning/context.ts';
import type { Question } from '../planning/references.ts';
import type { NumberedStep } from '../planning/step.ts';
import { quoted } from '../words.ts';
import { BadAnswer, NeedsAnswer, withClarification } from './answers.ts';
import { type ClassifiedClause, classifyClauses } from './classify.ts';
import type { Reason } from './commentary.ts';
import {
  requireOwnRange,
  requireOwnTarget,
  shareTargetBack,
  withEarlierTarget,
  withoutSilentTarget,
  withTargetFromReason,
} from './implied-targets.ts';
import { notUnderstood } from './not-understood.ts';
import { type Call, Unclear } from './phrase.ts';
import { PlanBuilder, targetOf } from './plan-builder.ts';
import { type Prohibition, prohibitChanging, prohibitionsOn } from './prohibitions.ts';
import { explains } from './reasons.ts';
import { resolveTarget } from './resolve-target.ts';

const MOST_BLOCKERS = 5;

export interface ParsedRequest {
  steps: NumberedStep[];
  /** Each clause, in words that stand on their own and hold any answer about it, with the steps that it became. */
  clauses: { words: string; continues: boolean; calls: Call[] }[];
  question?: Question;
  blockers: Blocker[];
  notes: string[];
}

type Instruction = Extract<ClassifiedClause, { kind: 'instruction' }>;
type PlannedCall = { call: Call; words: string; ids?: string[] };
/** `at` is how many calls came before the reason, and `ids` are the items that it names. */
type PlacedReason = Reason & { words: string; at: number; ids: string[] };

export function parseRequest(text: string, context: PlanningContext): ParsedRequest {
  const builder = new PlanBuilder(context);
  const result: ParsedRequest = { steps: builder.steps, clauses: [], blockers: [], notes: [] };
  const { blockers, notes } = result;
  const block = (code: BlockerCode, message: string) => blockers.push({ code, text: message });
  const prohibitions: Prohibition[] = [];
  const planned: PlannedCall[] = [];
  const reasons: PlacedReason[] = [];
  const most = context.workspace.settings.mostStepsPerPlan;

  function addInstruction({ words, interpretation: first, continues }: Instruction): ParsedRequest['clauses'][number] {
    const { outcome, corrections, wording } =
      first.outcome instanceof Unclear
        ? withClarification(words, first.outcome, builder)
        : { ...first, wording: words };
    if (!Array.isArray(outcome)) throw outcome;
    notes.push(...corrections.map(([typed, meant]) => `Read ${quoted(typed)} as ${quoted(meant)}.`));
    refuseEditsAfterFilm(outcome, builder);
    const calls = outcome.map((given) => {
      const reason = reasons.find(({ at }) => at === planned.length);
      const targeted = continues
        ? withEarlierTarget(given, words, builder)
        : withTargetFromReason(given, words, reason, builder);
      if (continues) requireOwnTarget(targeted, words, builder);
      requireOwnRange(targeted, words, builder);
      const call = resolveTarget(withoutSilentTarget(targeted, words, builder), builder, words);
      if (continues) shareTargetBack(call, words, builder);
      const target = targetOf(call);
      const items = target ? builder.findItems(target) : [];
      planned.push({ call, words, ids: items.length ? items.map(({ id }) => id) : undefined });
      builder.add(call, words);
      return call;
    });
    return { words: wording, continues, calls };
  }

  for (const classified of classifyClauses(text, () => builder.parseContext())) {
    const { words } = classified;
    try {
      if (classified.kind === 'unparsed') blockers.push(notUnderstood(words));
      else if (classified.kind === 'commentary') {
        const { reason } = classified;
        const ids = reason?.about ? builder.findItems(reason.about).map(({ id }) => id) : [];
        if (reason) reasons.push({ ...reason, words, at: planned.length, ids });
        builder.it = classified.target ?? builder.it;
        notes.push(`Took ${quoted(words)} as a remark, not an instruction.`);
      } else if (classified.kind === 'prohibition')
        prohibitions.push(...prohibitionsOn(words, classified.interpretation, builder));
      else if (classified.kind === 'leave_alone' && classified.target)
        prohibitions.push(prohibitChanging(words, classified.target, builder));
      result.clauses.push(
        classified.kind === 'instruction' ? addInstruction(classified) : { words, continues: false, calls: [] },
      );
    } catch (error) {
      if (error instanceof NeedsAnswer) result.question ??= error.question;
      else if (error instanceof Refusal) blockers.push(blockerFor(words, error));
      else throw error;
    }
    if (builder.steps.length > most)
      block('too_many_steps', `The request has more than ${most} steps, the limit for one plan.`);
    if (builder.steps.length > most || blockers.length >= MOST_BLOCKERS) break;
  }

  const unexplained = reasons.find((reason) => !explainsNeighbour(reason, planned));
  if (unexplained && !result.question && blockers.length === 0) blockers.push(notUnderstood(unexplained.words));
  checkProhibitions(prohibitions, planned, result);
  if (builder.steps.length === 0 && blockers.length === 0 && !result.question) {
    const [first] = prohibitions;
    if (first) block('nothing_to_do', `${quoted(first.words)} asks for nothing to be done, so nothing will be.`);
    else blockers.push(notUnderstood(text));
  }
  return result;
}

/** Each thing that the request forbids gives a blocker if a step may do it, and otherwise a note. */
function checkProhibitions(
  prohibitions: Prohibition[],
  planned: PlannedCall[],
  { blockers, notes }: ParsedRequest,
): void {
  for (const { words, forbids, ids: spared } of prohibitions) {
    const breach = planned.find(
      ({ call, ids }) => forbids(call) && (!ids || !spared || ids.some((id) => spared.has(id))),
    );
    const advice = 'Say it in one clause, with "except" or "without".';
    if (breach)
      blockers.push({
        code: 'contradiction',
        text: `${quoted(breach.words)} may go against ${quoted(words)}. ${advice}`,
      });
    else notes.push(`No step goes against ${quoted(words)}.`);
  }
}

function blockerFor(words: string, refusal: Refusal): Blocker {
  const text = `${quoted(words)}: ${refusal.message}`;
  if (!(refusal instanceof BadAnswer)) return { code: 'step_refused', text };
  return { code: 'bad_answer', text, answer: { text: refusal.answer, problem: refusal.message } };
}

function explainsNeighbour(reason: PlacedReason, planned: PlannedCall[]): boolean {
  const anyItems = reason.linked || /\bhear\b/.test(reason.normalised) || reason.ids.length === 0;
  return planned
    .slice(Math.max(0, reason.at - 1), reason.at + 1)
    .some(({ call, ids = [] }) => explains(reason, call) && (anyItems || ids.some((id) => reason.ids.includes(id))));
}

/** A film is a project of its own, so "make a trailer and add a title" would put the title on the wrong one. */
function refuseEditsAfterFilm(calls: Call[], { made }: PlanBuilder): void {
  if (made?.tool !== 'film.produce' || !made.unplaced) return;
  const usesFilm = ({ input }: Call) => JSON.stringify(input).includes(`"source":{"step":${made.step}}`);
  const editsTimeline = (call: Call) =>
    /^(timeline|motion|footage|transcript|export)\./.test(call.tool) && !targetOf(call) && !usesFilm(call);
  if (calls.some(editsTimeline))
    refuse('The film is a project of its own. Ask for this in that project once it is made.');
}
