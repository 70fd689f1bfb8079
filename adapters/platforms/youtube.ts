import { z } from 'zod';
import type { Env } from '../../config/env.ts';
import { Refusal } from '../../domain/errors.ts';
import { oauthSignIn } from './oauth.ts';
import { CHUNK_BYTES, type Platform, type PostProgress, RateLimited, StaleToken } from './platform.ts';
import { bodyOf, CHUNK_MS, chunkHeaders, type PlatformReply, request } from './request.ts';

const MAX_SECONDS = 12 * 3600;

const errorBody = z.object({ error: z.object({ errors: z.array(z.object({ reason: z.string().max(100) })) }) });
const channels = z.object({ items: z.array(z.object({ snippet: z.object({ title: z.string() }) })).default([]) });
const status = z.object({
  uploadStatus: z.string(),
  failureReason: z.string().optional(),
  rejectionReason: z.string().optional(),
});
const videos = z.object({ items: z.array(z.object({ status })) });

function errorIn(reply: PlatformReply): Error {
  if (reply.status === 401) return new StaleToken('YouTube refused the access token.');
  const reason = bodyOf(reply, errorBody).error.errors[0]?.reason ?? `status ${reply.status}`;
  const message = `YouTube refused the request: ${reason}.`;
  if (/rateLimitExceeded/i.test(reason)) return new RateLimited(message);
  return new Refusal(/^invalid/.test(reason) ? 'bad_input' : 'configuration', message);
}

/** YouTube answers a chunk and a status query in the same way. */
function progressIn(reply: PlatformReply): PostProgress {
  if (reply.status === 404) return { is: 'expired' };
  if (reply.status === 308) return { is: 'partial', received: Number(reply.header('range')?.split('-')[1] ?? -1) + 1 };
  if (reply.status > 201) throw errorIn(reply);
  return { is: 'processing', remoteId: bodyOf(reply, z.object({ id: z.string() })).id };
}

export function youtube(env: Env): Platform {
  const proxy = env.GREENLIGHT_YOUTUBE_BASE_URL;
  const origin = proxy ?? 'https://www.googleapis.com';
  const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

  /** Undefined if the grant covers uploading alone: reading needs the youtube.readonly scope too. */
  async function read<Shape extends z.ZodType>(token: string, path: string, shape: Shape) {
    const reply = await request(`${origin}/youtube/v3/${path}`, proxy, { headers: bearer(token) });
    if (reply.status === 403) return undefined;
    if (reply.status !== 200) throw errorIn(reply);
    return bodyOf(reply, shape);
  }

  async function outcomeOf(token: string, id: string): Promise<PostProgress> {
    const listed = await read(token, `videos?part=status&id=${encodeURIComponent(id)}`, videos);
    const { uploadStatus = 'uploaded', failureReason, rejectionReason } = listed?.items[0]?.status ?? {};
    if (!listed || uploadStatus === 'processed')
      return { is: 'posted', link: `https://www.youtube.com/watch?v=${encodeURIComponent(id)}` };
    if (uploadStatus === 'uploaded') return { is: 'processing' };
    const reason = `YouTube did not post it: ${rejectionReason ?? failureReason ?? uploadStatus}.`;
    return { is: 'failed', fault: { cause: rejectionReason ? 'content_policy' : 'parameters', reason } };
  }

  return {
    signIn: oauthSignIn(`${proxy ?? 'https://oauth2.googleapis.com'}/token`, proxy, 'client_id'),

    profile: async (token) => ({
      name: (await read(token, 'channels?part=snippet&mine=true', channels))?.items[0]?.snippet.title,
      visibilities: ['private', 'unlisted', 'public'],
      mostSeconds: MAX_SECONDS,
    }),

    async open(token, { text, description, visibility, madeForKids }, { bytes, synthetic }) {
      const reply = await request(
        `${origin}/upload/youtube/v3/videos?uploadType=resumable&part=snippet,status`,
        proxy,
        {
          method: 'POST',
          headers: {
            ...bearer(token),
            'content-type': 'application/json; charset=UTF-8',
            'x-upload-content-length': String(bytes),
            'x-upload-content-type': 'video/mp4',
          },
          body: JSON.stringify({
            snippet: { title: text, description },
            // Always stated: left out, it would be public.
            status: {
              privacyStatus: visibility,
              selfDeclaredMadeForKids: madeForKids,
              containsSyntheticMedia: synthetic,
            },
          }),
        },
      );
      if (reply.status !== 200) throw errorIn(reply);
      const address = reply.header('location') ?? '';
      // The access token will be sent to this address.
      if (!address.startsWith(`${origin}/`))
        throw new Refusal('refused', 'YouTube gave an upload address on another host.');
      return { address };
    },

    chunkEnd: (start, bytes) => Math.min(bytes, start + CHUNK_BYTES),

    async send(token, upload, start, chunk, signal) {
      const headers = { ...bearer(token), ...chunkHeaders(start, chunk, upload) };
      return progressIn(
        await request(upload.address, proxy, { method: 'PUT', headers, body: chunk, signal }, CHUNK_MS),
      );
    },

    async look(token, { address, bytes }, { remoteId }) {
      if (remoteId) return outcomeOf(token, remoteId);
      const headers = { ...bearer(token), 'content-range': `bytes */${bytes}` };
      return progressIn(await request(address, proxy, { method: 'PUT', headers }));
    },
  };
}
