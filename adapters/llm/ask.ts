import type OpenAI from 'openai';
import type { z } from 'zod';
import { type Env, hasLanguageModel } from '../../config/env.ts';
import { scrub } from '../../domain/secrets.ts';
import { count, quoted } from '../../domain/words.ts';
import type { Thinking } from '../../domain/workspaces/workspace.ts';
import { CompatibleClient } from './client.ts';
import {
  type Answer,
  type ChatRequest,
  type Concessions,
  complete,
  isFiltered,
  type LanguageModel,
  without,
} from './completion.ts';
import { tokensRead, wasCut } from './cut-prompt.ts';
import { contextTooSmall, ENLARGE_CONTEXT, type ModelFailure } from './failures.ts';
import { jsonSchemaOf, strictSchemaOf } from './strict-schema.ts';
import { asJson, callsIn, type Toolbox, withResults } from './tool-calls.ts';

export type { LanguageModel };

const OPENAI_URL = 'https://api.openai.com/v1';
/** Reasoning counts towards it, as well as the reply. */
const MOST_REPLY_TOKENS = 25_000;
const MOST_PROBLEMS = 10;

/** The configured model, if there is one. */
export function languageModel(env: Env, turn: { model?: string; thinking?: Thinking } = {}): LanguageModel | undefined {
  const { OPENAI_API_KEY: apiKey, OPENAI_BASE_URL: baseURL } = env;
  if (!hasLanguageModel(env)) return undefined;
  const timeoutMs = Math.ceil(1000 * env.GREENLIGHT_MODEL_TIMEOUT_SECONDS);
  const client = new CompatibleClient({
    apiKey: apiKey || 'none',
    baseURL: baseURL || OPENAI_URL,
    organization: env.OPENAI_ORG_ID,
    project: env.OPENAI_PROJECT_ID,
    maxRetries: 0,
    timeout: timeoutMs,
    logLevel: 'off',
  });
  return { name: turn.model || env.GREENLIGHT_PLANNER_MODEL, thinking: turn.thinking, client, timeoutMs };
}

export interface Prompt<Value> {
  /** Names the schema: letters, digits and underscores. */
  name: string;
  /** An object. Mark a field that may be missing `optional`: nulls in the reply are dropped. */
  schema: z.ZodType<Value>;
  /** The schema for the server to enforce, where it is stricter than the one that the reply is parsed with. */
  offered?: z.ZodType;
  instructions: string;
  content: (string | { image: Uint8Array; type: 'image/jpeg' | 'image/png' })[];
  /** What is wrong with a reply that fits the schema. Any problem sends it back for repair. */
  check?(value: Value): string[] | Promise<string[]>;
  toolbox?: Toolbox;
  /** Stores each call's outcome under a key, so that asking again goes on from the last one. */
  once?(key: string, call: () => Promise<Outcome>): Promise<Outcome>;
  signal?: AbortSignal;
}

type Outcome = Omit<Answer, 'request'> | ModelFailure;

export const tokensOf = ({ usage }: OpenAI.ChatCompletion) => ({
  inputTokens: Number(usage?.prompt_tokens) || 0,
  outputTokens: Number(usage?.completion_tokens) || 0,
});

export interface Usage {
  model: string;
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

interface Exchange {
  usage: Usage;
  concessions: Concessions;
  /** The level that the server took, which may not be the one that was chosen. */
  thinking?: OpenAI.ReasoningEffort;
  /** The size of the last prompt, if the server counts tokens. */
  tokensRead?: number;
}

export type ModelReply<Value> = Exchange &
  ({ value: Value; failure?: undefined } | { value?: undefined; failure: ModelFailure });

/**
 * Asks for a structured reply, answering any calls that come first, and once more if the reply is invalid. Secrets are
 * scrubbed from what is sent and from what comes back. A failure is returned, not thrown, so that its tokens are still counted.
 */
export async function askModel<Value>(model: LanguageModel, prompt: Prompt<Value>): Promise<ModelReply<Value>> {
  const usage: Usage = { model: model.name, calls: 0, inputTokens: 0, outputTokens: 0 };
  const exchange: Exchange = { usage, concessions: {} };
  const fail = (failure: ModelFailure) => ({ ...exchange, failure });
  let request = requestFor(model, prompt);

  async function send(key: string, wanted: ChatRequest) {
    const call = async () => outcomeOf(await complete(model, wanted, prompt.signal));
    const outcome = await (prompt.once ? prompt.once(key, call) : call());
    if ('kind' in outcome) return outcome;
    const { inputTokens, outputTokens } = tokensOf(outcome.completion);
    usage.calls++;
    usage.inputTokens += inputTokens;
    usage.outputTokens += outputTokens;
    return { ...outcome, request: outcome.givenUp.reduce((each, over) => without(each, over) ?? each, wanted) };
  }

  for (let [round, repaired] = [1, false]; ; round++) {
    const answer = await send(`reply ${round}`, request);
    if ('kind' in answer) return fail(answer);
    const { completion } = answer;
    const recount = (longer: ChatRequest) =>
      send(`recount ${round}`, longer).then((each) => ('kind' in each ? undefined : tokensRead(each.completion)));
    const isCut = await wasCut(answer, exchange.tokensRead, recount);
    Object.assign(exchange.concessions, answer.concessions);
    exchange.thinking = answer.request.reasoning_effort;
    exchange.tokensRead = tokensRead(completion);
    if (isCut) return fail(contextTooSmall(`the server cut the prompt to ${count(exchange.tokensRead ?? 0, 'token')}`));

    const failure = failureIn(completion);
    if (failure) return fail(failure);
    const [{ message }] = completion.choices as [OpenAI.ChatCompletion.Choice];
    const text = message.content ?? '';
    const json = parsed(text);
    const calls = callsIn(message, json);
    if (calls.length > 0 && prompt.toolbox?.isOpen()) {
      request = await withResults(answer.request, message, calls, prompt.toolbox);
      continue;
    }
    const { value, problems } = await validate(prompt, json);
    if (value !== undefined && problems.length === 0) return { ...exchange, value };
    const first = quoted(problems[0] ?? '', 200);
    if (repaired)
      return fail({ kind: 'invalid', reason: `The model's reply was invalid, even after a repair round: ${first}.` });
    repaired = true;
    request = { ...answer.request, messages: [...answer.request.messages, ...repairRound(text, problems)] };
  }
}

/** The instructions give the reply's shape too, since some servers ignore `response_format` and others hide it. */
function requestFor<Value>(model: LanguageModel, prompt: Prompt<Value>): ChatRequest {
  const shape = JSON.stringify({ ...jsonSchemaOf(prompt.schema), $schema: undefined });
  const instructions = `${scrub(prompt.instructions)}\n\nReply with one JSON object and nothing else. It must fit this schema:\n${shape}`;
  const schema = strictSchemaOf(prompt.offered ?? prompt.schema);
  return {
    model: model.name,
    messages: [
      { role: 'system', content: instructions },
      { role: 'user', content: contentOf(prompt) },
    ],
    tools: prompt.toolbox?.functions.map((each) => ({ type: 'function', function: each })),
    reasoning_effort: model.thinking,
    max_completion_tokens: MOST_REPLY_TOKENS,
    response_format: { type: 'json_schema', json_schema: { name: prompt.name, strict: true, schema } },
  };
}

function repairRound(reply: string, problems: string[]): ChatRequest['messages'] {
  const listed = problems.slice(0, MOST_PROBLEMS).map((problem) => `- ${problem.slice(0, 500)}`);
  const repair = ['That reply cannot be used:', ...listed, 'Send the whole reply again, corrected.'].join('\n');
  return [
    { role: 'assistant', content: reply.slice(0, 20_000).toWellFormed() || '{}' },
    { role: 'user', content: scrub(repair) },
  ];
}

/** Plain text goes as a string, which every compatible server takes. */
function contentOf({ content }: Pick<Prompt<unknown>, 'content'>): string | OpenAI.ChatCompletionContentPart[] {
  if (content.every((part) => typeof part === 'string')) return scrub(content.join('\n\n'));
  return content.map((part) =>
    typeof part === 'string'
      ? { type: 'text', text: scrub(part) }
      : {
          type: 'image_url',
          image_url: { url: `data:${part.type};base64,${Buffer.from(part.image).toString('base64')}` },
        },
  );
}

/** Why a reply cannot be used, whatever it says. */
function failureIn(completion: OpenAI.ChatCompletion): ModelFailure | undefined {
  const [choice] = completion.choices as [OpenAI.ChatCompletion.Choice];
  const { message, finish_reason: ending } = choice;
  if (message.refusal || isFiltered(choice)) {
    const why = quoted(message.refusal ?? 'its content filter stopped the reply', 200);
    return { kind: 'refused', reason: `The model declined: ${why}.` };
  }
  if (ending !== 'length') return undefined;
  const stoppedEarly = Number(completion.usage?.completion_tokens) < MOST_REPLY_TOKENS;
  const cause = stoppedEarly ? `early, so its context may be full. ${ENLARGE_CONTEXT}` : 'at its length limit.';
  return { kind: 'truncated', reason: `The model's reply was cut off ${cause}` };
}

/** A model that is held to no schema may think aloud first, or put a code fence and remarks around its JSON. */
function jsonIn(reply: string): string {
  const answer = reply.trimStart().startsWith('{') ? reply : (reply.split('</think>').at(-1) ?? '');
  const fenced = /^```(?:json)?\s*(\{.*\})\s*```/ms.exec(answer)?.[1];
  return fenced ?? (answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1) || answer);
}

/** Postgres stores neither a null character nor half of a surrogate pair. */
const cleaned = (text: string) => scrub(text.replace(/\0|\p{Cs}/gu, ''));

function parsed(text: string): unknown {
  try {
    return JSON.parse(text, (_, value) => (typeof value === 'string' ? cleaned(value) : (value ?? undefined)));
  } catch {
    return undefined;
  }
}

/** Each string is cleaned by itself, since scrubbing the whole text could take a closing quote with a secret. */
const cleanedJson = (text: string) => JSON.stringify(parsed(text)) ?? cleaned(text);

/** An answer as it may be stored: its reply's JSON and calls, with no secret, and none of the model's thinking aloud. */
function outcomeOf(answer: Answer | ModelFailure): Outcome {
  if ('kind' in answer) return answer;
  const { completion, concessions, givenUp } = answer;
  const [choice] = completion.choices as [OpenAI.ChatCompletion.Choice];
  const { content, refusal, tool_calls: calls }: Partial<OpenAI.ChatCompletionMessage> = choice.message ?? {};
  const tool_calls = calls?.flatMap((call) => {
    if (!('function' in call)) return [];
    const { name, arguments: given } = call.function;
    return { ...call, function: { name: cleaned(String(name)), arguments: cleanedJson(asJson(given)) } };
  });
  const message = {
    role: 'assistant' as const,
    content: cleanedJson(jsonIn(String(content ?? ''))),
    refusal: refusal ? cleaned(refusal) : null,
    tool_calls,
  };
  return { completion: { ...completion, choices: [{ ...choice, message }] }, concessions, givenUp };
}

async function validate<Value>(
  { schema, check }: Prompt<Value>,
  json: unknown,
): Promise<{ value?: Value; problems: string[] }> {
  if (json === undefined) return { problems: ['It is not complete JSON'] };
  const { data: value, error } = schema.safeParse(json);
  if (error)
    return { problems: error.issues.map(({ path, message }) => `${path.join('.') || 'The reply'}: ${message}`) };
  return { value, problems: (await check?.(value)) ?? [] };
}
