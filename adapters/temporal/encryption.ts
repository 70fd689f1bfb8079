import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import type { Payload, PayloadCodec } from '@temporalio/common';
import proto from '@temporalio/proto';

const { Payload: PayloadMessage } = proto.temporal.api.common.v1;

/** Not the samples' "binary/encrypted", which a team's own codec may well be using. */
const ENCODING = 'binary/greenlight-encrypted';
const KEY_ID = 'encryption-key-id';
const CIPHER = 'aes-256-gcm';
const [SALT_BYTES, TAG_BYTES] = [24, 16];

interface Key {
  id: string;
  secret: Buffer;
}

/** The id is derived from the key, so two different keys never pass for one. */
function deriveKey(text: string): Key {
  const derive = (purpose: string, bytes: number) => Buffer.from(hkdfSync('sha256', text, '', purpose, bytes));
  return { id: derive('greenlight payload key id', 8).toString('hex'), secret: derive('greenlight payload key', 32) };
}

/** Each payload gets a key of its own. Under a single key, random nonces would be safe for only 2^32 payloads. */
const keyAndNonce = ({ secret }: Key, salt: Uint8Array) =>
  [createHmac('sha256', secret).update(salt).digest(), salt.subarray(0, 12)] as const;

const metadataOf = ({ metadata }: Payload, name: string) => Buffer.from(metadata?.[name] ?? []).toString();

/** Undefined for a payload that this codec did not encrypt. */
export const keyIdOf = (payload: Payload): string | undefined =>
  metadataOf(payload, 'encoding') === ENCODING ? metadataOf(payload, KEY_ID) : undefined;

function encrypt(payload: Payload, key: Key): Payload {
  const salt = randomBytes(SALT_BYTES);
  const cipher = createCipheriv(CIPHER, ...keyAndNonce(key, salt));
  const body = [cipher.update(PayloadMessage.encode(payload).finish()), cipher.final()];
  return {
    metadata: { encoding: Buffer.from(ENCODING), [KEY_ID]: Buffer.from(key.id) },
    data: Buffer.concat([salt, ...body, cipher.getAuthTag()]),
  };
}

function decrypt(payload: Payload, keys: Key[]): Payload {
  const id = keyIdOf(payload);
  if (id === undefined) return payload;
  const key = keys.find((each) => each.id === id);
  if (!key) {
    const held = keys.length > 0 ? `has only ${keys.map((each) => each.id).join(', ')}` : 'is not set';
    // "The key X" would be scrubbed from a log as a secret.
    throw new Error(`A payload is encrypted with key id ${id.slice(0, 16)}, and GREENLIGHT_PAYLOAD_KEYS ${held}.`);
  }
  try {
    const data = payload.data ?? new Uint8Array();
    const salt = data.subarray(0, SALT_BYTES);
    const decipher = createDecipheriv(CIPHER, ...keyAndNonce(key, salt), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(data.subarray(-TAG_BYTES));
    const body = data.subarray(SALT_BYTES, -TAG_BYTES);
    return PayloadMessage.decode(Buffer.concat([decipher.update(body), decipher.final()]));
  } catch {
    throw new Error(`A payload has been altered since it was encrypted with key id ${id}.`);
  }
}

/** Encrypts with the first of `list`, unless that is "off", and decrypts with any. A plain payload decodes to itself. */
export function encryptionCodec(list = 'off'): PayloadCodec & { keyId?: string } {
  const entries = list.split(',').map((text) => (text.trim() === 'off' ? undefined : deriveKey(text.trim())));
  const [current] = entries;
  const keys = entries.filter((key) => key !== undefined);
  return {
    keyId: current?.id,
    encode: async (payloads) => (current ? payloads.map((payload) => encrypt(payload, current)) : payloads),
    decode: async (payloads) => payloads.map((payload) => decrypt(payload, keys)),
  };
}
