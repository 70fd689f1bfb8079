import { connectionIn, openAccount } from '../../adapters/providers/definition.ts';
import type { Provider } from '../../adapters/providers/provider.ts';
import { Refusal } from '../../domain/errors.ts';
import type { StoredAccounts } from '../../domain/purchases/accounts.ts';
import { findSealedKey, type KeyId, sealedFor, storedAccountsAt } from '../../store/purchases/accounts.ts';
import type { Purchase } from '../../store/purchases/purchases.ts';
import { openVault } from '../../store/vault.ts';
import type { Services } from '../services.ts';
import { accountOf } from './limits.ts';

/** A purchase is one. */
type Buyer = StoredAccounts & { workspace: string };

/** How long a client for a workspace's key is kept, and so how long an erased key may stay in a worker's memory. */
const KEEP_MS = 600_000;

/** By the settings that they were opened with, since one process can hold several workers. */
const ownClients = new WeakMap<Services['env'], Map<string, Provider>>();

const notSetUp = (provider: string) =>
  new Refusal('configuration', `The ${provider} provider is not set up on this worker.`);

async function openOwnClient(services: Services, id: KeyId): Promise<Provider> {
  const { db, env, definitions } = services;
  const definition = definitions.find(({ name }) => name === id.provider);
  if (!definition?.settings.key) throw notSetUp(id.provider);
  const stored = await findSealedKey(db, id);
  if (!stored) throw new Refusal('conflict', `This workspace's ${id.provider} key has been disconnected.`);
  let key: string;
  try {
    key = openVault(env).open<string>(sealedFor(id), stored.sealed);
  } catch {
    throw new Refusal(
      'configuration',
      `This workspace's ${id.provider} key cannot be unsealed. Give the worker the GREENLIGHT_SECRET_KEY that it was stored with, or connect it again with \`greenlight provider connect ${id.provider}\`.`,
    );
  }
  const client = await openAccount(definition, { key, address: connectionIn(env, definition).address }, services);
  client.account = id.account;
  return client;
}

/** The client of the account that bought a purchase, or is about to. The installation's never stands in for a workspace's own. */
export async function providerOf(services: Services, buyer: Buyer): Promise<Provider> {
  const { workspace, provider } = buyer;
  const { account, isOwn } = accountOf(services, buyer);
  if (!isOwn || !account) return services.providers[provider] ?? Promise.reject(notSetUp(provider));

  const clients = ownClients.get(services.env) ?? new Map<string, Provider>();
  ownClients.set(services.env, clients);
  const name = JSON.stringify([workspace, provider, account]);
  const kept = clients.get(name);
  if (kept) return kept;
  const client = await openOwnClient(services, { workspace, provider, account });
  clients.set(name, client);
  setTimeout(() => clients.delete(name), KEEP_MS).unref();
  return client;
}

/** `providerOf`, or undefined if this worker has no such client. */
export const findProviderOf = (services: Services, buyer: Buyer): Promise<Provider | undefined> =>
  providerOf(services, buyer).catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error)));

/** The client that a workspace buys with now: for its own key if it has one, and else the installation's. It throws a `Refusal` if there is none. */
export const clientFor = async (services: Services, workspace: string, provider: string): Promise<Provider> =>
  providerOf(services, { ...(await storedAccountsAt(services.db, workspace, provider)), workspace });

/** The client has the key that the purchase was sent with. Without it, "no such job" proves nothing. */
export const isAccountOf = (provider: Provider | undefined, { account }: Purchase): boolean =>
  provider !== undefined && (account === null || provider.account === account);

/** An adapter names a key by its setting. With a workspace's own key, that would send a person to the wrong one. */
export function namingKeyOf(services: Services, buyer: StoredAccounts, text: string): string {
  const setting = services.definitions.find(({ name }) => name === buyer.provider)?.settings.key;
  return setting && accountOf(services, buyer).isOwn ? text.replaceAll(setting, "this workspace's own key") : text;
}
