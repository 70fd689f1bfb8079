/** Why a step could not be done. It picks the fixes that a failure suggests. */
export type FailureCause = 'transient' | 'credits' | 'parameters' | 'content_policy' | 'configuration';

export type RefusalCode =
  | 'bad_input'
  | 'too_large'
  | 'not_found'
  | 'conflict'
  | 'configuration'
  | 'content_policy'
  | 'credits'
  | 'refused'
  | 'unauthenticated'
  | 'forbidden'
  | 'rate_limited';

/** An expected "no", in one line that names the cause. Trying the same thing again would not help. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: RefusalCode;
  /** The field of the input that is at fault, which the message then starts with. */
  field?: string;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }
}

export const nameTaken = (kind: string, quotedName: string) =>
  new Refusal('conflict', `There is already a ${kind} called ${quotedName}. Choose another name.`);

export function causeOf(error: unknown): FailureCause {
  if (!(error instanceof Refusal)) return 'transient';
  const { code } = error;
  return code === 'configuration' || code === 'content_policy' || code === 'credits' ? code : 'parameters';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function refuse(problem: string): never {
  throw new Refusal('bad_input', problem);
}
