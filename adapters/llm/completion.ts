import type OpenAI from 'openai';
import { APIError } from 'openai';
import type { Thinking } from '../../domain/workspaces/workspace.ts';
import { failureOf, type ModelFailure, type Objection, objectionIn, rejectsKey, saidBy } from './failures.ts';
import { mayPass, retrying } from './retries.ts';
import { hasLookedUpPictures, withoutPictures, withoutTools } from './tool-calls.ts';

export interface LanguageModel {
  name: string;
  /** Sent only when chosen, since not every compatible server takes it. */
  thinking?: Thinking;
  client: OpenAI;
  timeoutMs: number;
}

export type ChatRequest = OpenAI.ChatCompletionCreateParamsNonStreaming;

/** For each part of a request that was given up, what the server said against it. */
export type Concessions = Partial<Record<Objection, string>>;

export interface Answer {
  completion: OpenAI.ChatCompletion;
  /** As the server accepted it in the end. */
  request: ChatRequest;
  concessions: Concessions;
  /** In order. With these, `without` makes the accepted request from the one that was wanted. */
  givenUp: Objection[];
}

/** After these, the choice is left to the model. */
const NEAREST_LEVEL: Record<string, Thinking> = { max: 'xhigh', xhigh: 'high', none: 'low' };

/** The request without what the server objects to, if it can do without. The reply is checked in any case. */
export function without(request: ChatRequest, over: Objection): ChatRequest | undefined {
  const { reasoning_effort: level, max_completion_tokens: limit, response_format: format } = request;
  if (over === 'thinking' && level) return { ...request, reasoning_effort: NEAREST_LEVEL[level] };
  // vLLM refuses a limit that the context has no room for, however short the reply would be.
  if (over === 'length' && limit) return { ...request, max_completion_tokens: undefined };
  if (over === 'schema' && format) return { ...request, response_format: undefined };
  if (over === 'tools' && request.tools) return withoutTools(request);
  if (over === 'pictures' && hasLookedUpPictures(request)) return withoutPictures(request);
  return undefined;
}

/** For a refusal that names no cause: the part of the request that the fewest servers take. */
function likelyObjection(request: ChatRequest, error: unknown): Objection | undefined {
  if (!(error instanceof APIError) || (error.status !== 400 && error.status !== 422) || rejectsKey(error))
    return undefined;
  return (['pictures', 'tools', 'thinking', 'length'] as const).find((over) => without(request, over));
}

/** Gemini adds the cause, as in "content_filter: RECITATION", and may send no message. */
export const isFiltered = ({ finish_reason }: OpenAI.ChatCompletion.Choice): boolean =>
  String(finish_reason).startsWith('content_filter');

/** One completion, within the model's timeout. */
export async function complete(
  model: LanguageModel,
  wanted: ChatRequest,
  cancellation?: AbortSignal,
): Promise<Answer | ModelFailure> {
  // One deadline covers every attempt, and a body that stalls after its headers.
  const deadline = AbortSignal.timeout(model.timeoutMs);
  const signal = cancellation ? AbortSignal.any([cancellation, deadline]) : deadline;
  const concessions: Concessions = {};
  const givenUp: Objection[] = [];

  for (let request = wanted; ; ) {
    try {
      const send = () => model.client.chat.completions.create(request, { signal });
      const completion = await retrying((error) => mayPass(error) && !objectionIn(error), send, signal);
      const choice = completion?.choices?.[0];
      if (choice?.message || (choice && isFiltered(choice))) return { completion, request, concessions, givenUp };
      return { kind: 'configuration', reason: 'The server at OPENAI_BASE_URL did not answer with a chat completion.' };
    } catch (error) {
      if (cancellation?.aborted) throw error;
      if (deadline.aborted)
        return { kind: 'outage', reason: `The model did not answer within ${model.timeoutMs / 1000} s.` };
      const over = objectionIn(error) ?? likelyObjection(request, error);
      const conceded = over && without(request, over);
      if (!conceded) return failureOf(error, model);
      concessions[over] ??= saidBy(model.client, error);
      givenUp.push(over);
      request = conceded;
    }
  }
}
