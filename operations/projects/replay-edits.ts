import { LIMITS } from '../../domain/limits.ts';
import type { RehearsalState } from '../../domain/planning/rehearsal-state.ts';
import { rehearse } from '../../domain/planning/rehearse.ts';
import type { NumberedStep } from '../../domain/planning/step.ts';
import { requireWorkWithin } from '../../domain/planning/work.ts';
import type { Command } from '../../domain/timeline/commands.ts';
import { itemsOf } from '../../domain/timeline/timeline.ts';
import { movable } from '../../store/planning/threads.ts';
import type { Project } from '../../store/projects/projects.ts';
import { offLoopIfLong } from '../off-loop.ts';
import type { Caller } from '../operation.ts';
import { scriptFor } from '../runs/script.ts';
import type { HandEdit } from '../schemas.ts';
import { commandsIn, editing } from './edit.ts';

/** Each edit is rehearsed by itself, so one that conflicts takes with it only those that it changes. */
function replay(edits: HandEdit[], steps: NumberedStep[], state: RehearsalState) {
  const applied: { id: string; change: string; digest: string }[] = [];
  const [commands, conflicts]: [Command[][], string[]] = [[], []];
  let { timeline } = state;
  for (const [index, { id, digest }] of edits.entries()) {
    const items = itemsOf(timeline).length;
    requireWorkWithin(edits.length * items, LIMITS.stepsTimesItems, 'The edits times the items on the timeline');
    const step = { ...(steps[index] as NumberedStep), number: 1 };
    const rehearsal = rehearse([step], { ...state, timeline, chain: `edit ${id}` });
    const {
      steps: [done],
      problems: [problem],
    } = rehearsal;
    if (digest && digest !== done?.digest) {
      conflicts.push(id);
      continue;
    }
    if (problem) throw problem.refusal;
    commands.push(commandsIn(rehearsal));
    applied.push({ id, change: done?.effect.change ?? '', digest: done?.digest ?? '' });
    timeline = rehearsal.after;
  }
  return { commands: commands.flat(), after: timeline, applied, conflicts };
}

export const editReplay = movable(
  'operations',
  'replay',
  async (caller, input: { workspace: string; head: Project; edits: HandEdit[] }) => {
    const { steps } = await scriptFor(input.edits);
    return editing(caller, input, (state) => replay(input.edits, steps, state));
  },
);

/** Applies each edit that still does what it did when it was made, as a run's steps are applied to a newer revision. */
export const replayEdits = (caller: Caller, head: Project, edits: HandEdit[]) =>
  offLoopIfLong(caller, editReplay, { workspace: caller.workspace, head, edits });
