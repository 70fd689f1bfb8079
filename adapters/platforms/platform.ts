import type { RequestInit } from 'undici';
import { z } from 'zod';
import { Refusal } from '../../domain/errors.ts';
import type { Allowance, PostOrder } from '../../domain/publishing/post.ts';
import type { Fault } from '../../domain/runs/run.ts';
import { fetchGuarded } from '../http/transfer.ts';

/** A multiple of the 256 KiB that YouTube needs, within the 5 to 64 MB that TikTok allows. */
export const CHUNK_BYTES = 8 * 2 ** 20;

const CALL_MS = 30_000;
export const CHUNK_MS = 600_000;
/** Less than Postgres lets a transaction idle, since a refresh holds the account's lock. */
const TOKEN_MS = 8000;

interface OAuthClient {
  clientId: string;
  clientSecret: string;
}

/** An account's OAuth credentials, which are stored encrypted. */
export interface Grant extends OAuthClient {
  accessToken: string;
  refreshToken: string;
  expiresAt: number;
}

type AuthorizationGrant = { refreshToken: string } | { code: string; redirectUri: string; codeVerifier?: string };

interface Profile extends Allowance {
  /** What the platform calls the account, if it says. */
  name?: string;
}

/** An open upload. However often its bytes are sent, it makes one post at most. */
export interface Upload {
  address: string;
  bytes: number;
  /** The account's handle, for the link. */
  owner?: string;
}

export type PostProgress =
  | { is: 'partial'; received: number }
  | { is: 'processing'; remoteId?: string }
  /** `linkToCome`: the post is live, and a better link follows once it has been moderated. */
  | { is: 'posted'; remoteId?: string; link: string; linkToCome?: boolean }
  | { is: 'failed'; fault: Fault }
  | { is: 'expired' };

export interface Platform {
  signIn(app: OAuthClient, proof: AuthorizationGrant): Promise<Grant>;
  profile(token: string): Promise<Profile>;
  /** Posts nothing, so it is safe to repeat. */
  open(token: string, order: PostOrder, file: { bytes: number; synthetic: boolean }): Promise<UploadSession>;
  /** Where the chunk that starts at a byte ends. */
  chunkEnd(start: number, bytes: number): number;
  send(token: string, upload: Upload, start: number, chunk: Buffer, signal?: AbortSignal): Promise<PostProgress>;
  look(token: string, upload: Upload, post: { remoteId: string | null; order: PostOrder }): Promise<PostProgress>;
}

type UploadSession = { address: string; remoteId?: string };

/** The access token was rejected. Refreshing it may help. */
export class StaleToken extends Error {}
/** A rate limit. The call can be made again later, and does not count as an attempt. */
export class RateLimited extends Error {}
/** The refresh token was rejected. The account has to be connected again. */
export class GrantRevoked extends Refusal {}

export interface PlatformReply {
  status: number;
  header(name: string): string | null;
  text: string;
}

/** One request, with no redirect and no resend. `proxy` is the operator's stand-in for all of a platform's hosts. */
export async function request(address: string, proxy: string | undefined, init: RequestInit, withinMs = CALL_MS) {
  const signal = AbortSignal.any([AbortSignal.timeout(withinMs), ...(init.signal ? [init.signal] : [])]);
  const response = await fetchGuarded(address, proxy, { ...init, signal });
  const { status, headers } = response;
  const reply: PlatformReply = { status, header: (name) => headers.get(name), text: await response.text() };
  if (reply.status === 429) throw new RateLimited(`${new URL(address).host} is limiting requests.`);
  if (reply.status >= 500) throw new Error(`${new URL(address).host} answered with status ${reply.status}.`);
  return reply;
}

/** The error quotes none of the reply, which may hold a token. */
export function bodyOf<Shape extends z.ZodType>({ text, status }: PlatformReply, shape: Shape) {
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    throw new Error(`The platform's reply, with status ${status}, could not be read.`);
  }
}

export const chunkHeaders = (start: number, chunk: Buffer, { bytes }: Upload) => ({
  'content-type': 'video/mp4',
  'content-range': `bytes ${start}-${start + chunk.length - 1}/${bytes}`,
});

const tokens = z.union([
  z.object({ access_token: z.string(), refresh_token: z.string().optional(), expires_in: z.number() }),
  z.object({ error: z.string().regex(/^\w{1,60}$/) }),
]);

/** OAuth's token endpoint, which the platforms share but for the name of the app's id. */
export const oauthSignIn =
  (address: string, proxy: string | undefined, idField: string): Platform['signIn'] =>
  async ({ clientId, clientSecret }, proof) => {
    const given: Record<string, string> =
      'code' in proof
        ? { grant_type: 'authorization_code', code: proof.code, redirect_uri: proof.redirectUri }
        : { grant_type: 'refresh_token', refresh_token: proof.refreshToken };
    if ('code' in proof && proof.codeVerifier) given.code_verifier = proof.codeVerifier;
    const body = String(new URLSearchParams({ [idField]: clientId, client_secret: clientSecret, ...given }));
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    const reply = bodyOf(await request(address, proxy, { method: 'POST', headers, body }, TOKEN_MS), tokens);
    if ('error' in reply) {
      if (/^(server_error|temporarily_unavailable)$/.test(reply.error)) throw new Error(`Sign-in: ${reply.error}.`);
      throw new GrantRevoked('configuration', `The platform turned the sign-in down (${reply.error}).`);
    }
    const refreshToken = reply.refresh_token ?? given.refresh_token;
    if (!refreshToken) throw new Refusal('bad_input', 'The platform gave no refresh token. Ask it for offline access.');
    const expiresAt = Date.now() + reply.expires_in * 1000;
    return { clientId, clientSecret, accessToken: reply.access_token, refreshToken, expiresAt };
  };
