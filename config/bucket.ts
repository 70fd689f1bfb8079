import { unescape as unescapeUrl } from 'node:querystring';
import { Refusal } from '../domain/errors.ts';
import type { Env } from './env.ts';
import type { Bucket } from './settings.ts';

/** The bucket at an s3:// URL. AWS's variables give whatever the URL leaves out. `what` names the URL in a refusal. */
export function bucketAt(url: string, env: Env, what: string): Bucket {
  const { hostname: name, pathname, searchParams, username, password } = URL.parse(url) ?? new URL('s3://');
  const endpoint = searchParams.get('endpoint') || env.AWS_ENDPOINT_URL;
  if (!name || !/^https?:\/\/[^/]+\/?$/.test(endpoint)) {
    throw new Refusal('configuration', `${what} must look like s3://bucket/prefix?endpoint=https://host.`);
  }
  const accessKey = unescapeUrl(username) || env.AWS_ACCESS_KEY_ID;
  const secretKey = unescapeUrl(password) || env.AWS_SECRET_ACCESS_KEY;
  if (Boolean(accessKey) !== Boolean(secretKey))
    throw new Refusal(
      'configuration',
      'S3 storage needs both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither.',
    );
  return {
    name,
    endpoint,
    accessKey,
    secretKey,
    sessionToken: env.AWS_SESSION_TOKEN,
    profile: env.AWS_PROFILE,
    prefix: unescapeUrl(pathname).replace(/\/*$/, '/').slice(1),
    region: searchParams.get('region') || env.AWS_REGION,
  };
}
