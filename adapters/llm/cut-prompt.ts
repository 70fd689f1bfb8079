import { sum } from 'd3-array';
import type OpenAI from 'openai';
import type { Answer, ChatRequest } from './completion.ts';

type Message = OpenAI.ChatCompletionMessageParam;

/** Tokenizers split text into words, short numbers and runs of punctuation first, and no token spans two of them. */
const PIECE = /[^\n\p{L}\p{N}]?[\p{L}\p{M}]+(?:['’]\p{L}+)?|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+/gu;
/** Room for a tokenizer that splits in other places. */
const MARGIN = 0.9;
/** No context is this small, so a lower figure is a placeholder from a server that does not count. */
const LEAST_REAL_COUNT = 250;
const PADDING = 'Ignore this line.\n'.repeat(10);

const textOf = ({ content }: Message): string =>
  typeof content === 'string' ? content : (content ?? []).map((part) => ('text' in part ? part.text : '')).join('\n');

/** The fewest tokens that any model could take to read these messages whole. Pictures count for nothing. */
export const fewestTokensIn = (messages: Message[]): number =>
  Math.floor(MARGIN * sum(messages, (message) => textOf(message).match(PIECE)?.length ?? 0));

/** How many of the prompt's tokens the model read, if the server says. */
export function tokensRead({ usage }: OpenAI.ChatCompletion): number | undefined {
  const read = Number(usage?.prompt_tokens);
  return read >= LEAST_REAL_COUNT ? read : undefined;
}

const isOllama = ({ system_fingerprint }: OpenAI.ChatCompletion) => system_fingerprint === 'fp_ollama';

/**
 * Ollama says nothing when it cuts a prompt, but counts only what it kept: the whole context or, in later versions,
 * half of it and two or three tokens. Its contexts are powers of two by default, which gives away even a slight cut.
 */
const fillsContext = (read: number) => read >= 2048 && [0, 2, 3].includes(read - 2 ** Math.round(Math.log2(read)));

/** The same prompt made longer at its start, where no cache can hide that, and asking for next to no reply. */
const padded = ({ model, messages, response_format, tools }: ChatRequest): ChatRequest => ({
  model,
  messages: messages.map((each) => (each.role === 'system' ? { ...each, content: PADDING + textOf(each) } : each)),
  response_format,
  tools,
  max_tokens: 16,
});

/**
 * Whether the model read only part of its prompt. A count that looks wrong may be an estimate, leave out what was
 * cached, or be a power of two by chance, so `recount` is given a longer prompt: only a full context counts no more.
 * `readBefore` is the count of the round before, if there was one.
 */
export async function wasCut(
  { request, completion }: Pick<Answer, 'request' | 'completion'>,
  readBefore: number | undefined,
  recount: (request: ChatRequest) => Promise<number | undefined>,
): Promise<boolean> {
  const read = tokensRead(completion);
  if (read === undefined) return false;
  // To make room for a round's last two messages, Ollama drops the one that holds the request, and is then not full.
  if (isOllama(completion) && readBefore && read < readBefore + fewestTokensIn(request.messages.slice(-2))) return true;
  const looksCut = read < fewestTokensIn(request.messages) || (isOllama(completion) && fillsContext(read));
  return looksCut && ((await recount(padded(request))) ?? 0) <= read;
}
