import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { Refusal, refuse } from '../../errors.ts';
import { hashOf } from '../../hash.ts';
import { parseInput } from '../../input.ts';
import { requireWithin } from '../../limits.ts';
import { type Installed, MAX_PACK_BYTES, pack } from './pack.ts';

type Document = Record<string, unknown>;

/** The pack as it was written, in canonical form: spacing and the order of keys do not matter, and all else does. */
const signedBytes = ({ signature: _, ...content }: Document) => Buffer.from(`greenlight plugin ${hashOf(content)}`);

export const signerOf = (key: KeyObject) =>
  `ed25519:${Buffer.from(createPublicKey(key).export({ format: 'jwk' }).x ?? '', 'base64url').toString('hex')}`;

function parsePack(document: unknown) {
  requireWithin(Buffer.byteLength(JSON.stringify(document) ?? ''), MAX_PACK_BYTES, 'Bytes in a plugin');
  return parseInput(pack, document);
}

/** Refuses a pack that is malformed, or that was changed after it was signed. */
export function verifyPack(document: unknown): Installed {
  const parsed = parsePack(document);
  if (!parsed.signature) return { pack: parsed, signer: null };
  const { key: signer, value } = parsed.signature;
  const x = Buffer.from(signer.replace('ed25519:', ''), 'hex').toString('base64url');
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  if (!verify(null, signedBytes(document as Document), key, Buffer.from(value, 'hex')))
    throw new Refusal('refused', `The signature of ${parsed.name} does not match: it was changed after it was signed.`);
  return { pack: parsed, signer };
}

function privateKeyIn(pem: string): KeyObject | undefined {
  try {
    return createPrivateKey(pem);
  } catch {
    return undefined;
  }
}

export function signPack(document: unknown, privatePem: string) {
  parsePack(document);
  const key = privateKeyIn(privatePem);
  if (key?.asymmetricKeyType !== 'ed25519')
    refuse('That is not an Ed25519 private key. `greenlight plugin keygen FILE` makes one.');
  const value = sign(null, signedBytes(document as Document), key).toString('hex');
  return { ...(document as Document), signature: { key: signerOf(key), value } };
}
