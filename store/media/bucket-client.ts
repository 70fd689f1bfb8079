import type http from 'node:http';
import type { Client, ClientOptions } from 'minio';
import type { Bucket } from '../../config/settings.ts';
import { messageOf } from '../../domain/errors.ts';
import { scrub } from '../../domain/secrets.ts';
import { type BucketError, classify, isMissing, refusesKeys, sourceIsDown, unusableBucket } from './bucket-errors.ts';
import { PART_BYTES } from './bucket-upload.ts';

const SILENCE_MS = 60_000;
/** What the client makes of a reply that has no body. */
const BARE_CODES = ['', 'AccessDenied', 'MovedPermanently'];

/** AWS's standard chain. The client asks it before every request, and it renews keys before they expire. */
async function credentialChain({ profile, title }: Bucket) {
  const [{ defaultProvider }, { CredentialProvider }, { Credentials }] = await Promise.all([
    import('@aws-sdk/credential-provider-node'),
    import('minio/dist/esm/CredentialProvider.mjs'),
    import('minio/dist/esm/Credentials.mjs'),
  ]);
  // Otherwise a credentials file is read once in a process's life, and renewing it would need a restart.
  const findKeys = defaultProvider({ profile, ignoreCache: true });
  const provider = new CredentialProvider({ accessKey: '', secretKey: '' });
  provider.getCredentials = async () => {
    const { accessKeyId, secretAccessKey, sessionToken } = await findKeys().catch((error) => {
      if (sourceIsDown(error)) throw error;
      const reason = scrub(messageOf(error)).split('\n')[0];
      throw unusableBucket(
        { title },
        `it has no keys (${reason}). Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or use a role.`,
      );
    });
    return new Credentials({ accessKey: accessKeyId, secretKey: secretAccessKey, sessionToken });
  };
  // The package declares this class twice, once for each kind of module.
  return provider as unknown as ClientOptions['credentialsProvider'];
}

async function clientFor(bucket: Bucket): Promise<Client> {
  const { endpoint, region, accessKey, secretKey, sessionToken } = bucket;
  const { Client } = await import('minio');
  const { hostname, port, protocol } = new URL(endpoint);
  const useSSL = protocol === 'https:';
  const transport = await (useSSL ? import('node:https') : import('node:http'));
  const request = (options: http.RequestOptions, answered?: (response: http.IncomingMessage) => void) => {
    const sent = transport.request(options, (response) => {
      // The client knows only the common statuses of an outage, and its errors do not carry the status.
      if ((response.statusCode ?? 0) > 504) response.statusCode = 503;
      answered?.(response);
    });
    // The client has no timeout of its own.
    return sent.setTimeout(SILENCE_MS, () => sent.destroy(new Error('It went silent.')));
  };
  return new Client({
    endPoint: hostname,
    port: Number(port),
    useSSL,
    region,
    ...(accessKey ? { accessKey, secretKey, sessionToken } : { credentialsProvider: await credentialChain(bucket) }),
    partSize: PART_BYTES,
    transport: { request: request as typeof http.request },
  });
}

/** The reply to a HEAD has no body to name its cause, so a GET is sent to learn it. */
async function explained(client: Client, { name, prefix }: Bucket, error: BucketError): Promise<BucketError> {
  if (error.name !== 'S3Error' || !BARE_CODES.includes(error.code ?? '')) return error;
  return client.getObject(name, `${prefix}no-such-file`).then(
    (body) => {
      body.destroy();
      return error;
    },
    (told: BucketError) => (isMissing(told) ? error : told),
  );
}

/** Makes calls to a bucket, which must be safe to repeat. They throw an `Outage`, a `Refusal` or a local file's error. */
export function openBucketClient(bucket: Bucket) {
  let connected: Promise<Client> | undefined;

  async function ask<T>(call: (client: Client) => Promise<T>, mayRenew = !bucket.accessKey): Promise<T> {
    connected ??= clientFor(bucket);
    const client = await connected;
    return call(client).catch(async (thrown) => {
      const error = await explained(client, bucket, thrown);
      if (!(mayRenew && refusesKeys(error))) throw classify(bucket, error);
      // The chain keeps keys until the time that they were given for, and their source may have newer ones.
      connected = undefined;
      return ask(call, false);
    });
  }
  return ask;
}
