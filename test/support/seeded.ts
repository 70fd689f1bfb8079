import { createHash } from 'node:crypto';

/** Numbers from 0 up to 1, in an order fixed by the seed. */
export function seeded(seed: number | string): () => number {
  let drawn = 0;
  return () => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}
