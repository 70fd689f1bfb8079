import { refuse } from '../../domain/errors.ts';
import { parseInput } from '../../domain/input.ts';
import { LIMITS, requireWithin } from '../../domain/limits.ts';
import { briefIn } from '../../domain/planning/brief.ts';
import { quoted } from '../../domain/words.ts';
import { assetIdsByName } from '../../store/projects/assets.ts';
import type { Caller } from '../operation.ts';
import { projectName } from '../schemas.ts';

/** A run's project and attached files, with those that its request names if it is a brief. */
export async function withBriefInputs(
  { db, workspace }: Caller,
  request: string,
  given: { project?: string; refs: string[] },
) {
  const brief = briefIn(request);
  if (!brief) return given;
  const project = brief.saveTo ? parseInput(projectName, brief.saveTo) : given.project;
  if (given.project && given.project !== project)
    refuse(`The brief saves to ${quoted(project ?? '')}, but the run was started on ${quoted(given.project)}.`);
  requireWithin(brief.inputs.length, LIMITS.filesPerRun, 'Inputs in the brief');
  const found = await assetIdsByName(db, workspace, brief.inputs);
  const missing = brief.inputs.find((name) => !found.has(name));
  if (missing) refuse(`The brief's input ${quoted(missing)} is not in the library. Attach it (--ref).`);
  return { project, refs: [...new Set([...given.refs, ...brief.inputs.flatMap((name) => found.get(name) ?? [])])] };
}
