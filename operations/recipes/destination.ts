import { join, resolve } from 'node:path';
import { z } from 'zod';
import { requireFormat } from '../../adapters/files/out-file.ts';
import { Refusal, refuse } from '../../domain/errors.ts';
import { isBucketUrl, type OutPattern, parsePattern } from '../../domain/recipes/naming.ts';
import type { Caller } from '../operation.ts';

/**
 * Where the worker delivers each row's files, such as `ads/{id}-{shape}.mp4`. Over HTTP it is relative, to the
 * workspace's own folder in GREENLIGHT_DELIVERY_URL.
 */
export const outPattern = z.string().min(1).max(1000);

/** An HTTP caller writes only under the place that the operator has set aside for its workspace, whatever its role. */
function confined({ env, workspace }: Caller, root: string): string {
  const base = env.GREENLIGHT_DELIVERY_URL;
  if (!base)
    throw new Refusal(
      'forbidden',
      'This server delivers no files for HTTP callers, until its operator sets GREENLIGHT_DELIVERY_URL.',
    );
  const parts = root
    .split('/')
    .slice(0, -1)
    .filter((part) => part !== '.');
  if (!parts.every((part) => /^[\p{L}\p{N}_][\p{L}\p{N} _.-]*$/u.test(part)))
    throw new Refusal(
      'forbidden',
      "Over HTTP, files go to the workspace's own folder, so name a plain relative path, such as ads/{id}.mp4.",
    );
  if (!isBucketUrl(base)) return join(base, workspace, ...parts);
  const [, prefix = '', query = ''] = /^([^?]*?)\/*(\?.*)?$/s.exec(base) ?? [];
  return `${[prefix, workspace, ...parts].join('/')}/${query}`;
}

/** Checked before anything is bought. Whoever reaches Postgres directly is an operator, and may name any folder or bucket. */
export async function destinationFor(caller: Caller, out: string): Promise<OutPattern> {
  const { root: given, names } = parsePattern(out);
  requireFormat(names);
  const root = caller.remote ? confined(caller, given) : isBucketUrl(given) ? given : resolve(given);
  if (/^s3:\/\/[^/]*@/i.test(root))
    refuse(
      'The address to deliver to is kept in the record, so it cannot hold keys. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.',
    );
  const { openDestination } = await import('../../adapters/delivery/destination.ts');
  await openDestination(root, caller.env).check();
  return { root, names };
}
