import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';

/** What a setting may hold. A parsed value parses to itself again, so it can be passed to a child process. */
export interface ValueType<Value = unknown> {
  schema: z.ZodType<Value>;
  /** Completes the sentence "NAME must be ...". */
  expected: string;
  /** It is, or may hold, a key or a password. */
  secret?: boolean;
}

const type = <Value>(schema: z.ZodType<Value>, expected: string): ValueType<Value> => ({ schema, expected });

export const secret = <Value>(type: ValueType<Value>): ValueType<Value> => ({ ...type, secret: true });

const trimmed = z.string().trim();
const number = z.coerce.number();

export const text = type(trimmed, 'text');
export const matching = (pattern: RegExp, expected: string) => type(trimmed.regex(pattern), expected);
export const oneOf = <const Word extends string>(...words: Word[]) =>
  type(trimmed.toLowerCase().pipe(z.enum(words)), `one of ${words.join(', ')}`);
export const boolean = type(z.stringbool({ falsy: ['false', '0'] }), 'true or false');

export const positive = type(number.positive(), 'a number above 0');
export const between = (low: number, high: number) =>
  type(number.min(low).max(high), `a number from ${low} to ${high}`);
export const wholeFrom = (low: number) => type(number.int().min(low), `a whole number from ${low} up`);
export const offOr = <Value>({ schema, expected }: ValueType<Value>) =>
  type(z.literal('off').or(schema), `off, or ${expected}`);

/** For a service called greenlight, Kubernetes sets GREENLIGHT_PORT to a tcp:// address, which is not meant for us. */
const serviceLink = trimmed.startsWith('tcp://').transform(() => undefined);
export const port = type(number.int().min(1).max(65535).or(serviceLink), 'a number from 1 to 65535');

const httpUrl = trimmed.refine((value) => /^https?:\/\//i.test(value) && URL.canParse(value));
const originOf = (value: string) => new URL(value).origin;
const isOrigin = (value: string) => URL.parse(value)?.href === `${URL.parse(value)?.origin}/`;

export const url = type(httpUrl, 'an http or https URL');
export const urlOrigin = type(httpUrl.transform(originOf), url.expected);
export const origin = type(
  httpUrl.refine(isOrigin).transform(originOf),
  'an origin alone, such as https://example.com',
);

// Paths are made absolute, because the background worker and API run in another folder.
const pathUnless = (other: RegExp) => z.string().transform((value) => (other.test(value) ? value : resolve(value)));

export const path = type(
  z.string().transform((value) => resolve(value)),
  'a path',
);
export const program = type(pathUnless(/^[^/]+$/), 'a path, or a name on PATH');
export const pathOrUrl = type(pathUnless(/^https?:\/\//), 'a path or a URL');
export const storageUrl = type(
  z
    .string()
    .regex(/^(s3:\/\/|file:\/\/\/|(?!\w+:))/)
    .transform((value) => (value.startsWith('file:') ? fileURLToPath(value) : value))
    .pipe(pathUnless(/^s3:\/\//)),
  's3://bucket, a path or a file:/// URL',
);
