import { createCipheriv, createDecipheriv, hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Env } from '../config/env.ts';
import { Refusal } from '../domain/errors.ts';

const CIPHER = 'aes-256-gcm';
const [IV_BYTES, TAG_BYTES, LEAST_KEY_CHARACTERS] = [12, 16, 32];

/** Makes the key if there is none. It is linked into place, so two processes that race both read the same whole key. */
function keyInFile(path: string): string {
  if (!existsSync(path)) {
    const draft = `${path}.${randomUUID()}`;
    writeFileSync(draft, randomBytes(32).toString('base64'), { mode: 0o600, flush: true });
    try {
      linkSync(draft, path);
    } catch (error) {
      if (!existsSync(path)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(path, 'utf8');
}

/** Encrypts secrets for the database. A value opens only for the `owner` that it was sealed for. */
export function openVault({ GREENLIGHT_SECRET_KEY: given, GREENLIGHT_SECRET_KEY_FILE: file }: Env) {
  const secret = (given || (file ? keyInFile(file) : '')).trim();
  if (secret.length < LEAST_KEY_CHARACTERS) {
    throw new Refusal(
      'configuration',
      `Set GREENLIGHT_SECRET_KEY to ${LEAST_KEY_CHARACTERS} or more random characters (openssl rand -base64 32), the same for every worker and client.`,
    );
  }
  const key = Buffer.from(hkdfSync('sha256', secret, '', 'greenlight vault', 32));

  return {
    seal(owner: string, value: unknown): string {
      const iv = randomBytes(IV_BYTES);
      const cipher = createCipheriv(CIPHER, key, iv).setAAD(Buffer.from(owner));
      const body = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
      return Buffer.concat([iv, cipher.getAuthTag(), body]).toString('base64');
    },

    open<Value>(owner: string, sealed: string): Value {
      const bytes = Buffer.from(sealed, 'base64');
      try {
        const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
        decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
        return JSON.parse(
          `${Buffer.concat([decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()])}`,
        );
      } catch {
        throw new Refusal('configuration', 'GREENLIGHT_SECRET_KEY is not the key that this secret was stored with.');
      }
    },
  };
}
