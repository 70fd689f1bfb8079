import { z } from 'zod';
import { Refusal, refuse } from '../../domain/errors.ts';
import { workspaceSettings } from '../../domain/workspaces/workspace.ts';
import { workspaceFacts } from '../../store/workspaces/workspaces.ts';
import { type Caller, defineOperation } from '../operation.ts';
import { noInput, projectName } from '../schemas.ts';
import { audit, audited } from './audited.ts';

const entries = z.array(z.object({ name: z.string(), description: z.string() }));
const pluginsView = z.object({
  policy: workspaceSettings.shape.pluginPolicy.unwrap(),
  trustedSigners: z.array(z.string()),
  plugins: z.array(
    z.object({
      name: z.string(),
      version: z.string(),
      description: z.string(),
      official: z.boolean(),
      signer: z.string().nullable(),
      /** Why the policy keeps it out, if it does. */
      barred: z.string().nullable(),
      overlays: entries,
      motions: entries,
      looks: entries,
    }),
  ),
});

async function viewPlugins({ db, workspace }: Caller): Promise<z.infer<typeof pluginsView>> {
  const { OFFICIAL, packsOf } = await import('../../domain/tools/plugins/policy.ts');
  const facts = await workspaceFacts(db, workspace);
  const listed = (some: Record<string, { description: string }>) =>
    Object.entries(some).map(([name, { description }]) => ({ name, description }));
  return {
    policy: facts.settings.pluginPolicy,
    trustedSigners: facts.settings.trustedSigners,
    plugins: packsOf(facts).map(({ pack, signer, barred = null }) => ({
      name: pack.name,
      version: pack.version,
      description: pack.description,
      signer,
      barred,
      official: pack === OFFICIAL,
      overlays: listed(pack.overlays),
      motions: listed(pack.motions),
      looks: listed(pack.looks),
    })),
  };
}

export const listPlugins = defineOperation({
  summary: 'The plugins, and the policy on them. `changeSettings` sets `pluginPolicy` and `trustedSigners`.',
  role: 'viewer',
  route: 'GET /plugins',
  input: noInput,
  output: pluginsView,
  handle: (_, caller) => viewPlugins(caller),
});

export const installPlugin = defineOperation({
  summary: 'Install a pack, or replace the one of its name. One outside the policy is kept, and cannot be used.',
  role: 'admin',
  input: z.strictObject({ /** The pack's JSON, exactly as it was signed. */ pack: z.unknown() }),
  output: pluginsView,
  async handle(input, caller) {
    const { verifyPack } = await import('../../domain/tools/plugins/signing.ts');
    const { OFFICIAL_PACK } = await import('../../domain/tools/plugins/pack.ts');
    const { savePlugin } = await import('../../store/workspaces/plugins.ts');
    const installed = verifyPack(input.pack);
    if (installed.pack.name === OFFICIAL_PACK)
      refuse(`The name ${OFFICIAL_PACK} belongs to the official pack. Give yours another.`);
    const entry = { name: installed.pack.name, version: installed.pack.version, signer: installed.signer };
    await audited(caller, 'plugin_installed', (tx) => savePlugin(tx, caller.workspace, installed, caller.actor), entry);
    return viewPlugins(caller);
  },
});

export const removePlugin = defineOperation({
  summary: 'Remove a pack. What it has already added to projects stays as it is.',
  role: 'admin',
  input: z.strictObject({ name: projectName }),
  output: pluginsView,
  async handle({ name }, caller) {
    const { deletePlugin } = await import('../../store/workspaces/plugins.ts');
    await caller.db.transaction(async (tx) => {
      if (!(await deletePlugin(tx, caller.workspace, name)))
        throw new Refusal('not_found', `No plugin called ${JSON.stringify(name)} has been installed.`);
      await audit(tx, caller, 'plugin_removed', { name });
    });
    return viewPlugins(caller);
  },
});
