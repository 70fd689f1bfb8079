import { NEON } from '../../../test/plugins/neon.ts';
import { fresh, made } from './inputs.ts';

export const needs = ['documents'];

export const pages = () => ({ knowledge: ['/settings/knowledge'] });

export function calls({ greenlight: user, kit, platforms }) {
  const hook = {
    url: `${platforms.env.GREENLIGHT_YOUTUBE_BASE_URL}/hook`,
    events: ['schedule.warning'],
    allowPrivate: true,
  };
  const aHook = async () => ({ webhook: (await user.createWebhook(hook)).id });
  const anAccount = () => ({ ...platforms.addAccount('youtube').credentials, name: fresh() });

  return {
    getSettings: [{}, () => ['settings']],
    changeSettings: [{ posture: 'guided' }, () => ['settings', 'set', 'posture', 'guided']],
    getBrand: [{}, () => ['brand']],
    setBrand: [{ name: 'Bakery' }, () => ['brand', 'set', '--name', 'Bakery']],
    putDocument: [{ name: 'hours', text: 'We open at six.' }],
    importDocuments: [{ paths: [kit.pathOf('note.md')] }, ({ paths }) => ['knowledge', 'add', ...paths]],
    listDocuments: [{}, () => ['knowledge']],
    searchKnowledge: [{ words: 'sourdough' }, () => ['knowledge', 'search', 'sourdough']],
    deleteDocument: [
      made(
        (name) => user.putDocument({ name, text: 'Brief.' }),
        (name) => ({ name }),
      ),
    ],
    connectAccount: [anAccount],
    listAccounts: [{}, () => ['account', 'list']],
    disconnectAccount: [
      made(
        (name) => user.connectAccount({ ...anAccount(), name }),
        (name) => ({ platform: 'youtube', name }),
      ),
    ],
    installPlugin: [{ pack: NEON }],
    listPlugins: [{}, () => ['plugin', 'list']],
    removePlugin: [
      made(
        (name) => user.installPlugin({ pack: { ...NEON, name } }),
        (name) => ({ name }),
      ),
    ],
    getMe: [{}],
    createKey: [{ role: 'viewer' }, () => ['key', 'create', '--role', 'viewer']],
    listKeys: [{}, () => ['key', 'list']],
    revokeKey: [
      made(
        () => user.createKey({ role: 'viewer' }),
        (_, { id }) => ({ keyId: id }),
      ),
    ],
    createSignInLink: [{}, () => ['member', 'link']],
    putMember: [() => ({ member: fresh(), role: 'viewer' })],
    listMembers: [{}, () => ['member', 'list']],
    removeMember: [
      made(
        (member) => user.putMember({ member, role: 'viewer' }),
        (member) => ({ member }),
      ),
    ],
    putWorkspace: [() => ({ workspace: fresh() }), ({ workspace }) => ['workspace', 'create', workspace]],
    listWorkspaces: [{}, () => ['workspace', 'list']],
    eraseWorkspace: [
      made(
        (workspace) => user.putWorkspace({ workspace }),
        (workspace) => ({ workspace }),
      ),
    ],
    deleteWebhook: [aHook],
    createWebhook: [hook],
    listWebhooks: [{}, () => ['webhook', 'list']],
    listDeliveries: [async () => ({ webhook: (await user.listWebhooks())[0].id })],
  };
}
