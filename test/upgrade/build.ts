import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';

/** A built checkout as its users meet it, on one home: the CLI, the SDK and Temporal's stock command. */
export function useBuild(checkout, home) {
  // The SDK takes its settings from this process.
  Object.assign(process.env, home.env);
  const clients = new Map();

  async function cli(...args) {
    const command = [join(checkout, 'dist', 'cli.js'), ...args];
    return (await execa(process.execPath, command, { env: { ...home.env, USER: 'tester' }, cwd: home.folder })).stdout;
  }
  const json = async (...args) => JSON.parse(await cli(...args, '--json'));

  async function connect(workspace) {
    const sdk = await import(pathToFileURL(join(checkout, 'dist', 'sdk.js')).href);
    return sdk.connect({ workspace, actor: 'tester' });
  }

  return {
    cli,
    json,
    sdk(workspace = 'default') {
      if (!clients.has(workspace)) clients.set(workspace, connect(workspace));
      return clients.get(workspace);
    },
    async signalApproval({ id, plan }) {
      const { temporal, programs } = await json('status');
      const input = JSON.stringify({ decision: 'approve', planHash: plan.hash, confirm: true, by: 'ops' });
      const target = ['--address', temporal.address, '--workflow-id', id];
      await execa(programs.temporal, ['workflow', 'signal', ...target, '--name', 'approval', '--input', input]);
    },
    /** An answer as JSON, without the path of the home. */
    portable: (value) => JSON.parse(JSON.stringify(value).replaceAll(home.folder, '~')),
    async close() {
      for (const client of clients.values()) await (await client).close();
      clients.clear();
    },
  };
}
