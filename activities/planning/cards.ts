import type { Brief } from '../../domain/planning/brief.ts';
import { briefAdditions } from '../../domain/planning/brief-card.ts';
import { makeCard, rehearseWithinLimit } from '../../domain/planning/card.ts';
import type { PlanningContext } from '../../domain/planning/context.ts';
import { flagsForInput } from '../../domain/planning/flags.ts';
import type { Plan, Proposal } from '../../domain/planning/plan.ts';
import type { Question } from '../../domain/planning/references.ts';
import type { Rehearsal } from '../../domain/planning/rehearsal.ts';
import { NotAnalysed, type RehearsalState } from '../../domain/planning/rehearsal-state.ts';
import type { NumberedStep } from '../../domain/planning/step.ts';
import type { Transcript } from '../../domain/projects/analysis.ts';
import { addressIn } from '../../domain/recipes/naming.ts';
import { assetIdsOf } from '../../domain/timeline/timeline.ts';
import { postureFor } from '../../domain/workspaces/workspace.ts';
import { withLoading } from '../../store/planning/rehearsal-state.ts';
import type { Rehearser } from '../../store/planning/threads.ts';
import type { Run } from '../../store/runs/runs.ts';
import { checkGraphics } from './layout.ts';

const POSTURE_KEPT = "The workspace's posture is manual, and a request cannot loosen it.";

type Options = { label?: string; steps: NumberedStep[] }[];

export type NumberedProposal = Omit<Proposal, 'options'> & { options: Options };

/** What one round of planning works from. */
export interface PlanningRound {
  services: Rehearser;
  state: RehearsalState;
  context: PlanningContext;
  brief?: Brief;
  revision: number;
  /** A model was asked in this round, even if the offline planner then stood in. */
  askedModel: boolean;
}

/** A card for each option, or the question that rehearsing one of them raised. */
export async function cardsFor(
  round: PlanningRound,
  run: Run,
  { options, budget, ...proposal }: NumberedProposal,
  blocker?: string,
): Promise<Plan[] | Question> {
  const { services, state, context, brief, revision } = round;
  const budgets = [budget, brief?.budget, run.inputs.budget].filter((limit) => limit !== undefined);
  const blockers = [...proposal.blockers];
  if (blocker) blockers.push({ code: 'analysis_failed', text: blocker });
  const candidates: Options = blocker || options.length === 0 ? [{ steps: [] }] : options;
  const requested = run.inputs.posture;
  const posture = postureFor(state.workspace.settings.posture, requested);
  const notes = [...(proposal.notes ?? [])];
  if (requested && requested !== posture) notes.push(POSTURE_KEPT);
  const { delivery } = run.inputs;
  if (delivery) notes.push(`Each row's files are delivered as ${addressIn(delivery.root, delivery.names)}`);

  const plans: Plan[] = [];
  for (const [index, { label, steps }] of candidates.entries()) {
    const rehearsal = await withLoading(services, run, state, () => rehearseWithinLimit(steps, state));
    if (rehearsal.question && blockers.length === 0) return rehearsal.question;
    if (!blocker) requireRead(rehearsal, state);
    const added = brief && briefAdditions(brief, rehearsal, context);
    const layout = await checkGraphics(services, run, rehearsal, state);
    // A flag would hold up all of a schedule's rows until a person came.
    const [layoutFlags, layoutNotes] = run.inputs.pins ? [[], layout.warnings] : [layout.warnings, []];
    plans.push(
      makeCard(rehearsal, state, {
        planner: proposal.planner,
        revision,
        spent: run.spent,
        label: [`Plan ${String.fromCharCode(65 + index)}`, label].filter(Boolean).join(', '),
        posture,
        budget: budgets.length ? Math.min(...budgets) : null,
        alwaysAsk: run.inputs.mode === 'plan' || options.length > 1 || run.plans.length > 0,
        flags: [
          ...new Set([
            ...proposal.flags,
            ...flagsForInput({ ...state, request: run.request }, transcriptsIn(state)),
            ...layoutFlags,
          ]),
        ],
        stills: layout.stills,
        blockers: [...blockers, ...layout.blockers, ...(added?.blockers ?? [])],
        notes: [...new Set([...notes, ...layoutNotes, ...(added?.notes ?? [])])],
        confirmations: [...(proposal.confirmations ?? []), ...(added?.confirmations ?? [])],
      }),
    );
  }
  return plans;
}

/** A recording that the plan adds must have its true length and rate. Analysing one that is `unread` reads it again. */
function requireRead({ before, after }: Rehearsal, { assets }: RehearsalState): void {
  const there = new Set(assetIdsOf(before));
  const unread = assetIdsOf(after).filter((id) => !there.has(id) && assets.get(id)?.unread);
  if (unread.length > 0) throw new NotAnalysed(unread.map((asset) => ({ kind: 'pauses', asset })));
}

const transcriptsIn = ({ analyses }: RehearsalState) =>
  [...analyses].flatMap(([key, analysis]) =>
    analysis && key.startsWith('transcript ') ? (analysis as Transcript) : [],
  );
