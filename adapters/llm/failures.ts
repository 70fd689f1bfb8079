import type OpenAI from 'openai';
import { APIError } from 'openai';
import { messageOf } from '../../domain/errors.ts';
import { SCRUBBED, scrub } from '../../domain/secrets.ts';
import { quoted } from '../../domain/words.ts';

/**
 * `configuration` lasts until a setting changes, and `context` until the server's does. An `outage` may pass. The
 * rest are about this one reply.
 */
export interface ModelFailure {
  kind: 'configuration' | 'context' | 'outage' | 'refused' | 'truncated' | 'invalid';
  /** One line, fit to show. */
  reason: string;
}

export const ENLARGE_CONTEXT =
  'Give it 32,768 tokens or more (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: --ctx-size; vLLM: --max-model-len).';

export const contextTooSmall = (evidence: string): ModelFailure => ({
  kind: 'context',
  reason: `The model's context is too small: ${evidence}. ${ENLARGE_CONTEXT}`,
});

/** The part of a request that a server objects to. */
export type Objection = 'model' | 'thinking' | 'length' | 'schema' | 'tools' | 'pictures';

const BY_CODE = new Map<unknown, Objection>([
  ['model_not_found', 'model'],
  ['context_length_exceeded', 'length'],
  ['exceed_context_size_error', 'length'],
  ['reasoning_effort', 'thinking'],
  ['max_completion_tokens', 'length'],
  ['max_tokens', 'length'],
  ['response_format', 'schema'],
]);

/** Ollama and vLLM send no code with these errors, and OpenAI sends none with some of a schema's. */
const BY_WORDING: [RegExp, Objection][] = [
  [/model.*(not found|not exist|not a valid)|(unknown|invalid) model/i, 'model'],
  [/reasoning[ _.](effort|value)|support thinking|think(ing)? value/i, 'thinking'],
  [/context (length|size|window)|max_(completion_)?tokens/i, 'length'],
  [/response_format|schema/i, 'schema'],
];

/** No server has a code for these. OpenAI blames `reasoning_effort` for tools, and llama.cpp answers either with a 500. */
const LACKS: [RegExp, Objection][] = [
  [/function tools|support tool|tool.choice|tools param|with tools|function calling/i, 'tools'],
  [/image.(url|input)|multimodal model/i, 'pictures'],
];

export function objectionIn(error: unknown): Objection | undefined {
  if (!(error instanceof APIError)) return undefined;
  const lack = LACKS.find(([wording]) => wording.test(error.message))?.[1];
  if (lack || ![400, 403, 404, 422].includes(error.status)) return lack;
  const coded = BY_CODE.get(error.code) ?? BY_CODE.get(error.type) ?? BY_CODE.get(error.param);
  return coded ?? BY_WORDING.find(([wording]) => wording.test(error.message))?.[1];
}

/** Gemini answers a wrong key with a 400, which has no code of its own. */
export const rejectsKey = (error: unknown): boolean =>
  error instanceof APIError && (error.status === 401 || (error.status === 400 && /\bAPI key\b/.test(error.message)));

/** A server's own words, quoted, with no secret. */
export function saidBy({ apiKey }: OpenAI, error: unknown): string {
  const message = messageOf(error);
  return quoted(scrub(apiKey && apiKey.length >= 8 ? message.replaceAll(apiKey, SCRUBBED) : message), 200);
}

export function failureOf(error: unknown, { name, client }: { name: string; client: OpenAI }): ModelFailure {
  const { status = 0, code } = error instanceof APIError ? error : {};
  const [said, objection] = [saidBy(client, error), objectionIn(error)];
  const misconfigured = (reason: string): ModelFailure => ({ kind: 'configuration', reason });

  if (rejectsKey(error)) return misconfigured('The model server rejected the key. Check OPENAI_API_KEY.');
  if (code === 'insufficient_quota' || status === 402)
    return misconfigured('The account behind OPENAI_API_KEY is out of quota.');
  if (objection === 'model') {
    return misconfigured(
      `The model server has no model called ${quoted(name)}, or has retired it. Check GREENLIGHT_PLANNER_MODEL.`,
    );
  }
  if (objection === 'length') return contextTooSmall(`the server said ${said}`);
  if (status === 403) return misconfigured(`The model server would not let OPENAI_API_KEY in: ${said}.`);
  if (status === 404 || status === 405 || /invalid url/i.test(said)) {
    return misconfigured('There is no chat API at that address. Check OPENAI_BASE_URL; it usually ends in /v1.');
  }
  if (status === 400 || status === 413 || status === 422)
    return misconfigured(`The model server refused the request: ${said}.`);
  return { kind: 'outage', reason: `The model server is unavailable: ${said}.` };
}
