import OpenAI, { type APIError } from 'openai';
import { z } from 'zod';

const withError = z.object({ error: z.unknown().refine(Boolean) });

/**
 * OpenAI's client, for compatible servers too. It drops an error's body unless that has an `error` field, but Gemini
 * puts the body in a list, and servers built on FastAPI, such as older vLLM, give the error bare.
 */
export class CompatibleClient extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const [first] = [body].flat();
    return super.makeStatusError(status, withError.safeParse(first).data ?? { error: first }, text, headers);
  }
}
