import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import { quoted } from '../../domain/words.ts';
import { listSchedules } from '../../store/recipes/schedules.ts';
import * as erasure from '../../store/workspaces/erasure.ts';
import { listWorkspaceSummaries, requireWorkspace, setRates } from '../../store/workspaces/tenancy.ts';
import { createWorkspace, DEFAULT_WORKSPACE } from '../../store/workspaces/workspaces.ts';
import { defineOperation } from '../operation.ts';
import { aboutProject, findProject } from '../projects/projects.ts';
import { deleteSchedule } from '../recipes/schedules.ts';
import { credits, creditsView, pageSize } from '../schemas.ts';
import { audit } from './audited.ts';

const workspaceName = z
  .string()
  .regex(/^\w[\w.-]{0,99}$/, 'Expected up to 100 letters, digits, dots, dashes or underscores');
const perMinute = z.int().min(1).max(1_000_000);
const rates = z.strictObject({ requests: perMinute, plans: perMinute, approvals: perMinute });
const workspaceView = creditsView.extend({ name: z.string(), createdAt: z.date(), rates });
const erased = z.object({ runs: z.int(), assets: z.int() });

export const putWorkspace = defineOperation({
  summary: "Make a workspace if it is new, and set its keys' calls a minute. `credits` are given only when it is made.",
  role: 'operator',
  route: 'PUT /workspaces/{workspace}',
  input: z.strictObject({
    workspace: workspaceName,
    credits: credits.min(0).default(0),
    rates: rates.partial().default({}),
  }),
  output: workspaceView,
  handle: ({ workspace, credits, rates }, caller) =>
    caller.db.transaction(async (tx) => {
      await createWorkspace(tx, workspace, credits);
      await setRates(tx, workspace, rates);
      const [made] = await listWorkspaceSummaries(tx, { only: workspace, limit: 1 });
      if (!made) throw new Refusal('conflict', `${quoted(workspace)} was erased, and its name stays with its ledger.`);
      await audit(tx, { ...caller, workspace }, 'workspace_set', { rates: made.rates });
      return made;
    }),
});

export const listWorkspaces = defineOperation({
  summary: 'Every workspace, by name.',
  role: 'operator',
  route: 'GET /workspaces',
  pagedBy: 'name',
  input: z.strictObject({ limit: pageSize, before: workspaceName.optional() }),
  output: z.array(workspaceView),
  handle: (page, { db }) => listWorkspaceSummaries(db, page),
});

export const eraseWorkspace = defineOperation({
  summary: "Erase a workspace's media, text, members and schedules, for good. The ledger's amounts stay.",
  role: 'operator',
  route: 'DELETE /workspaces/{workspace}',
  input: z.strictObject({ workspace: workspaceName }),
  output: erased,
  async handle({ workspace }, caller) {
    if (workspace === DEFAULT_WORKSPACE) throw new Refusal('refused', 'The default workspace cannot be erased.');
    await requireWorkspace(caller.db, workspace);
    // Any refusal must come before the schedules are gone.
    await erasure.erasableRuns(caller.db, workspace);
    // Temporal has its own copy of each schedule.
    for (const { id } of await listSchedules(caller.db, workspace)) {
      await deleteSchedule.handle({ schedule: id }, { ...caller, workspace });
    }
    return erasure.eraseWorkspace(caller.db, workspace, caller.actor);
  },
});

export const deleteProject = defineOperation({
  summary:
    "Erase a project, its runs' text, and the media that nothing else uses, for good. The ledger's amounts stay.",
  role: 'admin',
  route: 'DELETE /projects/{project}',
  input: aboutProject,
  output: erased,
  handle: async (input, caller) =>
    erasure.eraseProject(caller.db, caller.workspace, (await findProject(caller, input)).id, caller.actor),
});
