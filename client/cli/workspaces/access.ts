import { type Command, Option } from 'commander';
import { ROLES } from '../../../domain/workspaces/access.ts';
import { STARTING_CREDITS } from '../../../store/workspaces/workspaces.ts';
import type { Greenlight } from '../../sdk.ts';
import { globalOptions } from '../options.ts';
import { formatTime, say, table } from '../output.ts';
import { printOperation, withGreenlight } from '../session.ts';

const roleOption = () => new Option('--role <role>', 'what it may do').choices(ROLES).makeOptionMandatory();

/** With no server in between, making the first key for a workspace also creates the workspace. */
async function makeWorkspaceIfNew(): Promise<void> {
  const { server, workspace } = globalOptions;
  if (server || !workspace) return;
  const make = async (greenlight: Greenlight) =>
    void (await greenlight.putWorkspace({ workspace, credits: STARTING_CREDITS }));
  await withGreenlight(make, { workspace: undefined });
}

export function addAccessCommands(program: Command): void {
  const keys = program.command('key').description('make, list and revoke API keys');
  keys
    .command('create')
    .description('make a key, and show it this once')
    .addOption(roleOption())
    .option('--member <name>', 'whose it is: the name that the record gives its approvals')
    .hook('preAction', makeWorkspaceIfNew)
    .action((options) =>
      printOperation('createKey', options, ({ key, id, member, workspace }) => {
        say(`${id}, for ${member} in the workspace ${workspace}. It cannot be shown again.`);
        return [key];
      }),
    );
  keys
    .command('list')
    .description('list keys, without their secrets')
    .action(() =>
      printOperation('listKeys', {}, (all) =>
        table(
          ['KEY', 'MADE', 'ROLE', 'MEMBER'],
          all.map(({ id, createdAt, role, member }) => [id, formatTime(createdAt), role, member]),
          'No keys.',
        ),
      ),
    );
  keys
    .command('revoke <id>')
    .description('end a key')
    .action((keyId) => printOperation('revokeKey', { keyId }, ({ id }) => [`Revoked ${id}.`]));

  const members = program.command('member').description('list, add and remove members');
  members
    .command('list')
    .description('list members and their roles')
    .action(() =>
      printOperation('listMembers', {}, (all) =>
        table(
          ['ROLE', 'NAME'],
          all.map(({ role, name }) => [role, name]),
          'No members.',
        ),
      ),
    );
  members
    .command('set <name>')
    .description('add a member, or change their role')
    .addOption(roleOption())
    .action((member, { role }) =>
      printOperation('putMember', { member, role }, ({ name }) => [`${name} has the role ${role}.`]),
    );
  members
    .command('remove <name>')
    .description('remove a member, with their keys and sessions')
    .action((member) => printOperation('removeMember', { member }, ({ name }) => [`Removed ${name}.`]));
  members
    .command('link [name]')
    .description('make a one-time link that signs them, or you, in to the console')
    .action((member) => printOperation('createSignInLink', { member }, ({ url }) => [url]));
}
