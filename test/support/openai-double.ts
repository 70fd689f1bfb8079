import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { JsonSchema } from '../../adapters/llm/strict-schema.ts';

export interface ChatRequest {
  model: string;
  messages: { role: string; content: string | { type: string; text?: string; image_url?: { url: string } }[] }[];
  response_format: { type: string; json_schema: { name: string; strict: boolean; schema: JsonSchema } };
}

/** What the model does with one request. */
export type Turn =
  | { json: unknown }
  | { content: string; finish?: 'stop' | 'length' | 'content_filter' }
  | { refusal: string }
  | { status: number; code?: string; message?: string }
  | { hang: true };

const KEYWORDS = new Set([
  'type',
  'properties',
  'required',
  'additionalProperties',
  'items',
  'enum',
  'anyOf',
  '$ref',
  '$defs',
  'description',
]);

/** The ways that a schema breaks OpenAI's documented rules for strict structured outputs. */
export function strictModeProblems(root: JsonSchema): string[] {
  const problems = root.type === 'object' && !root.anyOf ? [] : ['The root must be an object'];
  const counted = new Set<JsonSchema>();
  const totals = { properties: 0, enumValues: 0, characters: 0 };

  function visit(node: JsonSchema, path: string, depth: number): void {
    const complain = (problem: string) => problems.push(`${path}: ${problem}`);
    const names = Object.keys(node.properties ?? {});
    for (const keyword of Object.keys(node)) if (!KEYWORDS.has(keyword)) complain(`${keyword} is not permitted`);
    if (!counted.has(node)) {
      totals.properties += names.length;
      totals.enumValues += node.enum?.length ?? 0;
      totals.characters += [...names, ...(node.enum ?? [])].join('').length;
      counted.add(node);
    }
    if (node.$ref) {
      if (Object.keys(node).length > 1) complain('$ref cannot have other keywords');
      const definition = root.$defs?.[node.$ref.replace('#/$defs/', '')];
      if (definition) visit(definition, path, depth);
      else complain(`${node.$ref} is not defined`);
    } else if (!node.type && !node.anyOf) complain('it must have a type');
    if (node.type === 'object') {
      if (depth >= 10) complain('nested more than 10 levels deep');
      if (node.additionalProperties !== false) complain('additionalProperties must be false');
      if (String(names.toSorted()) !== String(node.required?.toSorted())) complain('every field must be required');
      for (const name of names) visit(node.properties?.[name] as JsonSchema, `${path}.${name}`, depth + 1);
    }
    if (node.type === 'array') visit((node.items ?? {}) as JsonSchema, `${path}[]`, depth + 1);
    for (const option of node.anyOf ?? []) visit(option, path, depth);
  }

  visit(root, 'schema', 0);
  if (totals.properties > 5000) problems.push('More than 5,000 properties');
  if (totals.enumValues > 1000) problems.push('More than 1,000 enum values');
  if (totals.characters > 120_000) problems.push('More than 120,000 characters of names and values');
  return problems;
}

const KEY = 'key-for-the-double';
const MODEL = 'double-1';

/**
 * OpenAI's chat completions, over HTTP. It checks the key, the model and the schema as the real service does, then
 * takes its turns from `queue`, and from `respond` once the queue is empty.
 */
export async function startOpenAiDouble(respond: (request: ChatRequest) => Turn = () => ({ status: 500 })) {
  const requests: ChatRequest[] = [];
  const queue: Turn[] = [];

  function turnFor(request: ChatRequest, path?: string, authorization?: string): Turn {
    if (path !== '/v1/chat/completions') return { status: 404, message: `Invalid URL (POST ${path})` };
    if (authorization !== `Bearer ${KEY}`)
      return { status: 401, code: 'invalid_api_key', message: 'Incorrect API key provided.' };
    if (request.model !== MODEL) {
      return {
        status: 404,
        code: 'model_not_found',
        message: `The model \`${request.model}\` does not exist or you do not have access to it.`,
      };
    }
    const [problem] = strictModeProblems(request.response_format.json_schema.schema);
    if (problem) return { status: 400, message: `Invalid schema for response_format: ${problem}` };
    return queue.shift() ?? respond(request);
  }

  const server = createServer(async (incoming, outgoing) => {
    const body = await text(incoming);
    const request: ChatRequest = JSON.parse(body);
    requests.push(request);
    const turn = turnFor(request, incoming.url, incoming.headers.authorization);
    if ('hang' in turn) return;
    outgoing.writeHead('status' in turn ? turn.status : 200, {
      'content-type': 'application/json',
      'retry-after-ms': '1',
    });
    if ('status' in turn) {
      const type = turn.status >= 500 ? 'server_error' : 'invalid_request_error';
      outgoing.end(
        JSON.stringify({
          error: { message: turn.message ?? 'The server had an error.', type, param: null, code: turn.code ?? null },
        }),
      );
      return;
    }
    const content = 'json' in turn ? JSON.stringify(turn.json) : 'content' in turn ? turn.content : null;
    const message = { role: 'assistant', content, refusal: 'refusal' in turn ? turn.refusal : null };
    const [prompt_tokens, completion_tokens] = [body, content ?? ''].map(({ length }) => Math.ceil(length / 4)) as [
      number,
      number,
    ];
    outgoing.end(
      JSON.stringify({
        id: `chatcmpl-${requests.length}`,
        object: 'chat.completion',
        created: Math.floor(Date.now() / 1000),
        model: MODEL,
        choices: [{ index: 0, message, logprobs: null, finish_reason: ('finish' in turn && turn.finish) || 'stop' }],
        usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    requests,
    queue,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: KEY, GREENLIGHT_PLANNER_MODEL: MODEL },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

export type OpenAiDouble = Awaited<ReturnType<typeof startOpenAiDouble>>;
