import officialDocument from '../../../plugins/greenlight.json' with { type: 'json' };
import { Refusal, refuse } from '../../errors.ts';
import { quoted } from '../../words.ts';
import type { WorkspaceFacts } from '../../workspaces/facts.ts';
import { type Installed, OFFICIAL_PACK, type Pack, pack } from './pack.ts';

type Plugins = Pick<WorkspaceFacts, 'settings' | 'plugins'>;
const KINDS = { overlays: 'overlay', motions: 'motion', looks: 'look' } as const;
export type EntryKind = keyof typeof KINDS;

export const OFFICIAL: Pack = pack.parse(officialDocument);

/** Why the workspace's policy keeps an installed pack out, if it does. */
function whyBarred({ pack: { name }, signer }: Installed, { settings }: Plugins): string | undefined {
  const { pluginPolicy: policy, trustedSigners } = settings;
  if (policy === 'any' || (policy === 'signed' && trustedSigners.includes(signer ?? ''))) return undefined;
  const why = policy === 'official' ? 'is not official' : signer ? 'has a signer who is not trusted' : 'is not signed';
  return `The plugin ${quoted(name)} ${why}, and this workspace's policy is "${policy}". Only an admin can change that.`;
}

/** The official pack comes first, so that no other can take over one of its names. */
export const packsOf = (workspace: Plugins): (Installed & { barred?: string })[] => [
  { pack: OFFICIAL, signer: null },
  ...(workspace.plugins ?? []).map((each) => ({ ...each, barred: whyBarred(each, workspace) })),
];

function pluginEntries<K extends EntryKind>(workspace: Plugins, kind: K) {
  return packsOf(workspace).flatMap(({ pack: from, barred }) =>
    Object.entries(from[kind]).map(([name, entry]) => ({
      id: `${from.name}/${name}`,
      names: [name, ...entry.aliases] as string[],
      entry: entry as Pack[K][string],
      pack: from,
      barred,
    })),
  );
}

const normalised = (name: string) =>
  name
    .toLowerCase()
    .replace(/[\s/-]+/g, ' ')
    .trim();

/** By `pack/name`, or a name as it is spoken. A pack's own name stands for its entries. Barred ones are included. */
export function entriesNamed<K extends EntryKind>(workspace: Plugins, kind: K, wanted: string) {
  const all = pluginEntries(workspace, kind);
  const spoken = (names: string[]) => names.some((name) => normalised(name) === normalised(wanted));
  const found = all.filter(
    ({ names, pack: from }) => spoken(names) || spoken(names.map((name) => `${from.name} ${name}`)),
  );
  return found.length ? found : all.filter(({ pack: from }) => spoken([from.name]));
}

/** The one entry that a step means. Rehearsing and applying both come through here, so both obey the policy. */
export function requireEntry<K extends EntryKind>(workspace: Plugins, kind: K, wanted: string) {
  const found = entriesNamed(workspace, kind, wanted);
  const [first, second] = found.filter(({ barred }) => !barred);
  if (first && (!second || (first.pack.name === OFFICIAL_PACK && second.pack.name !== OFFICIAL_PACK))) return first;
  if (second) refuse(`${quoted(wanted)} could be ${first?.id} or ${second.id}. Name one of those.`);
  if (found[0]?.barred) throw new Refusal('configuration', found[0].barred);
  refuse(`No plugin has the ${KINDS[kind]} ${quoted(wanted)}. \`greenlight plugin list\` shows what there is.`);
}

/** The entries that a planner may use: those that the policy allows. */
export const offeredTo = (workspace: Plugins) =>
  (Object.keys(KINDS) as EntryKind[]).flatMap((kind) =>
    pluginEntries(workspace, kind).flatMap(({ id, entry, barred }) =>
      barred ? [] : { kind: KINDS[kind], name: id, description: entry.description },
    ),
  );
