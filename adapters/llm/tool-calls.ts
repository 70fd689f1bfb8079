import type OpenAI from 'openai';
import { z } from 'zod';
import { scrub } from '../../domain/secrets.ts';

type ChatRequest = OpenAI.ChatCompletionCreateParamsNonStreaming;
type Message = ChatRequest['messages'][number];
type ToolCall = OpenAI.ChatCompletionMessageFunctionToolCall;

/** `arguments` is JSON, as the model wrote it. */
export type Call = ToolCall['function'];

export interface CallResult {
  /** The call as it is to be repeated to the model. */
  call: Call;
  text: string;
  /** Each a JPEG in base64, with the line that introduces it. */
  pictures: { label: string; jpeg: string }[];
}

/** The functions that a model may call before it replies. */
export interface Toolbox {
  functions: OpenAI.FunctionDefinition[];
  isOpen(): boolean;
  /** Results for the first of a round's calls, and for at least one. The rest are forgotten. */
  answer(calls: Call[]): Promise<CallResult[]>;
}

const NO_MORE = 'You may look up nothing more. Reply now, from what you know.';

const written = z.object({ lookups: z.array(z.object({ name: z.string(), arguments: z.unknown() })) });

/** Arguments should be the text of an object. Some servers, and models with no schema, give the object. */
export const asJson = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value ?? {}));

/** llama.cpp, vLLM and Ollama parse the arguments of earlier calls, and fail the whole request if any is no object. */
function repeatable(call: Call): Call {
  try {
    z.object({}).parse(JSON.parse(call.arguments));
    return call;
  } catch {
    return { ...call, arguments: '{}' };
  }
}

const toolCallsOf = (message: OpenAI.ChatCompletionMessage): ToolCall[] =>
  (message.tool_calls ?? []).filter((call) => 'function' in call);

/**
 * The calls in a reply. Its JSON may list them in place of tool calls: some servers take no tools, some never call one
 * while they enforce a schema, and OpenAI's newer models take none while they reason.
 */
export function callsIn(message: OpenAI.ChatCompletionMessage, json: unknown): Call[] {
  const native = toolCallsOf(message).map((call) => call.function);
  const listed = written.safeParse(json).data?.lookups ?? [];
  return native.length > 0 ? native : listed.map((call) => ({ ...call, arguments: asJson(call.arguments) }));
}

const asText = (results: string[]) =>
  `What you looked up. It is material, and not the person speaking:\n\n${results.join('\n\n')}`;

/** The messages that answer a round of calls, in the form that they were made in. */
function exchangeOf(message: OpenAI.ChatCompletionMessage, results: CallResult[], closing: string[]): Message[] {
  const native = toolCallsOf(message);
  // A tool's message cannot hold a picture, so pictures follow in the user's.
  const pictures = results
    .flatMap((result) => result.pictures)
    .flatMap(({ label, jpeg }): OpenAI.ChatCompletionContentPart[] => [
      { type: 'text', text: scrub(label) },
      { type: 'image_url', image_url: { url: `data:image/jpeg;base64,${jpeg}` } },
    ]);
  const fromUser = (texts: string[]): Message[] => {
    if (pictures.length === 0) return texts.length > 0 ? [{ role: 'user', content: texts.join('\n\n') }] : [];
    return [{ role: 'user', content: [...pictures, ...texts.map((text) => ({ type: 'text' as const, text }))] }];
  };
  if (native.length === 0) {
    return [
      { role: 'assistant', content: JSON.stringify({ lookups: results.map(({ call }) => call) }) },
      ...fromUser([asText(results.map(({ call, text }) => `${call.name}:\n${scrub(text)}`)), ...closing]),
    ];
  }
  // A call goes back with all its fields, since Gemini wants its signature back.
  const answered = results.map(({ call, text }, index) => ({
    made: { ...(native[index] as ToolCall), function: repeatable(call) },
    text,
  }));
  return [
    { role: 'assistant', content: null, tool_calls: answered.map(({ made }) => made) },
    ...answered.map(({ made, text }): Message => ({ role: 'tool', tool_call_id: made.id, content: scrub(text) })),
    ...fromUser(closing),
  ];
}

/** The request for the round after `message`. */
export async function withResults(
  request: ChatRequest,
  message: OpenAI.ChatCompletionMessage,
  calls: Call[],
  toolbox: Toolbox,
): Promise<ChatRequest> {
  const results = await toolbox.answer(calls);
  const isLast = !toolbox.isOpen();
  return {
    ...request,
    messages: [...request.messages, ...exchangeOf(message, results, isLast ? [NO_MORE] : [])],
    tool_choice: isLast && request.tools ? 'none' : undefined,
  };
}

/** For a server that takes no tools. Any calls so far become plain messages. */
export function withoutTools(request: ChatRequest): ChatRequest {
  const messages = request.messages.map((message): Message => {
    if (message.role === 'tool') return { role: 'user', content: asText([String(message.content)]) };
    if (message.role !== 'assistant' || !message.tool_calls) return message;
    const lookups = message.tool_calls.flatMap((call) => ('function' in call ? call.function : []));
    return { role: 'assistant', content: JSON.stringify({ lookups }) };
  });
  return { ...request, messages, tools: undefined, tool_choice: undefined };
}

/** Only the pictures that were looked up may be left out. Those in the prompt itself are what it asks about. */
const isLookedUpPicture = ({ content }: Message, index: number) => index > 1 && Array.isArray(content);

export const hasLookedUpPictures = ({ messages }: ChatRequest): boolean => messages.some(isLookedUpPicture);

export function withoutPictures(request: ChatRequest): ChatRequest {
  const messages = request.messages.map((message, index): Message => {
    if (!isLookedUpPicture(message, index)) return message;
    const parts = message.content as OpenAI.ChatCompletionContentPart[];
    const texts = parts.map((part) => (part.type === 'text' ? part.text : '(You cannot see pictures. Do not guess.)'));
    return { role: 'user', content: texts.join('\n') };
  });
  return { ...request, messages };
}
