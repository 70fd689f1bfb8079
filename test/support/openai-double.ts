import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type OpenAI from 'openai';
import type { JsonSchema } from '../../adapters/llm/strict-schema.ts';

export interface ChatRequest {
  model: string;
  messages: {
    role: string;
    content: string | null | { type: string; text?: string; image_url?: { url: string } }[];
    tool_calls?: OpenAI.ChatCompletionMessageFunctionToolCall[];
    tool_call_id?: string;
  }[];
  tools?: OpenAI.ChatCompletionFunctionTool[];
  tool_choice?: string;
  reasoning_effort?: string;
  max_completion_tokens?: number;
  max_tokens?: number;
  response_format?: { type: string; json_schema: { name: string; strict: boolean; schema: JsonSchema } };
}

/** What the model does with one request. */
export type Turn =
  | { json: unknown }
  /** An input that is text goes as the model wrote it. */
  | { calls: [name: string, input: unknown][] }
  | { content: string; finish?: 'stop' | 'length' | 'content_filter' }
  | { refusal: string }
  | Refused
  | { hang: true };

interface Refused {
  status: number;
  message?: string;
  code?: string | number;
  type?: string;
  param?: string;
  retryAfterSeconds?: number;
}

/** A planner's reply that offers two plans. */
export const choiceOf = (first: object, { label, steps }: { label: string; steps: object[] }): Turn => ({
  json: { ...first, otherLabel: label, otherSteps: steps },
});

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

/** OpenAI's published limits for strict structured outputs. */
export const STRICT_LIMITS = { depth: 10, writtenDepth: 10, properties: 5000, enumValues: 1000, characters: 120_000 };

const membersOf = (node: JsonSchema) =>
  [...Object.values(node.properties ?? {}), ...(node.items ? [node.items] : []), ...(node.anyOf ?? [])] as JsonSchema[];
const nodesIn = (node: JsonSchema): JsonSchema[] => [node, ...membersOf(node).flatMap(nodesIn)];
const everyNode = (root: JsonSchema) => [root, ...Object.values(root.$defs ?? {})].flatMap(nodesIn);
const resolved = (root: JsonSchema, node: JsonSchema) =>
  node.$ref ? root.$defs?.[node.$ref.replace('#/$defs/', '')] : node;

/**
 * OpenAI does not say how it counts levels, so they are counted both ways: `depth` is the objects and lists of a reply,
 * and `writtenDepth` every subschema short of a `$ref`, as the validator in its Java SDK has it.
 */
export function sizeOf(root: JsonSchema): typeof STRICT_LIMITS {
  const depth = (node: JsonSchema = {}): number =>
    node.$ref
      ? depth(resolved(root, node))
      : Number(node.type === 'object' || node.type === 'array') + Math.max(0, ...membersOf(node).map(depth));
  const written = (node: JsonSchema): number =>
    Math.max(0, ...[...membersOf(node), ...Object.values(node.$defs ?? {})].map((each) => 1 + written(each)));
  const nodes = everyNode(root);
  const names = nodes.flatMap((node) => Object.keys(node.properties ?? {}));
  const values = nodes.flatMap((node) => node.enum ?? []);
  return {
    depth: depth(root),
    writtenDepth: written(root),
    properties: names.length,
    enumValues: values.length,
    characters: [...names, ...values, ...Object.keys(root.$defs ?? {})].join('').length,
  };
}

/** Two objects may start with the same key only if its values tell them apart. */
function shareFirstKey(root: JsonSchema, union: JsonSchema): boolean {
  const flattened = (node: JsonSchema = {}): JsonSchema[] =>
    node.$ref ? flattened(resolved(root, node)) : (node.anyOf?.flatMap(flattened) ?? [node]);
  const firsts = flattened(union).flatMap((option) => Object.entries(option.properties ?? {}).slice(0, 1)) as [
    string,
    JsonSchema,
  ][];
  return firsts.some(([key, { enum: ours }], index) =>
    firsts
      .slice(0, index)
      .some(
        ([other, { enum: theirs }]) => key === other && (!ours || !theirs || ours.some((it) => theirs.includes(it))),
      ),
  );
}

/** The ways that a schema breaks OpenAI's rules for strict structured outputs. */
export function strictModeProblems(root: JsonSchema): string[] {
  const problems = root.type === 'object' && !root.anyOf ? [] : ['The root must be an object'];
  const complain = (problem: string) => problems.push(problem);
  for (const node of everyNode(root)) {
    for (const keyword of Object.keys(node)) if (!KEYWORDS.has(keyword)) complain(`${keyword} is not permitted`);
    if (node.$ref && Object.keys(node).length > 1) complain('$ref cannot have other keywords');
    if (!resolved(root, node)) complain(`${node.$ref} is not defined`);
    if (!node.$ref && !node.type && !node.anyOf) complain('A schema must have a type');
    if (node.anyOf && shareFirstKey(root, node))
      complain("Objects provided via 'anyOf' must not share identical first keys");
    if (node.enum && node.enum.length > 250 && node.enum.join('').length > 15_000) complain('An enum is too long');
    if (node.type === 'array' && !node.items) complain('An array must have items');
    if (node.type !== 'object') continue;
    const names = Object.keys(node.properties ?? {});
    if (names.length === 0) complain('An object must have properties');
    if (node.additionalProperties !== false) complain('additionalProperties must be false');
    if (String(names.toSorted()) !== String(node.required?.toSorted() ?? [])) complain('Every field must be required');
  }
  for (const [measure, size] of Object.entries(sizeOf(root))) {
    const limit = STRICT_LIMITS[measure as keyof typeof STRICT_LIMITS];
    if (size > limit) complain(`${measure} of ${size} exceeds the limit of ${limit}`);
  }
  return problems;
}

const KEY = 'key-for-the-double';
const MODEL = 'double-1';
const PICTURE_TOKENS = 768;

/** Where a server departs from the plain case. */
interface Traits {
  /** Whose errors it gives, and whose way with a prompt that is too long. OpenAI's by default. */
  server?: 'ollama' | 'ollama-2025' | 'llama.cpp' | 'vllm' | 'vllm-2025' | 'gemini';
  contextTokens?: number;
  /** The thinking levels that the model takes. By default, OpenAI's usual ones. */
  levels?: string[];
  /** `ignored`: the model never learns of the schema, and chats around its JSON. */
  responseFormat?: 'ignored' | 'refused';
  /** What it reports as `prompt_tokens`, given the true count, if it does not report that. */
  promptTokens?: (kept: number) => number;
  shutdownDate?: string;
  /** `ignored`: it takes tools, and its schema leaves the model no way to call one. */
  tools?: 'ignored' | 'refused';
  blind?: boolean;
}

type Messages = ChatRequest['messages'];

const partsOf = (messages: Messages) =>
  messages.flatMap(({ content, tool_calls }) =>
    Array.isArray(content) ? content : [{ type: 'text', text: content ?? JSON.stringify(tool_calls) }],
  );

/** Four letters make a token, or two other characters, roughly as in real tokenizers. */
export const tokensOf = (messages: Messages): number =>
  partsOf(messages).reduce((total, { text: words }) => {
    if (words === undefined) return total + PICTURE_TOKENS;
    return total + Math.ceil(words.length / 4 + (words.match(/[^a-z ]/gi)?.length ?? 0) / 4);
  }, 0);

/** Ollama drops the oldest messages but the system's, and then the start of what is left. */
function tokensKept(messages: Messages, { server, contextTokens = Number.POSITIVE_INFINITY }: Traits): number {
  let kept = messages;
  while (tokensOf(kept) > contextTokens && kept.length > 2) kept = kept.toSpliced(1, 1);
  if (tokensOf(kept) <= contextTokens) return tokensOf(kept);
  return server === 'ollama' ? contextTokens / 2 + 2 : contextTokens;
}

function levelRefusal({ reasoning_effort: level }: ChatRequest, traits: Traits): Refused | undefined {
  const { server, levels = ['low', 'medium', 'high', 'xhigh'] } = traits;
  if (!level || levels.includes(level)) return undefined;
  if (server?.startsWith('ollama')) return { status: 400, message: `"${MODEL}" does not support thinking` };
  const message = `Unsupported value: 'reasoning_effort' does not support '${level}' with this model.`;
  return { status: 400, code: 'unsupported_value', param: 'reasoning_effort', message };
}

function lengthRefusal(request: ChatRequest, traits: Traits): Refused | undefined {
  const { server, contextTokens = Number.POSITIVE_INFINITY } = traits;
  const asked = tokensOf(request.messages) + (server?.startsWith('vllm') ? (request.max_completion_tokens ?? 0) : 0);
  if (asked <= contextTokens || server?.startsWith('ollama')) return undefined;
  if (server === 'llama.cpp') {
    const message = `request (${asked} tokens) exceeds the available context size (${contextTokens} tokens)`;
    return { status: 400, code: 400, type: 'exceed_context_size_error', message };
  }
  const message = `This model's maximum context length is ${contextTokens} tokens. However, you requested ${asked} tokens.`;
  return { status: 400, message, code: server?.startsWith('vllm') ? 400 : 'context_length_exceeded' };
}

function schemaRefusal({ response_format: format }: ChatRequest, traits: Traits): Refused | undefined {
  if (!format || traits.responseFormat === 'ignored') return undefined;
  if (traits.responseFormat) return { status: 400, message: 'This response_format type is unavailable now' };
  const [problem] = strictModeProblems(format.json_schema.schema);
  return problem ? { status: 400, message: `Invalid schema: ${problem}` } : undefined;
}

const NO_TOOLS: Record<string, Refused> = {
  openai: {
    status: 400,
    param: 'reasoning_effort',
    message: `Function tools with reasoning_effort are not supported for ${MODEL} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
  },
  ollama: { status: 400, message: `${MODEL} does not support tools` },
  gemini: { status: 400, message: "Function calling with a response mime type: 'application/json' is unsupported" },
  'llama.cpp': { status: 500, message: 'tools param requires --jinja flag' },
  vllm: {
    status: 400,
    message: '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
  },
};

const NO_PICTURES: Record<string, Refused> = {
  openai: { status: 400, message: 'Invalid content type. image_url is only supported by certain models.' },
  ollama: { status: 500, message: 'this model is missing data required for image input' },
  'llama.cpp': { status: 500, message: 'image input is not supported' },
  vllm: { status: 400, message: `${MODEL} is not a multimodal model` },
};

/** The first way that a request breaks OpenAI's rules for tools. */
function toolProblem({ messages, tools, tool_choice }: ChatRequest): string | undefined {
  if (tool_choice && !tools) return "'tool_choice' is only allowed when 'tools' are specified.";
  if (tools?.some(({ function: { name, parameters } }) => !/^[\w-]{1,64}$/.test(name) || parameters?.type !== 'object'))
    return 'A function needs a plain name, and an object for its parameters.';
  const open = new Set<string | undefined>();
  for (const { role, content, tool_calls = [], tool_call_id } of [...messages, { role: 'end', content: '' }]) {
    if (role !== 'tool' && open.size > 0) return "'tool_calls' must be followed by a message for each 'tool_call_id'.";
    if (role === 'tool' && !open.delete(tool_call_id)) return "A 'tool' message must answer a preceding call.";
    if (content === null && tool_calls.length === 0) return "'content' must be a string.";
    if (role !== 'user' && Array.isArray(content) && content.some((part) => part.image_url))
      return "Image URLs are only allowed for messages with role 'user'.";
    if (tool_calls.some((call) => typeof call.function.arguments !== 'string')) return "'arguments' must be a string.";
    for (const { id } of tool_calls) open.add(id);
  }
  return undefined;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function toolRefusal(request: ChatRequest, { server = 'openai', tools, blind }: Traits): Refused | undefined {
  if (request.tools && tools === 'refused') return NO_TOOLS[server];
  if (blind && partsOf(request.messages).some((part) => 'image_url' in part)) return NO_PICTURES[server];
  const calls = request.messages.flatMap(({ tool_calls = [] }) => tool_calls);
  if (server === 'llama.cpp' && !calls.every((call) => isJson(call.function.arguments)))
    return { status: 500, message: 'Failed to parse tool call arguments as JSON' };
  const message = toolProblem(request);
  return message ? { status: 400, message } : undefined;
}

/** A model that no schema holds can use only the fields that its prompt names. */
function unconstrained(json: unknown, { messages }: ChatRequest): string {
  const prompt = partsOf(messages)
    .map((part) => part.text)
    .join('\n');
  if (!Object.keys(json as object).every((field) => prompt.includes(`"${field}":`))) return 'Here is what I think.';
  return `<think>They want {JSON}.</think>\nHere it is:\n\`\`\`json\n${JSON.stringify(json, null, 2)}\n\`\`\`\nAsk for {more}.`;
}

const WRONG_KEY: Record<string, Refused> = {
  openai: { status: 401, code: 'invalid_api_key', message: 'Incorrect API key provided.' },
  gemini: { status: 400, message: 'API key not valid. Please pass a valid API key.' },
};

const noSuchModel = (name: string): Refused => ({
  status: 404,
  code: 'model_not_found',
  message: `The model \`${name}\` does not exist or you do not have access to it.`,
});

function sendRefusal(
  outgoing: ServerResponse,
  { status, retryAfterSeconds, ...given }: Refused,
  { server }: Traits,
): void {
  const wait = retryAfterSeconds ? { 'retry-after': retryAfterSeconds } : { 'retry-after-ms': 1 };
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  const error = { message: 'The server had an error.', type, param: null, code: null, ...given };
  const bodies = {
    gemini: [{ error: { code: status, message: error.message } }],
    'vllm-2025': { object: 'error', ...error },
  };
  outgoing
    .writeHead(status, { 'content-type': 'application/json', ...wait })
    .end(JSON.stringify(bodies[server] ?? { error }));
}

const answer = (outgoing: ServerResponse, body: object) =>
  outgoing.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));

function completionOf(
  turn: Exclude<Turn, Refused | { hang: true }>,
  request: ChatRequest,
  traits: Traits,
): OpenAI.ChatCompletion {
  const isHeld = request.response_format && !traits.responseFormat;
  const written = (json: unknown) => (isHeld ? JSON.stringify(json) : unconstrained(json, request));
  const calls =
    'calls' in turn
      ? turn.calls.map(([name, input]) => ({
          name,
          arguments: typeof input === 'string' ? input : JSON.stringify(input),
        }))
      : [];
  const canCall = request.tools && request.tool_choice !== 'none' && !traits.tools;
  const tool_calls =
    canCall && calls.length > 0
      ? calls.map((call) => ({ id: `call_${randomUUID()}`, type: 'function' as const, function: call }))
      : undefined;
  const json = 'json' in turn ? turn.json : calls.length > 0 && !tool_calls ? { lookups: calls } : undefined;
  const content = json !== undefined ? written(json) : 'content' in turn ? turn.content : null;
  const message = { role: 'assistant', content, refusal: 'refusal' in turn ? turn.refusal : null, tool_calls } as const;
  const finish_reason = ('finish' in turn && turn.finish) || (tool_calls ? 'tool_calls' : 'stop');
  const kept = tokensKept(request.messages, traits);
  const prompt_tokens = traits.promptTokens?.(kept) ?? kept;
  const completion_tokens = Math.ceil((content ?? '').length / 4);
  return {
    id: `chatcmpl-${randomUUID()}`,
    object: 'chat.completion',
    created: Math.floor(Date.now() / 1000),
    model: MODEL,
    system_fingerprint: traits.server?.startsWith('ollama') ? 'fp_ollama' : undefined,
    choices: [
      traits.server === 'gemini' && finish_reason === 'content_filter'
        ? { index: 0, finish_reason: 'content_filter: PROHIBITED_CONTENT' }
        : { index: 0, message, logprobs: null, finish_reason },
    ],
    usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
  };
}

/**
 * OpenAI's chat completions and list of models, over HTTP. It checks a request as the real service does, or as the
 * server in `traits` does, then takes its turns from `queue`, and from `respond` once the queue is empty.
 */
export async function startOpenAiDouble(respond: (request: ChatRequest) => Turn = () => ({ status: 500 })) {
  const requests: ChatRequest[] = [];
  const queue: Turn[] = [];
  const traits: Traits = {};
  const refuse = (outgoing: ServerResponse, refused: Refused) => sendRefusal(outgoing, refused, traits);

  function turnFor(request: ChatRequest): Turn {
    if (request.model !== MODEL) return noSuchModel(request.model);
    const refusal =
      toolRefusal(request, traits) ??
      levelRefusal(request, traits) ??
      schemaRefusal(request, traits) ??
      lengthRefusal(request, traits);
    // Only a call that is made for its count of tokens has this limit, and no turn is meant for one.
    if (request.max_tokens) return refusal ?? { content: '{', finish: 'length' };
    return refusal ?? queue.shift() ?? respond(request);
  }

  const server = createServer(async (incoming, outgoing) => {
    const { method, url: path = '', headers } = incoming;
    const request: ChatRequest | undefined = method === 'POST' ? JSON.parse(await text(incoming)) : undefined;
    if (request) requests.push(request);
    if (!(request ? path === '/v1/chat/completions' : path.startsWith('/v1/models')))
      return refuse(outgoing, { status: 404, message: `Invalid URL (${method} ${path})` });
    if (headers.authorization !== `Bearer ${KEY}`)
      return refuse(outgoing, WRONG_KEY[traits.server] ?? WRONG_KEY.openai);

    if (!request) {
      const shutdown_date = traits.shutdownDate ?? null;
      const model = { id: MODEL, object: 'model', created: 0, owned_by: 'system', shutdown_date };
      const name = path.slice('/v1/models/'.length);
      if (name && name !== MODEL) return refuse(outgoing, noSuchModel(name));
      return answer(outgoing, name ? model : { object: 'list', data: [model] });
    }
    const turn = turnFor(request);
    if ('hang' in turn) return;
    return 'status' in turn ? refuse(outgoing, turn) : answer(outgoing, completionOf(turn, request, traits));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    requests,
    queue,
    traits,
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: KEY, GREENLIGHT_PLANNER_MODEL: MODEL },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

export type OpenAiDouble = Awaited<ReturnType<typeof startOpenAiDouble>>;
