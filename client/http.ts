import type { z } from 'zod';
import type { RecordedEvent, RunEvent } from '../domain/runs/events.ts';
import type { OPERATIONS } from '../operations/table.ts';

// Browsers load this file, so it imports types alone.

type Table = typeof OPERATIONS;
export type OperationName = keyof Table;

/** A value as HTTP carries it: times as text, and a signed `url` for each stored file's `path`. */
type Wire<T> = T extends Date
  ? string
  : T extends RecordedEvent[]
    ? (RunEvent & { id: number; at: string })[]
    : T extends readonly unknown[]
      ? { [Index in keyof T]: Wire<T[Index]> }
      : T extends object
        ? { [Field in keyof T as Field extends 'path' ? 'url' : Field]: Wire<T[Field]> }
        : T;

export type InputOf<Name extends OperationName> = z.input<Table[Name]['input']>;
export type OutputOf<Name extends OperationName> = Wire<z.output<Table[Name]['output']>>;

/** The server said no. */
export class Problem extends Error {
  override readonly name = 'Problem';
  readonly status: number;
  readonly code: string;
  /** The field of the input that is at fault, which the message then starts with. Empty if there is none. */
  readonly field: string;

  constructor(status: number, { code = 'failed', field = '', detail = `The server answered with status ${status}.` }) {
    super(detail);
    this.status = status;
    this.code = code;
    this.field = field;
  }
}

/** The JSON of a reply. A refused approval or answer is a result, as it is in the SDK. */
export async function resultOf<Result>(response: Pick<Response, 'ok' | 'status' | 'json'>): Promise<Result> {
  if (response.ok) return (await response.json()) as Result;
  const body = (await response.json().catch(() => ({}))) as { accepted?: false; code?: string };
  if (body.accepted === false) return body as Result;
  throw new Problem(response.status, body);
}

/** Calls an operation from a page that the server itself serves, with the sign-in cookie. */
export async function call<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  init: Pick<RequestInit, 'signal' | 'headers'> = {},
): Promise<OutputOf<Name>> {
  return resultOf(await fetch(`/v1/operations/${name}`, { ...init, method: 'POST', body: JSON.stringify(input) }));
}
