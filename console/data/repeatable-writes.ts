import { call, type InputOf, type OperationName, type OutputOf, Problem } from '../../client/http.ts';

/** The pauses between tries while no answer comes. */
const RETRY_MS = [300, 1000, 3000, 6000];
/** A decision takes the server up to a minute. A line that is silent for longer has dropped. */
const ANSWER_WITHIN_MS = 75_000;
/** After this, asking for the same thing is taken to mean doing it again. */
const UNANSWERED_FOR_MS = 15 * 60_000;

/** `crypto.randomUUID` is not available on a page served over plain HTTP. */
export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** FNV-1a, since an input may be larger than the tab's storage. The server refuses a key whose input differs. */
export function fingerprintOf(value: unknown): number {
  let hash = 0x811c9dc5;
  for (const character of JSON.stringify(value)) hash = Math.imul(hash ^ (character.codePointAt(0) ?? 0), 0x01000193);
  return hash;
}

/** No answer came from Greenlight itself: the line broke, or a proxy gave up. */
const isLost = (error: unknown) => !(error instanceof Problem) || error.status === 502 || error.status === 504;
const isUnderWay = (error: unknown) => error instanceof Problem && error.code === 'under_way';

/** A write that was sent, and may or may not have been done. */
interface Unanswered {
  key: string;
  fingerprint: number;
  at: number;
  input?: unknown;
}

export interface WriteOptions {
  /** What makes two writes the same one, if the rest of the input drifts by itself. The first one's input is resent. */
  identity?: unknown;
}

interface TabStorage {
  getItem(name: string): string | null;
  setItem(name: string, value: string): void;
  removeItem(name: string): void;
}

/**
 * Gives the function that every write goes through. A write keeps one Idempotency-Key until it is answered: through its
 * own retries, a second press and a reload.
 */
export function repeatableWrites(storage: TabStorage, send = call, retryMs = RETRY_MS) {
  const inFlight = new Map<string, Promise<unknown>>();

  async function sendUntilAnswered(name: OperationName, input: unknown, key: string): Promise<unknown> {
    for (let tries = 0; ; tries++) {
      try {
        const init = { headers: { 'Idempotency-Key': key }, signal: AbortSignal.timeout(ANSWER_WITHIN_MS) };
        return await send(name, input as InputOf<OperationName>, init);
      } catch (error) {
        if (!isLost(error) && !isUnderWay(error)) throw error;
        if (tries < retryMs.length) await new Promise((resume) => setTimeout(resume, retryMs[tries]));
        else if (isUnderWay(error))
          throw new Problem(409, { detail: 'This may have been done. Look before you try again.' });
        else throw new Problem(504, { detail: 'The server did not answer. Try again: it will not be done twice.' });
      }
    }
  }

  async function attempt(name: OperationName, input: unknown, fingerprint: number, keepsInput: boolean) {
    // One for each operation, so that "pause, resume, pause" never takes the second pause for the first.
    const slot = `unanswered ${name}`;
    const earlier: Unanswered | null = JSON.parse(storage.getItem(slot) ?? 'null');
    const isRepeat = earlier?.fingerprint === fingerprint && Date.now() - earlier.at < UNANSWERED_FOR_MS;
    const sent: Unanswered = isRepeat ? earlier : { key: randomId(), fingerprint, at: 0, ...(keepsInput && { input }) };
    const stored = JSON.stringify({ ...sent, at: Date.now() });
    storage.setItem(slot, stored);
    const forget = () => storage.getItem(slot) === stored && storage.removeItem(slot);
    try {
      const output = await sendUntilAnswered(name, sent.input ?? input, sent.key);
      // A signal that no worker has judged yet is still to take effect.
      if ((output as { code?: string } | null)?.code !== 'pending') forget();
      return output;
    } catch (error) {
      // A rate limit or an ended session says nothing of an earlier try.
      if (error instanceof Problem && error.status < 500 && ![401, 429].includes(error.status)) forget();
      throw error;
    }
  }

  return <Name extends OperationName>(name: Name, input: InputOf<Name>, { identity }: WriteOptions = {}) => {
    const fingerprint = fingerprintOf(identity ?? input);
    const id = `${name} ${fingerprint}`;
    const answer =
      inFlight.get(id) ?? attempt(name, input, fingerprint, identity !== undefined).finally(() => inFlight.delete(id));
    inFlight.set(id, answer);
    return answer as Promise<OutputOf<Name>>;
  };
}
