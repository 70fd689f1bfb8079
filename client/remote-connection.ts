import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Agent, fetch, type RequestInit, type Response } from 'undici';
import { z } from 'zod';
import { reasonOf } from '../adapters/http/transfer.ts';
import { Refusal, type RefusalCode } from '../domain/errors.ts';
import { Outage } from '../store/db.ts';
import { Problem, resultOf } from './http.ts';

/** A server pings its streams every 15 s, so one that is silent for this long is dead. */
const STREAM_SILENCE_MS = 45_000;

export interface Remote {
  url: string;
  key?: string;
  workspace?: string;
}

/** Undoes what HTTP did to a result: times are Dates again, and `path` holds the signed address. */
export function fromWire(schema: z.core.$ZodType, value: unknown): unknown {
  if (value == null) return value;
  if (schema instanceof z.ZodDate) return new Date(value as string);
  if (schema instanceof z.ZodNullable || schema instanceof z.ZodOptional) return fromWire(schema.unwrap(), value);
  if (schema instanceof z.ZodArray) return (value as unknown[]).map((each) => fromWire(schema.element, each));
  if (!(schema instanceof z.ZodObject)) return value;
  const fields = { ...(value as Record<string, unknown>) };
  if (schema.shape.path) fields.path ??= fields.url;
  for (const [name, field] of Object.entries(schema.shape))
    if (name in fields) fields[name] = fromWire(field, fields[name]);
  return fields;
}

export function openConnection({ url, key, workspace }: Remote) {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new Refusal('configuration', "The server's address must look like https://host.");
  if (!key?.trim()) throw new Refusal('configuration', 'A server needs a key. Set GREENLIGHT_KEY.');
  // No timeout, since a render is not answered until it is done.
  const dispatcher = new Agent({ headersTimeout: 0 });
  const headers = { authorization: `Bearer ${key.trim()}`, ...(workspace && { 'greenlight-workspace': workspace }) };

  const streams = new Agent({ headersTimeout: STREAM_SILENCE_MS, bodyTimeout: STREAM_SILENCE_MS });
  const unreachable = (error: unknown) => new Outage(`${new URL(url).host} is not reachable: ${reasonOf(error)}`);

  const request = (address: string, init: RequestInit = {}) =>
    fetch(new URL(address, url), { dispatcher, ...init }).catch((error) => Promise.reject(unreachable(error)));

  const resultOrRefusal = (response: Response) =>
    resultOf(response).catch((error) => {
      if (!(error instanceof Problem) || error.status === 500) throw error;
      throw error.status > 500 ? new Outage(error.message) : new Refusal(error.code as RefusalCode, error.message);
    });

  async function post(address: string, body: RequestInit['body'], output: z.ZodType, more = {}) {
    const response = await request(address, { method: 'POST', headers: { ...headers, ...more }, body, duplex: 'half' });
    return fromWire(output, await resultOrRefusal(response));
  }

  /** Server-sent events. */
  async function* listen(address: string, signal: AbortSignal) {
    const response = await request(address, { headers, signal, dispatcher: streams });
    if (!response.ok) await resultOrRefusal(response);
    if (!response.body || !response.headers.get('content-type')?.startsWith('text/event-stream'))
      throw new Refusal('configuration', `${new URL(url).host} did not answer with an event stream.`);
    try {
      yield* response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    } catch (error) {
      throw unreachable(error);
    }
  }
  return { request, post, listen, close: async () => void (await Promise.all([dispatcher.close(), streams.close()])) };
}

export type Connection = ReturnType<typeof openConnection>;
