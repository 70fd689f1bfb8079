import type { Bucket } from '../../config/settings.ts';
import { messageOf, Refusal } from '../../domain/errors.ts';
import { Outage } from '../db.ts';

/** An error of the S3 client, of the network or of a local file. S3's own replies are named `S3Error`. */
export type BucketError = NodeJS.ErrnoException & { region?: string; amzBucketRegion?: string };

const MISSING = /^(NoSuchKey|NotFound)$/;
const EXPIRED = /^(ExpiredToken|TokenRefreshRequired)$/;
const WRONG_KEYS = /^(InvalidAccessKeyId|SignatureDoesNotMatch|InvalidToken|InvalidTokenId)$/;
const WRONG_REGION =
  /^(PermanentRedirect|MovedPermanently|AuthorizationHeaderMalformed|IllegalLocationConstraintException|InvalidRegion(Name)?)$/;
/** The replies that the same request can get past. Any other says that the set-up is wrong. */
const PASSING =
  /^(RequestTimeout|IncompleteBody|BadDigest|OperationAborted|ConditionalRequestConflict|NoSuchUpload|InvalidPart|TemporaryRedirect|SlowDown|InternalError|ServiceUnavailable)$/;

export const isMissing = ({ code = '' }: BucketError): boolean => MISSING.test(code);
export const refusesKeys = ({ code = '' }: BucketError): boolean => EXPIRED.test(code) || WRONG_KEYS.test(code);

/** Whether a service that gives keys, such as STS, failed or could not be reached. Only AWS's clients add `$metadata`. */
export function sourceIsDown({ $metadata: call }: { $metadata?: { httpStatusCode?: number } }): boolean {
  return call !== undefined && (call.httpStatusCode ?? 500) >= 500;
}

export const unusableBucket = (
  { title = 'The bucket in GREENLIGHT_STORAGE_URL' }: Pick<Bucket, 'title'>,
  why: string,
) => new Refusal('configuration', `${title} cannot be used: ${why}`);

function problemOf(bucket: Bucket, { code, region: named, amzBucketRegion }: BucketError): string {
  if (!code) return 'its endpoint does not answer as S3 does. Check ?endpoint= or AWS_ENDPOINT_URL.';
  const keys = bucket.accessKey ? 'its keys' : "the keys from AWS's credential chain";
  if (EXPIRED.test(code)) return `${keys} have expired (${code}). Renew them, or use a role, which renews itself.`;
  if (WRONG_KEYS.test(code)) return `${keys} are wrong (${code}).`;
  if (code === 'AccessDenied') return `${keys} lack a permission (${code}).`;
  if (code === 'RequestTimeTooSkewed') return `this machine's clock is wrong (${code}).`;
  if (!WRONG_REGION.test(code)) return `${code}.`;
  const region = named ?? amzBucketRegion;
  return region && region !== bucket.region
    ? `it is in the region ${region} (${code}). Put ?region=${region} in that URL.`
    : `its region or endpoint is wrong (${code}). Check ?region= and ?endpoint= in that URL.`;
}

/** As with Postgres, an outage is waited out and uses up no retry. A fault in the set-up is said once. */
export function classify(bucket: Bucket, error: BucketError): Error {
  const { code = '', path, name, cause } = error;
  if (path || code === 'ENOSPC') return error;
  // The client wraps whatever is thrown while it asks for keys.
  if (cause instanceof Refusal) return cause;
  if (isMissing(error)) return new Refusal('not_found', 'The file is not in storage.');
  if (name === 'InvalidBucketNameError') return unusableBucket(bucket, 'no bucket can have that name.');
  if (name === 'S3Error' && !PASSING.test(code)) return unusableBucket(bucket, problemOf(bucket, error));
  return new Outage(`Storage is not reachable: ${messageOf(error) || code}`, { cause: error });
}
