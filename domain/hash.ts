import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** SHA-256 of a value's RFC 8785 JSON, so key order never matters. */
export function hashOf(value: unknown): string {
  return createHash('sha256')
    .update(canonicalize(value) ?? '')
    .digest('hex');
}

/** The same parts always give the same id, so work that is repeated finds what it made the first time. */
export const derivedId = (prefix: string, ...parts: unknown[]): string => `${prefix}_${hashOf(parts).slice(0, 20)}`;
